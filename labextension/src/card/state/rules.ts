import type { IAgentConnection } from '../../connection';
import type { IRule, LogEvent, Surface } from '../protocol';
import { Feed } from './feed';

/** The rules in force, oldest first: of one session, of all if it is undefined, or of none. */
export class Rules extends Feed<readonly IRule[]> {
  constructor(
    connection: IAgentConnection,
    readonly session: string | null | undefined
  ) {
    super(connection);
    void this.refresh();
  }

  async revoke({ id }: IRule, where: Surface): Promise<void> {
    try {
      await this.connection.request('DELETE', `rules/${id}`, undefined, { where });
    } finally {
      // The socket may be down, or the rule may have been revoked elsewhere.
      await this.refresh();
    }
  }

  protected async load(): Promise<readonly IRule[]> {
    const { session } = this;
    type Answer = { rules: IRule[] };
    return session === null
      ? []
      : (await this.connection.request<Answer>('GET', 'rules', undefined, { session })).rules;
  }

  protected apply(rules: readonly IRule[], event: LogEvent): readonly IRule[] {
    if (this.session !== undefined && event.session !== this.session) {
      return rules;
    }
    switch (event.type) {
      case 'rule.added':
        return rules.some(({ id }) => id === event.rule.id) ? rules : [...rules, event.rule];
      case 'rule.updated':
        return rules.map(rule => (rule.id === event.rule.id ? event.rule : rule));
      case 'rule.revoked':
        return rules.filter(({ id }) => id !== event.rule.id);
      case 'session.deleted':
        return rules.filter(({ session }) => session !== event.session);
      default:
        return rules;
    }
  }
}

import { Feed } from '../../card/state/feed';
import type { IAgentConnection, IAgentMessage } from '../../connection';
import type { IOpenChange } from './loss';

export async function openChanges(
  connection: IAgentConnection,
  session: string
): Promise<IOpenChange[]> {
  type Answer = { changes: IOpenChange[] };
  const query = { session, state: 'open' };
  return (await connection.request<Answer>('GET', 'changes', undefined, query)).changes;
}

/** How many of each turn's changes nobody has kept or reverted yet. */
export class Unreviewed extends Feed<ReadonlyMap<string, number>> {
  constructor(
    connection: IAgentConnection,
    private readonly session: string
  ) {
    super(connection);
    void this.refresh();
  }

  protected async load(): Promise<ReadonlyMap<string, number>> {
    const counts = new Map<string, number>();
    for (const { turn } of await openChanges(this.connection, this.session)) {
      counts.set(turn, (counts.get(turn) ?? 0) + 1);
    }
    return counts;
  }

  protected apply(counts: ReadonlyMap<string, number>): ReadonlyMap<string, number> {
    return counts;
  }

  protected override hear({ type }: IAgentMessage): void {
    if (type === 'changes.updated') {
      void this.refresh();
    }
  }
}

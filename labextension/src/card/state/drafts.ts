import { Signal } from '@lumino/signaling';

import { AgentError, type IAgentConnection } from '../../connection';
import { asEvent, type IDecision, type IRequest, type LogEvent, type Surface } from '../protocol';
import { verdictOn } from './wording';

const PREFIX = 'jupyter-agent:answer:';
const NOT_FOUND = 404;
const CHANGED = 'The cell or file had changed';

export interface IAnswerDraft {
  form: 'edit' | 'note' | 'always';
  /** The edited code, or the note. */
  text: string;
}

/**
 * Answers that are half written. A request has one, which all its views in the page show, so none
 * of them can approve the agent's code past an open edit. The tab's storage takes it over a reload.
 */
export class AnswerDrafts {
  readonly changed = new Signal<this, void>(this);
  /** An edit that has come to nothing, and why. */
  readonly unused = new Signal<this, { text: string; why: string }>(this);

  /** One stays after its decision, since the views go a moment later. */
  private readonly drafts = new Map<string, IAnswerDraft>();
  /** The requests whose drafts have been neither sent nor offered back. */
  private readonly open = new Set<string>();
  private readonly sending = new Set<string>();
  /** By call, the requests that were edited here and whose steps have yet to end. */
  private readonly underWay = new Map<string, string>();

  constructor(private readonly connection: IAgentConnection) {
    for (const key of Object.keys(sessionStorage).filter(name => name.startsWith(PREFIX))) {
      this.set(key.slice(PREFIX.length), JSON.parse(sessionStorage.getItem(key)!) as IAnswerDraft);
    }
    connection.received.connect((_, message) => {
      const event = asEvent(message);
      void (event && this.hear(event));
    });
    // A request may have been decided while the page was away.
    const checkAll = (): void => this.open.forEach(id => void this.check(id));
    connection.greeted.connect(checkAll);
    checkAll();
  }

  get(id: string): IAnswerDraft | null {
    return this.drafts.get(id) ?? null;
  }

  set(id: string, draft: IAnswerDraft | null): void {
    this.close(id);
    this.drafts.delete(id);
    if (draft) {
      this.drafts.set(id, draft);
      this.open.add(id);
      try {
        sessionStorage.setItem(PREFIX + id, JSON.stringify(draft));
      } catch {
        // The storage is full, so the draft lasts only as long as the page.
      }
    }
    this.changed.emit();
  }

  /** Rejects as the connection does. The draft is given up only once the server has taken it. */
  async answer(id: string, decision: IDecision, where: Surface): Promise<void> {
    this.sending.add(id);
    try {
      await this.connection.request('POST', `approvals/${id}`, { ...decision, where });
      if (decision.code !== undefined) {
        this.close(id);
      }
    } finally {
      this.sending.delete(id);
      void this.check(id);
    }
  }

  private hear(event: LogEvent): void {
    if (event.type === 'approval.decided') {
      const { approval, call } = event;
      if (call && approval.edited !== null && this.get(approval.id)?.form === 'edit') {
        this.underWay.set(call, approval.id);
      }
      this.settle(approval);
    } else if (event.type === 'approval.requested' && event.call) {
      this.conclude(event.call, CHANGED);
    } else if (event.type === 'tool.finished') {
      const why = event.status === 'interrupted' ? 'The step was stopped' : CHANGED;
      this.conclude(event.call, event.edited === null ? why : null);
    }
  }

  /** A step has ended or asks again. `why` is null if it used its edit. */
  private conclude(call: string, why: string | null): void {
    const id = this.underWay.get(call);
    this.underWay.delete(call);
    if (id && why) {
      this.giveBack(id, why);
    }
  }

  private async check(id: string): Promise<void> {
    try {
      if (this.open.has(id)) {
        this.settle(await this.connection.request<IRequest>('GET', `approvals/${id}`));
      }
    } catch (error) {
      // After any other failure, the next connection checks again.
      if (error instanceof AgentError && error.status === NOT_FOUND && this.open.has(id)) {
        this.giveBack(id, 'Its request is gone');
      }
    }
  }

  private settle(request: IRequest): void {
    const { id, status, code, edited } = request;
    if (status === 'pending' || this.sending.has(id) || !this.open.has(id)) {
      return;
    }
    const { text } = this.get(id)!;
    if (text === code || text === edited) {
      this.close(id);
    } else {
      this.giveBack(id, verdictOn(request));
    }
  }

  private giveBack(id: string, why: string): void {
    const draft = this.get(id);
    this.close(id);
    if (draft?.form === 'edit') {
      this.unused.emit({ text: draft.text, why });
    }
  }

  private close(id: string): void {
    this.open.delete(id);
    sessionStorage.removeItem(PREFIX + id);
  }
}

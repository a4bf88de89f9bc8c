/** What a turn looks like after its events. Pure, and the same for any view. */

import type {
  IAgent,
  IOutcome,
  IProposal,
  IRequest,
  IResult,
  ITurn,
  IUsage,
  LogEvent
} from '../protocol';

export interface IStep {
  kind: 'step';
  /** The number of the event that began the item. */
  key: number;
  call: string;
  proposal: IProposal;
  state: 'running' | 'waiting' | IResult['status'];
  result: IResult | null;
  /** What the user said with their decision. */
  note: string | null;
}

export type Item = IStep | { kind: 'text' | 'notice'; key: number; text: string };

export interface ITurnView extends ITurn {
  /** The last event that is included. */
  seq: number;
  agent: IAgent | null;
  items: readonly Item[];
  pending: readonly IRequest[];
  usage: IUsage | null;
  outcome: (IOutcome & { time: string }) | null;
}

export type Status =
  'queued' | 'working' | 'waiting' | 'done' | 'stopped' | 'failed' | 'limited' | 'disconnected';

const ENDINGS = {
  done: 'done',
  error: 'failed',
  interrupted: 'stopped',
  limited: 'limited'
} as const;

export function blank({ id, session, origin, text }: ITurn): ITurnView {
  const nothing = { seq: 0, agent: null, items: [], pending: [], usage: null, outcome: null };
  return { id, session, origin, text, ...nothing };
}

/** An event of another turn, or one that is already included, changes nothing. */
export function advance(turn: ITurnView, event: LogEvent): ITurnView {
  if (event.turn !== turn.id || event.seq <= turn.seq) {
    return turn;
  }
  return { ...turn, ...changes(turn, event), seq: event.seq };
}

function changes(turn: ITurnView, event: LogEvent): Partial<ITurnView> {
  const { items } = turn;
  const key = event.seq;
  switch (event.type) {
    case 'turn.started':
      return { agent: event };
    case 'text': {
      const last = items.at(-1);
      return last?.kind === 'text'
        ? { items: [...items.slice(0, -1), { ...last, text: last.text + event.text }] }
        : { items: [...items, { kind: 'text', key, text: event.text }] };
    }
    case 'notice':
      return { items: [...items, { kind: 'notice', key, text: event.text }] };
    case 'tool.started': {
      const step = { key, call: event.call, proposal: event, result: null, note: null };
      return { items: [...items, { kind: 'step', state: 'running', ...step }] };
    }
    case 'approval.requested':
      return {
        pending: stillPending(turn.pending, event),
        // A tool that plans again asks again, and the step shows what was last asked.
        items: withStep(items, event.call, { state: 'waiting', proposal: event.approval })
      };
    case 'approval.decided': {
      const { status, note } = event.approval;
      const state =
        status === 'approved' ? 'running' : status === 'denied' ? status : 'interrupted';
      return {
        pending: stillPending(turn.pending, event),
        items: withStep(items, event.call, { state, note })
      };
    }
    case 'tool.finished':
      return { items: withStep(items, event.call, { state: event.status, result: event }) };
    case 'usage':
      return { usage: totalUsage([turn.usage, event]) };
    case 'turn.finished':
      return { outcome: event, items: items.map(cutShort) };
    default:
      return {};
  }
}

/** Once a step has a result, or its turn has ended, no later event revives it. */
function withStep(items: readonly Item[], call: string | null, change: Partial<IStep>): Item[] {
  return items.map(item =>
    item.kind === 'step' && item.call === call && !item.result ? { ...item, ...change } : item
  );
}

function cutShort(item: Item): Item {
  if (item.kind !== 'step' || item.result) {
    return item;
  }
  const status = item.state === 'denied' ? 'denied' : 'interrupted';
  return { ...item, state: status, result: { status, text: '', images: 0, cells: [] } };
}

/** The pending requests after an event. Hearing an event twice does no harm. */
export function stillPending(pending: readonly IRequest[], event: LogEvent): readonly IRequest[] {
  switch (event.type) {
    case 'approval.requested':
      return pending.some(({ id }) => id === event.approval.id)
        ? pending
        : [...pending, event.approval];
    case 'approval.decided':
      return pending.filter(({ id }) => id !== event.approval.id);
    case 'session.deleted':
      return pending.filter(({ session }) => session !== event.session);
    default:
      return pending;
  }
}

export function totalUsage(parts: readonly (IUsage | null)[]): IUsage | null {
  const given = parts.filter(part => part !== null);
  const sum = (field: keyof IUsage): number => given.reduce((n, part) => n + (part[field] ?? 0), 0);
  if (!given.length) {
    return null;
  }
  return {
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    cache_read_tokens: sum('cache_read_tokens'),
    cache_write_tokens: sum('cache_write_tokens'),
    cost_usd: given.some(part => part.cost_usd !== null) ? sum('cost_usd') : null
  };
}

/** One status for a prompt and its replies. Without a connection, only an ending is still known. */
export function statusOf(turns: readonly ITurnView[], connected: boolean): Status {
  const waiting = turns.some(turn => turn.pending.length);
  const outcome = turns.at(-1)?.outcome;
  const unfinished = turns.filter(turn => !turn.outcome);
  if (outcome && !waiting && !unfinished.length) {
    return outcome.reason === 'declined' ? 'stopped' : ENDINGS[outcome.status];
  }
  if (!connected) {
    return 'disconnected';
  }
  return waiting ? 'waiting' : unfinished.some(turn => turn.agent) ? 'working' : 'queued';
}

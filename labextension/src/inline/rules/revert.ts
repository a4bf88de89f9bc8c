/** Taking back an agent's changes without losing later edits. docs/review.md gives the rules. */

import { type Cell, type INotebook, withResults } from '../../sync/notebook';
import { mergeText } from '../../sync/text';
import { homeFinder, type ICellChange, isMove, type IWholeChange } from './change';

const NEIGHBOURS = 10;

/** Why a change stays: what has happened to its cell since. */
export type Obstacle = 'clash' | 'edited' | 'deleted';

export interface ILiveNotebook extends INotebook {
  executing(id: string): boolean;
}

export interface IReverted {
  order: readonly string[];
  /** Only the cells that come back, or differ. */
  cells: Map<string, Cell>;
  /** By the id of the change. */
  obstacles: Map<string, Obstacle>;
}

/** The cell with the change taken back, or null if it goes. */
function revertCell(
  { before, after }: IWholeChange,
  now: Cell | undefined,
  executing: boolean
): Cell | null | Obstacle {
  if (!after) {
    return now ?? before;
  }
  if (!before) {
    const untouched = !now || (now.source === after.source && now.cell_type === after.cell_type);
    return untouched ? null : 'edited';
  }
  if (!now) {
    return 'deleted';
  }
  if (before.source === after.source) {
    return now;
  }
  const source = mergeText(after.source, now.source, before.source);
  if (source === null) {
    return 'clash';
  }
  const ranSince = executing || (now.execution_count ?? null) !== (after.execution_count ?? null);
  return ranSince ? { ...now, source } : withResults({ ...now, source }, before);
}

/** `order`, with each of the `homeless` cells taken to where it stood before the turn. */
function rehouse(
  order: readonly string[],
  homeless: readonly ICellChange[],
  turn: readonly ICellChange[]
): string[] {
  const lifted = new Set(homeless.map(change => change.cell));
  const settled = order.filter(id => !lifted.has(id));
  const present = new Set([...settled, ...lifted]);
  const homeOf = homeFinder(
    turn.map(change => (lifted.has(change.cell) ? { ...change, state: 'reverted' } : change)),
    id => present.has(id)
  );
  const followers = new Map<string | null, string[]>();
  for (const change of homeless) {
    const home = homeOf(change);
    followers.set(home, [...(followers.get(home) ?? []), change.cell]);
  }
  const placed = new Set<string>();
  // The lifted ones come last only so that none is lost if their records contradict each other.
  const waiting = [...(followers.get(null) ?? []), ...settled, ...lifted].reverse();
  for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
    if (!placed.has(id)) {
      placed.add(id);
      waiting.push(...(followers.get(id) ?? []));
    }
  }
  return [...placed];
}

/** `changes` are some of one turn's, and `turn` is all of that turn's. */
export function revert(
  notebook: ILiveNotebook,
  changes: readonly IWholeChange[],
  turn: readonly ICellChange[] = changes
): IReverted {
  const [cells, obstacles] = [new Map<string, Cell>(), new Map<string, Obstacle>()];
  const gone = new Set<string>();
  const homeless: ICellChange[] = [];
  for (const change of changes) {
    const now = notebook.cells.get(change.cell);
    const result = revertCell(change, now, notebook.executing(change.cell));
    if (typeof result === 'string') {
      obstacles.set(change.id, result);
    } else if (!result) {
      gone.add(change.cell);
    } else if (result !== now) {
      cells.set(change.cell, result);
    }
    if (now ? isMove(change) : cells.has(change.cell)) {
      homeless.push(change);
    }
  }
  const staying = notebook.order.filter(id => !gone.has(id));
  return { order: rehouse(staying, homeless, turn), cells, obstacles };
}

/** What a revert of `changes` does to `notebook`, as changes that can be reverted in their turn. */
export function inverse(
  notebook: INotebook,
  changes: readonly ICellChange[],
  { order, cells }: IReverted
): IWholeChange[] {
  const [remaining, index] = [new Set(order), new Map(notebook.order.map((id, at) => [id, at]))];
  return changes.map(change => {
    const before = notebook.cells.get(change.cell) ?? null;
    const after = remaining.has(change.cell) ? (cells.get(change.cell) ?? before) : null;
    const at = index.get(change.cell) ?? 0;
    const above = notebook.order.slice(Math.max(0, at - NEIGHBOURS), at).reverse();
    return { ...change, before, after, above };
  });
}

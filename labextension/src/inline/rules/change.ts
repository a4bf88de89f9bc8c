/** What one turn did to one cell, as the server records it. See docs/api.md. */

import type { Cell } from '../../sync/notebook';

export type ChangeState = 'open' | 'kept' | 'reverted';

export interface ICellChange {
  id: string;
  turn: string;
  cell: string;
  before: Pick<Cell, 'cell_type' | 'source'> | null;
  after: Pick<Cell, 'cell_type' | 'source' | 'execution_count'> | null;
  moved: boolean;
  /** Some of the cells that stood above it before the turn, the nearest first. */
  above: readonly string[];
  state: ChangeState;
}

export interface IWholeChange extends ICellChange {
  before: Cell | null;
}

/** A cell that was moved and then deleted is only deleted. */
export function isMove({ before, after, moved }: ICellChange): boolean {
  return moved && !!before && !!after;
}

export type ChangeKind = 'added' | 'deleted' | 'edited' | 'moved' | 'edited and moved';

export function kindOf({ before, after, moved }: ICellChange): ChangeKind {
  if (!before || !after) {
    return before ? 'deleted' : 'added';
  }
  return !moved ? 'edited' : before.source === after.source ? 'moved' : 'edited and moved';
}

/**
 * Finds the cell below which a deleted or moved one belongs, or null for the top. A cell that its
 * turn moved is no landmark until it is back.
 */
export function homeFinder(
  changes: readonly ICellChange[],
  exists: (cell: string) => boolean
): (change: ICellChange) => string | null {
  const byCell = new Map(changes.map(change => [`${change.turn} ${change.cell}`, change]));
  const homes = new Map<ICellChange, string | null>();
  return start => {
    const sibling = (cell: string) => byCell.get(`${start.turn} ${cell}`);
    const astray = (other?: ICellChange) => other && isMove(other) && other.state !== 'reverted';
    const trail = new Set<ICellChange>();
    let change: ICellChange | undefined = start;
    let home: string | null | undefined;
    // In a long run of deleted cells, the furthest neighbour knows the ones beyond it.
    while (change && home === undefined && !trail.has(change)) {
      trail.add(change);
      home = homes.has(change)
        ? homes.get(change)
        : change.above.find(cell => exists(cell) && !astray(sibling(cell)));
      change = change.above.map(sibling).findLast(Boolean);
    }
    trail.forEach(visited => homes.set(visited, home ?? null));
    return home ?? null;
  };
}

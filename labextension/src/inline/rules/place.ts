/** Where in a notebook a request or a change is shown. */

import type { IRequest } from '../../card/protocol';
import { homeFinder, type ICellChange } from './change';

/** Above the cell, between its input and its outputs, below it, or in its margin. */
export type Edge = 'above' | 'input' | 'below' | 'margin';

export interface IPlace {
  cell: string;
  edge: Edge;
}

/** Each cell's position, by id and in order. */
export type Positions = ReadonlyMap<string, number>;

function gapBelow(cell: string | null, positions: Positions): IPlace | null {
  const [first] = positions.keys();
  return cell ? { cell, edge: 'below' } : first ? { cell: first, edge: 'above' } : null;
}

/** Null for a request that is about no cell, such as one for scratch code. */
export function placeOfRequest({ below, cells }: IRequest, positions: Positions): IPlace | null {
  if (typeof below === 'string') {
    const missing = below !== '' && !positions.has(below);
    return gapBelow(missing ? ([...positions.keys()].at(-1) ?? null) : below, positions);
  }
  const cell = cells.find(id => positions.has(id));
  return cell ? { cell, edge: 'input' } : null;
}

export interface IPlacedChange extends IPlace {
  change: ICellChange;
}

/**
 * The changes from the top of the notebook down, and on one cell the latest first. One whose cell
 * has since been deleted has nothing left to review.
 */
export function placeChanges(
  changes: readonly ICellChange[],
  positions: Positions
): IPlacedChange[] {
  const homeOf = homeFinder(changes, id => positions.has(id));
  const placed = changes.flatMap((change, made) => {
    const { cell, after } = change;
    const place: IPlace | null = positions.has(cell)
      ? after && { cell, edge: 'input' }
      : after
        ? null
        : gapBelow(homeOf(change), positions);
    const rank = place?.edge === 'input' ? -made : made;
    return place ? [{ ...place, change, rank }] : [];
  });
  const height = ({ cell, edge }: IPlace): number =>
    3 * positions.get(cell)! + ['above', 'input', 'below'].indexOf(edge);
  return placed.sort((a, b) => height(a) - height(b) || a.rank - b.rank);
}

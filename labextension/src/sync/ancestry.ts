/** Finding the true base of a merge, when an answer was lost or the cells' ids were. */

import { edited } from './cell';
import {
  type Cell,
  cellsOf,
  defined,
  type Fields,
  type ISnapshot,
  same,
  snapshot
} from './notebook';

/** `base`, with each key that `sent` changed and that `theirs` has just so. */
function arrived(base: Fields, sent: Fields, theirs: Fields): Fields {
  const keys = Object.keys({ ...base, ...sent }).filter(key => same(sent[key], theirs[key]));
  return defined({ ...base, ...Object.fromEntries(keys.map(key => [key, sent[key]])) });
}

/**
 * We sent a version and heard nothing. Whatever of it they now have counts as the base, or text
 * that was typed since would be in conflict with its own beginning.
 */
export function settle(base: ISnapshot, sent: ISnapshot, theirs: ISnapshot): ISnapshot {
  const kept = (id: string): boolean => sent.cells.has(id) || theirs.cells.has(id);
  // Another tab may have brought the same cell back from deletion, with other text.
  const added = (id: string): boolean =>
    !base.cells.has(id) &&
    theirs.cells.has(id) &&
    !edited(sent.cells.get(id)!, theirs.cells.get(id)!);
  const shared = (a: ISnapshot, b: ISnapshot): string[] => a.order.filter(id => b.cells.has(id));
  const reordered = sent.order.some(added) || same(shared(sent, theirs), shared(theirs, sent));
  const ids = [...(reordered ? sent.order : []), ...base.order];
  const cells = [...new Set(ids)].flatMap(id => {
    const [old, ours, their] = [base, sent, theirs].map(side => side.cells.get(id));
    if (old && ours && their) {
      return [arrived(old, ours, their) as Cell];
    }
    return added(id) ? [ours!] : old && kept(id) ? [old] : [];
  });
  return snapshot(cells, arrived(base.metadata, sent.metadata, theirs.metadata));
}

/**
 * New ids for our cells, where a cell of theirs has an unknown id and the text of one that is
 * missing. That happens when a file that holds no ids is changed by another program.
 */
export function renames(known: readonly ISnapshot[], theirs: ISnapshot): Map<string, string> {
  const text = (cell: Cell): string => `${cell.cell_type}\n${cell.source}`;
  const strangers = new Map<string, string[]>();
  for (const cell of cellsOf(theirs).reverse()) {
    if (!known.some(version => version.cells.has(cell.id))) {
      const twins = strangers.get(text(cell)) ?? [];
      twins.push(cell.id);
      strangers.set(text(cell), twins);
    }
  }
  const names = new Map<string, string>();
  for (const cell of known.flatMap(cellsOf)) {
    if (!theirs.cells.has(cell.id) && !names.has(cell.id)) {
      const id = strangers.get(text(cell))?.pop();
      if (id !== undefined) {
        names.set(cell.id, id);
      }
    }
  }
  return names;
}

export function renamed(notebook: ISnapshot, names: ReadonlyMap<string, string>): ISnapshot {
  const cells = cellsOf(notebook).map(cell => ({ ...cell, id: names.get(cell.id) ?? cell.id }));
  return snapshot(cells, notebook.metadata);
}

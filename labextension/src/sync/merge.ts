/** The three-way merge of a notebook, by cell id. docs/merging.md gives the rules. */

import { edited, mergeCell, mergeFields, type Side } from './cell';
import { type Cell, type Fields, type INotebook, type ISnapshot, same } from './notebook';
import { mergeOrder } from './order';

/** What must change in my notebook. */
export interface IMerged {
  order: readonly string[];
  /** Only the cells that are new to it, or differ. */
  cells: Map<string, Cell>;
  metadata: Fields;
  /** For each cell in true conflict, the id of the cell below it that holds their version. */
  conflicts: Map<string, string>;
}

/** The id follows from the text, so two tabs that meet one conflict make one copy between them. */
function copyOf(cell: Cell, existing: (id: string) => Cell | undefined): Cell {
  let hash = 0;
  for (const character of cell.source) {
    hash = (Math.imul(hash, 31) + character.codePointAt(0)!) >>> 0;
  }
  for (; ; hash++) {
    const id = `${cell.id.slice(0, 36)}-${hash.toString(36)}`;
    const taken = existing(id);
    if (!taken || !edited(taken, cell)) {
      return taken ?? { ...cell, id };
    }
  }
}

/** The cells that one side deleted and the other did not edit. */
function deletions(base: ISnapshot, mine: INotebook, theirs: ISnapshot): Set<string> {
  const inMine = new Set(mine.order);
  const gone = base.order.filter(id => {
    if (inMine.has(id) && theirs.cells.has(id)) {
      return false;
    }
    const left = inMine.has(id) ? mine.cells.get(id) : theirs.cells.get(id);
    return !left || !edited(base.cells.get(id)!, left);
  });
  return new Set(gone);
}

/** It reads only those of my cells that they changed or deleted. */
export function merge(
  base: ISnapshot,
  mine: INotebook,
  theirs: ISnapshot,
  favoured: (id: string) => Side | undefined = () => undefined
): IMerged {
  const gone = deletions(base, mine, theirs);
  const cells = new Map<string, Cell>();
  const clashing: Cell[] = [];
  for (const [id, their] of theirs.cells) {
    const old = base.cells.get(id);
    if (gone.has(id) || same(old, their)) {
      continue;
    }
    const my = mine.cells.get(id);
    // Both sides have a cell that the base lacks if the answer to a save was lost.
    const blank = { id, cell_type: their.cell_type, source: '', metadata: {} };
    const merged = my ? mergeCell(old ?? blank, my, their, favoured(id)) : their;
    if (!merged) {
      clashing.push(their);
    } else if (!same(merged, my)) {
      cells.set(id, merged);
    }
  }

  const order = mergeOrder(base.order, mine.order, theirs.order, gone);
  const conflicts = new Map<string, string>();
  for (const their of clashing) {
    const copy = copyOf(their, id => cells.get(id) ?? mine.cells.get(id));
    conflicts.set(their.id, copy.id);
    if (!order.includes(copy.id)) {
      order.splice(order.indexOf(their.id) + 1, 0, copy.id);
      cells.set(copy.id, copy);
    }
  }
  const metadata = mergeFields(base.metadata, mine.metadata, theirs.metadata);
  return { order, cells, metadata, conflicts };
}

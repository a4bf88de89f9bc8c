/** The three-way merge of one cell. */

import { type Cell, defined, type Fields, same, sameResults, withResults } from './notebook';
import { mergeText } from './text';

/** Whose results a cell keeps if both sides changed them, when the counts should not decide. */
export type Side = 'mine' | 'theirs';

/** Key by key. Where both sides changed a key, mine wins, and `clash` hears of it. */
export function mergeFields(
  base: Fields = {},
  mine: Fields = {},
  theirs: Fields = {},
  clash?: () => void
): Fields {
  const [old, my, their] = [base, mine, theirs].map(side => new Map(Object.entries(side)));
  const merged = [...new Set([...their.keys(), ...my.keys()])].map((key): [string, unknown] => {
    if (same(my.get(key), old.get(key))) {
      return [key, their.get(key)];
    }
    if (!same(their.get(key), old.get(key)) && !same(their.get(key), my.get(key))) {
      clash?.();
    }
    return [key, my.get(key)];
  });
  return defined(Object.fromEntries(merged));
}

/** `cell`, with the fields and metadata keys that changed between `from` and `to` changed too. */
export function carry(cell: Cell, from: Cell, to: Cell): Cell {
  const metadata = mergeFields(from.metadata, to.metadata, cell.metadata);
  return { ...mergeFields(from, to, cell), metadata } as Cell;
}

/** Whether someone wrote in the cell. Running it or folding it is not an edit. */
export function edited(before: Cell, after: Cell): boolean {
  return (
    before.source !== after.source ||
    before.cell_type !== after.cell_type ||
    !same(before.attachments ?? {}, after.attachments ?? {})
  );
}

function winningResults(base: Cell, mine: Cell, theirs: Cell, favoured?: Side): Cell {
  if (favoured === 'mine') {
    return mine;
  }
  if (sameResults(mine, theirs)) {
    return mine.metadata.trusted && !theirs.metadata.trusted ? mine : theirs;
  }
  if (sameResults(base, theirs)) {
    return mine;
  }
  // With one count they are one run, which the server has added to, as with a prompt's answer.
  const oneRun = mine.execution_count === theirs.execution_count;
  return sameResults(base, mine) || oneRun || favoured === 'theirs' ? theirs : mine;
}

/** Null for a true conflict. */
export function mergeCell(base: Cell, mine: Cell, theirs: Cell, favoured?: Side): Cell | null {
  const types = new Set([base, mine, theirs].map(cell => cell.cell_type));
  let conflict = types.size === 3;
  const source = mergeText(base.source, mine.source, theirs.source);
  const attachments = mergeFields(base.attachments, mine.attachments, theirs.attachments, () => {
    conflict = true;
  }) as Cell['attachments'] & Fields;
  if (conflict || source === null) {
    return null;
  }
  const attached = Object.keys(attachments).length > 0;
  const merged = { ...carry(theirs, base, mine), source };
  if (merged.cell_type !== 'code') {
    const results = types.has('code') && { outputs: undefined, execution_count: undefined };
    const files = (attached || merged.attachments) && { attachments };
    return defined({ ...merged, ...results, ...files });
  }
  // Code has no place for what the other side attached while the cell was text.
  if (attached && types.size > 1) {
    return null;
  }
  const code = types.size > 1 ? defined({ ...merged, attachments: undefined }) : merged;
  return withResults(code, winningResults(base, mine, theirs, favoured));
}

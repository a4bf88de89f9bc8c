/** Notebooks, and random things that people and agents do to them. */

import fc from 'fast-check';

import { type IMerged } from '../src/sync/merge';
import {
  type Cell,
  cellsOf,
  defined,
  type ISnapshot,
  snapshot,
  withResults
} from '../src/sync/notebook';

fc.configureGlobal({ seed: 2, numRuns: 500 });

export function code(id: string, source = id, more: Partial<Cell> = {}): Cell {
  return {
    id,
    cell_type: 'code',
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
    ...more
  };
}

export function markdown(id: string, source = id, more: Partial<Cell> = {}): Cell {
  return { id, cell_type: 'markdown', source, metadata: {}, ...more };
}

export function ran(cell: Cell, count: number | null, text: string, trusted = true): Cell {
  const outputs = [{ output_type: 'stream', name: 'stdout', text }];
  return withResults(cell, { ...cell, outputs, execution_count: count, metadata: { trusted } });
}

export function notebook(...cells: (Cell | string)[]): ISnapshot {
  return snapshot(
    cells.map(cell => (typeof cell === 'string' ? code(cell) : cell)),
    {}
  );
}

export const START = notebook(
  ...['a', 'b', 'c', 'd'].map(id => code(id, `${id}1\n${id}2\n${id}3`))
);

export function applied(mine: ISnapshot, merged: IMerged): ISnapshot {
  const cells = merged.order.map(id => merged.cells.get(id) ?? mine.cells.get(id)!);
  return snapshot(cells, merged.metadata);
}

export function words(notebook: ISnapshot): string[] {
  return cellsOf(notebook).flatMap(cell => cell.source.match(/\S+/g) ?? []);
}

const KINDS = [
  'insert',
  'delete',
  'move',
  'type',
  'line',
  'run',
  'tag',
  'retype',
  'attach',
  'title'
];

export const edit = fc.record({ kind: fc.constantFrom(...KINDS), at: fc.nat(9), to: fc.nat(9) });
export const edits = fc.array(edit, { maxLength: 6 });
export type Edit = typeof edit extends fc.Arbitrary<infer T> ? T : never;

function editCell(cell: Cell, { kind, to }: Edit, word: string): Cell {
  const lines = cell.source.split('\n');
  const line = to % lines.length;
  switch (kind) {
    case 'type':
      return { ...cell, source: lines.with(line, `${lines[line]} ${word}`).join('\n') };
    case 'line':
      return { ...cell, source: lines.toSpliced(line, 0, word).join('\n') };
    case 'run':
      return ran(cell, to + 1, word);
    case 'tag':
      return { ...cell, metadata: { ...cell.metadata, [`key${to % 2}`]: word } };
    case 'retype':
      return (cell.cell_type === 'code' ? markdown : code)(cell.id, cell.source, {
        metadata: defined({ ...cell.metadata, trusted: undefined })
      });
    default: {
      const attachments = { ...cell.attachments, [`${to % 2}.png`]: { 'image/png': word } };
      return cell.cell_type === 'code' ? cell : { ...cell, attachments };
    }
  }
}

/** Whatever the edit writes is `word`, so that it can be followed. */
export function perform(before: ISnapshot, edit: Edit, word: string): ISnapshot {
  const cells = cellsOf(before);
  const at = edit.at % cells.length;
  if (edit.kind === 'title') {
    return snapshot(cells, { ...before.metadata, [`key${edit.to % 2}`]: word });
  }
  if (edit.kind === 'insert' || !cells.length) {
    cells.splice(edit.at, 0, code(word));
  } else if (edit.kind === 'delete') {
    cells.splice(at, 1);
  } else if (edit.kind === 'move') {
    cells.splice(edit.to, 0, ...cells.splice(at, 1));
  } else {
    cells[at] = editCell(cells[at], edit, word);
  }
  return snapshot(cells, before.metadata);
}

export function performAll(before: ISnapshot, edits: Edit[], who: string): ISnapshot {
  return edits.reduce((now, edit, index) => perform(now, edit, `${who}${index}`), before);
}

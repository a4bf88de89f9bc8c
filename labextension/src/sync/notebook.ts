/** A notebook as it crosses the wire, and the changes and patches between its versions. */

import type { IAttachments, IOutput } from '@jupyterlab/nbformat';
import { JSONExt, type ReadonlyPartialJSONValue } from '@lumino/coreutils';

export type Fields = Readonly<Record<string, unknown>>;

export type Cell = Readonly<{
  id: string;
  cell_type: string;
  source: string;
  metadata: Fields;
  outputs?: IOutput[];
  execution_count?: number | null;
  attachments?: IAttachments;
}>;

/** A `Map` of cells is one. So is a tab, which serialises a cell only when it is asked for. */
export interface INotebook {
  readonly order: readonly string[];
  readonly cells: { get(id: string): Cell | undefined };
  readonly metadata: Fields;
}

/** Versions share the objects of their unchanged parts, so `===` finds what changed. */
export interface ISnapshot extends INotebook {
  readonly cells: ReadonlyMap<string, Cell>;
}

export interface IPatch {
  order?: readonly string[];
  cells?: (Fields & { id: string })[];
  metadata?: Fields;
}

export interface IChange extends IPatch {
  since: string | null;
  version: string;
  live: boolean;
  running: string[];
  nbformat_minor: number;
  /** The server has changes that it cannot write to the file. */
  failing?: boolean;
  /** Whether the write that we asked about is part of it. */
  arrived?: boolean;
}

export function same(a: unknown, b: unknown): boolean {
  if (a === undefined || b === undefined) {
    return a === b;
  }
  return JSONExt.deepEqual(a as ReadonlyPartialJSONValue, b as ReadonlyPartialJSONValue);
}

export function defined<T extends Fields>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

export function snapshot(cells: readonly Cell[], metadata: Fields): ISnapshot {
  return {
    order: cells.map(cell => cell.id),
    cells: new Map(cells.map(cell => [cell.id, cell])),
    metadata
  };
}

export function cellsOf(notebook: INotebook): Cell[] {
  return notebook.order.map(id => notebook.cells.get(id)!);
}

/** `cell` with the results of `ran`: its outputs, its count, and the trust that goes with them. */
export function withResults(cell: Cell, ran: Cell): Cell {
  if (cell.cell_type !== 'code') {
    return cell;
  }
  return {
    ...cell,
    outputs: ran.outputs ?? [],
    execution_count: ran.execution_count ?? null,
    metadata: defined({ ...cell.metadata, trusted: ran.metadata.trusted })
  };
}

export function sameResults(a: Cell, b: Cell): boolean {
  return (
    (a.execution_count ?? null) === (b.execution_count ?? null) &&
    same(a.outputs ?? [], b.outputs ?? [])
  );
}

export function patchCell(cell: Cell | undefined, fields: Fields): Cell {
  const entries = Object.entries({ ...cell, ...fields }).filter(
    ([key, value]) => value !== null || key === 'execution_count'
  );
  const patched = { source: '', metadata: {}, ...Object.fromEntries(entries) } as Cell;
  // A null is a count like any other, but only code has a count.
  return patched.cell_type !== 'code' && (cell?.cell_type === 'code' || !patched.execution_count)
    ? defined({ ...patched, execution_count: undefined })
    : patched;
}

export function applyPatch(base: ISnapshot, patch: IPatch): ISnapshot {
  const order = patch.order ?? base.order;
  const changed = new Map(patch.cells?.map(fields => [fields.id, fields]));
  const cells = order.map((id): [string, Cell] => {
    const [cell, fields] = [base.cells.get(id), changed.get(id)];
    return [id, fields ? patchCell(cell, fields) : cell!];
  });
  return { order, cells: new Map(cells), metadata: patch.metadata ?? base.metadata };
}

export function applyChange(base: ISnapshot, change: IChange): ISnapshot {
  return applyPatch(change.since === null ? snapshot([], {}) : base, change);
}

function changedFields(before: Cell, after: Cell): Fields {
  const [old, now]: Fields[] = [before, after];
  const keys = Object.keys({ ...old, ...now }).filter(key => !same(old[key], now[key]));
  // Trust is given to certain outputs. Sending them makes the server refuse it if it has others.
  if (after.outputs && after.metadata.trusted && !before.metadata.trusted) {
    keys.push('outputs');
  }
  return Object.fromEntries(keys.map(key => [key, now[key] ?? null]));
}

/** What turns `base` into `notebook`. It has no keys if they are the same. */
export function patchBetween(base: ISnapshot, notebook: INotebook): IPatch {
  const cells = cellsOf(notebook).flatMap(cell => {
    const before = base.cells.get(cell.id);
    const fields = before ? changedFields(before, cell) : cell;
    return Object.keys(fields).length ? [{ ...fields, id: cell.id }] : [];
  });
  return defined({
    order: same(base.order, notebook.order) ? undefined : notebook.order,
    cells: cells.length ? cells : undefined,
    metadata: same(base.metadata, notebook.metadata) ? undefined : notebook.metadata
  });
}

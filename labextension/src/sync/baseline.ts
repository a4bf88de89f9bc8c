/** The last version that a tab and the server shared, and the merging of each next one. */

import type { INotebookContent } from '@jupyterlab/nbformat';

import { renamed, renames, settle } from './ancestry';
import type { Side } from './cell';
import { type IMerged, merge } from './merge';
import {
  applyChange,
  type Cell,
  cellsOf,
  type IChange,
  type INotebook,
  type ISnapshot,
  patchBetween,
  sameResults,
  snapshot,
  withResults
} from './notebook';

/** The notebook that the user sees. */
export interface ITab {
  dirty: boolean;
  minor: number;
  load(notebook: ISnapshot, content: INotebookContent): void;
  read(): INotebook & { executing(id: string): boolean };
  whole(): { notebook: ISnapshot; content: INotebookContent };
  forgetSpellings(): void;
  apply(merged: IMerged): void;
  rename(names: ReadonlyMap<string, string>): void;
  showRunning(running: readonly string[]): void;
}

export class Baseline {
  /** What we sent last, if we never heard whether it arrived. */
  unconfirmed: ISnapshot | undefined;
  /** Cells that run in this tab while the server has new results for them, as they were before. */
  private held = new Map<string, Cell>();

  constructor(
    private readonly tab: ITab,
    private readonly onConflict: (conflicts: IMerged['conflicts']) => void,
    public notebook: ISnapshot,
    public version: string,
    private running: readonly string[]
  ) {}

  get holding(): boolean {
    return this.held.size > 0;
  }

  get unsaved(): boolean {
    return Object.keys(patchBetween(this.notebook, this.mine())).length > 0;
  }

  /** The user's notebook, without the results that are yet to be merged with the server's. */
  mine(): ISnapshot {
    const notebook = this.tab.read();
    const cells = cellsOf(notebook).map(cell =>
      this.held.has(cell.id) ? withResults(cell, this.notebook.cells.get(cell.id)!) : cell
    );
    return snapshot(cells, notebook.metadata);
  }

  /** `sent` is our own version, if the change includes it. */
  accept(change: IChange, sent?: ISnapshot): void {
    const theirs = applyChange(this.notebook, change);
    if (change.arrived) {
      [sent, this.unconfirmed] = [this.unconfirmed, undefined];
    }
    this.notebook = sent ?? this.notebook;
    if (change.since === null) {
      this.followIds(theirs);
    }
    // A server that was killed just as it wrote the file has no receipt for it.
    if (this.unconfirmed) {
      this.notebook = settle(this.notebook, this.unconfirmed, theirs);
      this.unconfirmed = undefined;
    }
    this.tab.minor = change.nbformat_minor;
    this.merge(theirs, [...this.running, ...change.running]);
    [this.version, this.running] = [change.version, change.running];
    this.tab.showRunning(change.running);
  }

  /** Merge the results that were held for cells which have now finished. */
  release(): void {
    this.merge(this.notebook, this.running);
  }

  private followIds(theirs: ISnapshot): void {
    const known = this.unconfirmed ? [this.unconfirmed, this.notebook] : [this.notebook];
    const names = renames(known, theirs);
    if (names.size) {
      this.tab.rename(names);
      this.notebook = renamed(this.notebook, names);
      this.unconfirmed &&= renamed(this.unconfirmed, names);
    }
  }

  private merge(theirs: ISnapshot, running: readonly string[]): void {
    const mine = this.tab.read();
    const cells = new Map(this.notebook.cells);
    for (const [id, before] of this.held) {
      if (cells.has(id)) {
        cells.set(id, withResults(cells.get(id)!, before));
      }
    }
    const held = new Map<string, Cell>();
    const favoured = (id: string): Side | undefined => {
      if (!mine.executing(id)) {
        return running.includes(id) ? 'theirs' : undefined;
      }
      if (cells.has(id) && !sameResults(cells.get(id)!, theirs.cells.get(id)!)) {
        held.set(id, cells.get(id)!);
      }
      return 'mine';
    };
    const merged = merge({ ...this.notebook, cells }, mine, theirs, favoured);
    this.tab.apply(merged);
    [this.notebook, this.held] = [theirs, held];
    if (merged.conflicts.size) {
      this.onConflict(merged.conflicts);
    }
  }
}

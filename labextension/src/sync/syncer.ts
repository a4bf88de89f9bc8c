/** The tab's side of docs/sync.md, for one notebook. One step runs at a time. */

import type { INotebookContent } from '@jupyterlab/nbformat';
import type { Contents } from '@jupyterlab/services';

import type { AgentError, IAgentConnection } from '../connection';
import { renamed, renames, settle } from './ancestry';
import type { Side } from './cell';
import { type IMerged, merge } from './merge';
import {
  applyChange,
  type Cell,
  cellsOf,
  type Fields,
  type IChange,
  type INotebook,
  type ISnapshot,
  patchBetween,
  patchCell,
  sameResults,
  snapshot,
  withResults
} from './notebook';

/** Each refusal means that someone else got a change in, so a few tries are plenty. */
const MAX_TRIES = 10;

export type Intent = 'draft' | 'commit' | 'save';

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

interface IDocument {
  version: string;
  live: boolean;
  running: string[];
  model: Contents.IModel;
}

export class Syncer {
  /** False until `load` and after `close`. The tab is then stock Lab's, and is left alone. */
  loaded = false;

  private base = snapshot([], {});
  private version = '';
  private live = false;
  private running: readonly string[] = [];
  /** What we sent last, if we never heard whether it arrived. */
  private unconfirmed: ISnapshot | undefined;
  /** Cells that run in this tab while the server has new results for them, as they were before. */
  private held = new Map<string, Cell>();
  private inbox: (IChange | undefined)[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private drafted = false;
  private toldOfEdit = false;

  constructor(
    private readonly connection: Pick<IAgentConnection, 'tab' | 'request' | 'send'>,
    private readonly tab: ITab,
    private path: string,
    private readonly onConflict: (conflicts: IMerged['conflicts']) => void
  ) {}

  /** Put the server's version in the tab, in place of whatever is there. */
  load(): Promise<Contents.IModel> {
    return this.inTurn(async () => {
      // Opened first, so that no change falls between the two.
      this.tell('open');
      const { version, live, running, model } = await this.request<IDocument>('GET');
      const content = model.content as INotebookContent;
      const cells = content.cells.map(cell => patchCell(undefined, cell));
      this.base = snapshot(cells, content.metadata);
      [this.version, this.live, this.running] = [version, live, running];
      this.unconfirmed = undefined;
      this.held.clear();
      this.tab.load(this.base, content);
      this.tab.showRunning(running);
      this.loaded = true;
      if (this.drafted) {
        this.edited();
      }
      return model;
    });
  }

  /** Announce the notebook, on a new socket or under a new name, and catch up. */
  open(path = this.path): Promise<void> {
    if (path !== this.path) {
      this.tell('close');
      this.path = path;
    }
    return this.inTurn(async () => {
      if (this.loaded) {
        this.tell('open');
        this.toldOfEdit = false;
        this.edited();
        await this.pull();
      }
    });
  }

  close(): void {
    this.loaded = false;
    this.tell('close');
  }

  /** The user changed something. */
  edited(): void {
    if (this.loaded && !this.toldOfEdit) {
      this.toldOfEdit = true;
      this.tell('edited');
    }
    if (this.held.size) {
      void this.inTurn(() => this.loaded && this.merge(this.base));
    }
  }

  /** The server changed something. Without a change, it is asked what. */
  changed(change?: IChange): Promise<void> {
    this.inbox.push(change);
    return this.inTurn(async () => {
      const changes = this.inbox.splice(0).filter(() => this.loaded);
      for (const change of changes) {
        if (change?.since === this.version) {
          this.accept(change);
        }
      }
      const latest = changes.at(-1)?.version ?? this.version;
      if (changes.includes(undefined) || latest !== this.version) {
        await this.pull();
      }
    });
  }

  /** Answer `document.sync`. */
  sync(intent: Intent, request: unknown): Promise<void> {
    return this.inTurn(async () => {
      try {
        if (this.loaded) {
          await this.push(intent);
        }
      } finally {
        this.connection.send({ type: 'synced', request });
        this.repeatEdited();
      }
    });
  }

  save(): Promise<Contents.IModel> {
    return this.inTurn(async () => {
      try {
        return (await this.push('save'))!;
      } finally {
        this.repeatEdited();
      }
    });
  }

  /** Run a save that goes round our routes, after which only the file's contents are known. */
  async saveOtherwise(save: () => Promise<void>): Promise<void> {
    const { notebook } = this.tab.whole();
    const before = this.base;
    await save();
    await this.inTurn(() => {
      // The user may have chosen to revert instead.
      if (this.base === before) {
        [this.base, this.version, this.unconfirmed] = [notebook, '', undefined];
        this.tab.forgetSpellings();
      }
    });
  }

  get unsaved(): boolean {
    return Object.keys(patchBetween(this.base, this.mine())).length > 0;
  }

  private inTurn<T>(step: () => T | Promise<T>): Promise<T> {
    const result = this.queue.then(step);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private request<T>(method: string, body?: unknown, since?: string): Promise<T> {
    return this.connection.request<T>(method, `documents/${this.path}`, body, { since });
  }

  private tell(type: 'open' | 'close' | 'edited'): void {
    this.connection.send({ type, path: this.path });
  }

  /** An `edited` that overtook a patch was cancelled by it. */
  private repeatEdited(): void {
    if (this.toldOfEdit) {
      this.tell('edited');
    }
  }

  /** The user's notebook, without the results that are yet to be merged with the server's. */
  private mine(): ISnapshot {
    const notebook = this.tab.read();
    const cells = cellsOf(notebook).map(cell =>
      this.held.has(cell.id) ? withResults(cell, this.base.cells.get(cell.id)!) : cell
    );
    return snapshot(cells, notebook.metadata);
  }

  private async pull(): Promise<void> {
    this.accept(await this.request<IChange>('GET', undefined, this.version || 'unknown'));
  }

  private async push(intent: Intent): Promise<Contents.IModel | undefined> {
    let behind = !!this.unconfirmed || !this.version;
    for (let tries = 1; ; tries++) {
      try {
        if (behind) {
          await this.pull();
        }
        this.toldOfEdit = false;
        return await (intent === 'save' && !this.live ? this.put() : this.patch(intent));
      } catch (error) {
        const { status, lost } = error as AgentError;
        // A lost answer is tried once more: if the pull is lost too, the server is away.
        behind = status === 409 || (lost && !behind);
        if (!behind || tries === MAX_TRIES) {
          this.toldOfEdit = true;
          throw error;
        }
      }
    }
  }

  private async send<T>(method: string, body: Fields, notebook: ISnapshot): Promise<T> {
    try {
      return await this.request<T>(method, { base: this.version, ...body });
    } catch (error) {
      // Even a failure of our own route may have come after the change was made.
      const { status, lost } = error as AgentError;
      this.unconfirmed = lost || status >= 500 ? notebook : undefined;
      throw error;
    }
  }

  private async put(): Promise<Contents.IModel> {
    const { notebook, content } = this.tab.whole();
    const { version, model } = await this.send<IDocument>('PUT', { content }, notebook);
    [this.base, this.version] = [notebook, version];
    this.held.clear();
    this.tab.forgetSpellings();
    return model;
  }

  private async patch(intent: Intent): Promise<Contents.IModel | undefined> {
    const mine = this.mine();
    const patch = patchBetween(this.base, mine);
    const empty = !Object.keys(patch).length;
    if (empty && !this.drafted && intent !== 'save') {
      return;
    }
    const body = { tab: this.connection.tab, intent, ...patch };
    if (intent === 'draft') {
      this.drafted = true;
      await this.request('PATCH', { base: this.version, ...body });
      this.drafted = !empty;
      return;
    }
    type Answer = { change: IChange; model: Contents.IModel };
    const { change, model } = await this.send<Answer>('PATCH', body, mine);
    this.drafted = false;
    this.accept(change, mine);
    if (this.loaded) {
      this.tab.dirty = this.unsaved;
    }
    return model;
  }

  /** `sent` is our own version, if the change includes it. */
  private accept(change: IChange, sent?: ISnapshot): void {
    if (!this.loaded) {
      return;
    }
    const theirs = applyChange(this.base, change);
    this.base = sent ?? this.base;
    if (change.since === null) {
      this.followIds(theirs);
    }
    if (this.unconfirmed) {
      this.base = settle(this.base, this.unconfirmed, theirs);
      this.unconfirmed = undefined;
    }
    this.tab.minor = change.nbformat_minor;
    this.merge(theirs, [...this.running, ...change.running]);
    [this.version, this.live, this.running] = [change.version, change.live, change.running];
    this.tab.showRunning(change.running);
    if (this.drafted) {
      this.edited();
    }
  }

  private followIds(theirs: ISnapshot): void {
    const names = renames(this.unconfirmed ? [this.unconfirmed, this.base] : [this.base], theirs);
    if (names.size) {
      this.tab.rename(names);
      this.base = renamed(this.base, names);
      this.unconfirmed &&= renamed(this.unconfirmed, names);
    }
  }

  private merge(theirs: ISnapshot, running = this.running): void {
    const mine = this.tab.read();
    const cells = new Map(this.base.cells);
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
    const merged = merge({ ...this.base, cells }, mine, theirs, favoured);
    this.tab.apply(merged);
    [this.base, this.held] = [theirs, held];
    if (merged.conflicts.size) {
      this.tab.dirty = true;
      this.edited();
      this.onConflict(merged.conflicts);
    }
  }
}

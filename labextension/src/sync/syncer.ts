/** The tab's side of docs/sync.md, for one notebook. One step runs at a time. */

import type { INotebookContent } from '@jupyterlab/nbformat';
import type { Contents } from '@jupyterlab/services';
import { UUID } from '@lumino/coreutils';

import type { AgentError, IAgentConnection, Query } from '../connection';
import { Baseline, type ITab } from './baseline';
import type { IMerged } from './merge';
import {
  type Fields,
  type IChange,
  type ISnapshot,
  patchBetween,
  patchCell,
  snapshot
} from './notebook';

/** Each refusal means that someone else got a change in, so a few tries are plenty. */
const MAX_TRIES = 10;
/** No version of the server's, so a change since it is whole. */
const UNKNOWN = 'unknown';

export type Intent = 'draft' | 'commit' | 'save';

interface IDocument {
  version: string;
  live: boolean;
  running: string[];
  failing?: boolean;
  model: Contents.IModel;
}

export class Syncer {
  /** False until `load` and after `close`. The tab is then stock Lab's, and is left alone. */
  loaded = false;

  private base: Baseline;
  private live = false;
  private failing = false;
  /** The id of our last write. */
  private write = '';
  private inbox: (IChange | undefined)[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private drafted = false;
  private toldOfEdit = false;

  constructor(
    private readonly connection: Pick<IAgentConnection, 'tab' | 'request' | 'send'>,
    private readonly tab: ITab,
    private path: string,
    private readonly onConflict: (conflicts: IMerged['conflicts']) => void
  ) {
    this.base = this.baseline(snapshot([], {}), UNKNOWN);
  }

  get unsaved(): boolean {
    return this.failing || this.base.unsaved;
  }

  /** Put the server's version in the tab, in place of whatever is there. */
  load(): Promise<Contents.IModel> {
    return this.inTurn(async () => {
      // Opened first, so that no change falls between the two.
      this.tell('open');
      const { version, live, running, failing, model } = await this.request<IDocument>('GET');
      const content = model.content as INotebookContent;
      const cells = content.cells.map(cell => patchCell(undefined, cell));
      this.base = this.baseline(snapshot(cells, content.metadata), version, running);
      this.tab.load(this.base.notebook, content);
      this.tab.showRunning(running);
      [this.loaded, this.live] = [true, live];
      this.noteFailing(failing);
      this.outdateDraft();
      return model;
    });
  }

  /** Run a load that goes round our routes. Merging starts from it, once they answer again. */
  loadOtherwise(load: () => void): Promise<void> {
    return this.inTurn(() => {
      load();
      this.savedWhole(this.tab.whole().notebook, UNKNOWN);
      this.loaded = true;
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
        this.tellOfEditAgain();
        await this.pull();
      }
    });
  }

  close(): void {
    this.loaded = false;
    this.tell('close');
  }

  /** The user changed something, or a cell that they ran has finished. */
  edited(): void {
    if (this.loaded && !this.toldOfEdit) {
      this.toldOfEdit = true;
      this.tell('edited');
    }
    if (this.base.holding) {
      void this.inTurn(() => this.loaded && this.base.release());
    }
  }

  /** The server changed something. Without a change, it is asked what. */
  changed(change?: IChange): Promise<void> {
    this.inbox.push(change);
    return this.inTurn(async () => {
      const changes = this.inbox.splice(0);
      for (const change of changes) {
        if (change?.since === this.base.version && !this.base.unconfirmed) {
          this.accept(change);
        }
      }
      const behind = changes.at(-1)?.version !== this.base.version;
      if (this.loaded && changes.length && (behind || this.base.unconfirmed)) {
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
      }
    });
  }

  async save(): Promise<Contents.IModel> {
    return (await this.inTurn(() => this.push('save')))!;
  }

  /** Run a save that goes round our routes, after which only the file's contents are known. */
  async saveOtherwise(save: () => Promise<void>): Promise<void> {
    const [{ notebook }, before] = [this.tab.whole(), this.base.notebook];
    await save();
    await this.inTurn(() => {
      // The user may have chosen to revert instead.
      if (this.base.notebook === before) {
        this.savedWhole(notebook, UNKNOWN);
      }
    });
  }

  private baseline(notebook: ISnapshot, version: string, running: string[] = []): Baseline {
    const onConflict = (conflicts: IMerged['conflicts']): void => {
      this.tab.dirty = true;
      this.edited();
      this.onConflict(conflicts);
    };
    return new Baseline(this.tab, onConflict, notebook, version, running);
  }

  private inTurn<T>(step: () => T | Promise<T>): Promise<T> {
    const result = this.queue.then(step);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private request<T>(method: string, body?: Fields, query?: Query): Promise<T> {
    const based = body && { base: this.base.version, ...body };
    return this.connection.request<T>(method, `documents/${this.path}`, based, query);
  }

  private tell(type: 'open' | 'close' | 'edited'): void {
    this.connection.send({ type, path: this.path });
  }

  private tellOfEditAgain(): void {
    this.toldOfEdit = false;
    this.edited();
  }

  private outdateDraft(): void {
    if (this.drafted) {
      this.edited();
    }
  }

  private accept(change: IChange, sent?: ISnapshot): void {
    if (this.loaded) {
      this.base.accept(change, sent);
      this.live = change.live;
      this.noteFailing(change.failing);
      this.outdateDraft();
    }
  }

  /** What the server holds and cannot write is not saved. */
  private noteFailing(failing = false): void {
    if (failing !== this.failing) {
      this.failing = failing;
      this.tab.dirty = this.unsaved;
    }
  }

  private async pull(): Promise<void> {
    const query = { since: this.base.version, write: this.base.unconfirmed && this.write };
    this.accept(await this.request<IChange>('GET', undefined, query));
  }

  private async push(intent: Intent): Promise<Contents.IModel | undefined> {
    // A draft's base is not checked, and the file may have changed since the notebook was live.
    let behind =
      !!this.base.unconfirmed ||
      this.base.version === UNKNOWN ||
      (intent === 'draft' && !this.live);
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
          this.tellOfEditAgain();
          throw error;
        }
      }
    }
  }

  private async send<T>(method: string, body: Fields, notebook: ISnapshot): Promise<T> {
    try {
      this.write = UUID.uuid4();
      return await this.request<T>(method, { ...body, write: this.write });
    } catch (error) {
      // Only a 409 says that nothing changed: a save can be applied, and then fail to be written.
      this.base.unconfirmed = (error as AgentError).status === 409 ? undefined : notebook;
      throw error;
    }
  }

  private async put(): Promise<Contents.IModel> {
    const { notebook, content } = this.tab.whole();
    const { version, model } = await this.send<IDocument>('PUT', { content }, notebook);
    this.savedWhole(notebook, version);
    return model;
  }

  private savedWhole(notebook: ISnapshot, version: string): void {
    this.base = this.baseline(notebook, version);
    this.failing = false;
    this.tab.forgetSpellings();
  }

  private async patch(intent: Intent): Promise<Contents.IModel | undefined> {
    const mine = this.base.mine();
    const patch = patchBetween(this.base.notebook, mine);
    const empty = !Object.keys(patch).length;
    if (empty && !this.drafted && intent !== 'save') {
      return;
    }
    const body = { tab: this.connection.tab, intent, ...patch };
    if (intent === 'draft') {
      this.drafted = true;
      await this.request('PATCH', body);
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
}

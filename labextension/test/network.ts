/** The server of docs/sync.md and a tab, both in memory, with a network that can lose things. */

import type { INotebookContent } from '@jupyterlab/nbformat';

import type { IAgentMessage, Query } from '../src/connection';
import type { IMerged } from '../src/sync/merge';
import { renamed } from '../src/sync/ancestry';
import {
  applyPatch,
  type Cell,
  cellsOf,
  type IChange,
  type IPatch,
  type ISnapshot,
  patchBetween,
  snapshot
} from '../src/sync/notebook';
import type { ITab } from '../src/sync/baseline';
import { Syncer } from '../src/sync/syncer';
import { applied } from './notebooks';

type Body = IPatch & { base: string; write: string; intent: string; content: INotebookContent };

function failure(status: number): Error {
  return Object.assign(new Error(`status ${status}`), { status, lost: !status });
}

function contentOf(notebook: ISnapshot): INotebookContent {
  return { cells: cellsOf(notebook), metadata: notebook.metadata } as INotebookContent;
}

export class Server {
  live = true;
  running: string[] = [];
  drafts: IPatch[] = [];
  private versions = new Map<string, ISnapshot>();
  readonly receipts = new Set<unknown>();
  private count = 0;

  constructor(public notebook: ISnapshot) {
    this.change(notebook);
  }

  private get version(): string {
    return `v${this.count}`;
  }

  change(notebook: ISnapshot): IChange {
    const since = this.version;
    this.count++;
    this.versions.set(this.version, (this.notebook = notebook));
    return this.since(since);
  }

  restart(): void {
    this.versions.clear();
    this.change(this.notebook);
  }

  answer(method: string, body: Body, { since, write }: Query = {}): unknown {
    const { version, live, running } = this;
    if (method === 'GET') {
      const model = { content: contentOf(this.notebook) };
      const arrived = this.receipts.has(write);
      return since ? { ...this.since(`${since}`), arrived } : { version, live, running, model };
    }
    if (body.intent === 'draft') {
      return void this.drafts.push(body);
    }
    if (body.base !== version || (method === 'PUT' && live)) {
      throw failure(409);
    }
    this.receipts.add(body.write);
    if (method === 'PUT') {
      this.change(snapshot(body.content.cells as Cell[], body.content.metadata));
      return { version: this.version, model: {} };
    }
    return { change: this.change(applyPatch(this.notebook, body)), model: {} };
  }

  private since(since: string): IChange {
    const [base, { version, live, running, notebook }] = [this.versions.get(since), this];
    const whole = { since: null, ...notebook, cells: cellsOf(notebook) };
    const patch = base ? { since, ...patchBetween(base, notebook) } : whole;
    return { version, live, running, nbformat_minor: 5, ...patch };
  }
}

export class Tab implements ITab {
  dirty = false;
  minor = 5;
  notebook = snapshot([], {});
  executing = new Set<string>();
  conflicts = 0;
  said: IAgentMessage[] = [];
  /** `answer` loses the next write's answer, and then stays away as `request` does. */
  loses: 'request' | 'answer' | undefined;
  /** Called once, while the next write is on its way. */
  meanwhile: (() => void) | undefined;
  readonly syncer: Syncer;

  constructor(private readonly server: Server) {
    const send = (message: IAgentMessage) => void this.said.push(message);
    const connection = { tab: 'tab', send, request: this.request.bind(this) };
    this.syncer = new Syncer(connection, this, 'work.ipynb', () => this.conflicts++);
  }

  edit(notebook: ISnapshot): void {
    this.notebook = notebook;
    this.syncer.edited();
  }

  load(notebook: ISnapshot): void {
    this.notebook = notebook;
  }

  read() {
    return { ...this.notebook, executing: (id: string) => this.executing.has(id) };
  }

  whole() {
    return { notebook: this.notebook, content: contentOf(this.notebook) };
  }

  apply(merged: IMerged): void {
    this.notebook = applied(this.notebook, merged);
  }

  rename(names: ReadonlyMap<string, string>): void {
    this.notebook = renamed(this.notebook, names);
  }

  forgetSpellings(): void {}

  showRunning(): void {}

  private async request<T>(method: string, _: string, body?: unknown, query?: Query): Promise<T> {
    await Promise.resolve();
    if (this.loses === 'request') {
      throw failure(0);
    }
    const answer = this.server.answer(method, body as Body, query);
    if (method !== 'GET') {
      this.meanwhile?.();
      this.meanwhile = undefined;
      if (this.loses) {
        this.loses = 'request';
        throw failure(0);
      }
    }
    return structuredClone(answer) as T;
  }
}

export async function open(server: Server): Promise<Tab> {
  const tab = new Tab(server);
  await tab.syncer.load();
  return tab;
}

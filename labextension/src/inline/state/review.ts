/** Going through a notebook's open changes, and keeping or reverting them. */

import { Signal } from '@lumino/signaling';

import type { ICellChange, IWholeChange } from '../rules/change';
import {
  type ILiveNotebook,
  inverse,
  type IReverted,
  type Obstacle,
  revert
} from '../rules/revert';
import type { OpenChanges } from './changes';

/** What a review needs of the notebook in the tab. */
export interface IReviewed {
  /** The open changes that have a place in it, from the top down. */
  placed(): readonly ICellChange[];
  read(): ILiveNotebook;
  /** Changes the cells at once, and then saves. */
  write(reverted: IReverted): Promise<void>;
  show(change: ICellChange): void;
}

export interface IReport {
  verb: 'Reverted' | 'Brought back';
  done: number;
  /** How many stay as they are because of a later edit. */
  left: number;
}

export class Review {
  readonly changed = new Signal<this, void>(this);
  /** Null while there is no review. Its turn is null if it takes in every turn. */
  scope: { turn: string | null } | null = null;
  busy = false;
  problem: string | null = null;
  report: IReport | null = null;
  readonly obstacles = new Map<string, Obstacle>();

  private cursor = { id: '', index: 0 };
  /** What each revert of this review took away, the latest last. */
  private reverts: IWholeChange[][] = [];

  constructor(
    private readonly changes: OpenChanges,
    private readonly notebook: IReviewed
  ) {}

  get list(): readonly ICellChange[] {
    return this.scope ? this.notebook.placed().filter(change => this.covers(change)) : [];
  }

  /** When a change is decided, here or elsewhere, the one after it takes its place. */
  get current(): ICellChange | undefined {
    const { list, cursor } = this;
    return list.find(({ id }) => id === cursor.id) ?? list[cursor.index] ?? list[0];
  }

  /** False once each change that is left of the current turn has been tried, and stays. */
  get undoable(): boolean {
    const turn = this.current?.turn;
    return this.list.some(change => change.turn === turn && !this.obstacles.has(change.id));
  }

  /** How many changes `redo` would bring back. */
  get redoable(): number {
    return this.reverts.at(-1)?.length ?? 0;
  }

  open(turn: string | null, first?: ICellChange): void {
    this.reset({ turn });
    this.goTo(first ?? this.list[0]);
  }

  close(): void {
    this.reset(null);
    this.changed.emit();
  }

  step(by: 1 | -1): void {
    const { list, current } = this;
    this.goTo(current && list.at((list.indexOf(current) + by) % list.length));
  }

  keep(): Promise<void> {
    return this.decide(current => this.accept([current]));
  }

  /** Outside a review, this clears every mark in the notebook. */
  keepAll(): Promise<void> {
    return this.attempt(() => this.accept(this.changes.all.filter(change => this.covers(change))));
  }

  revert(): Promise<void> {
    return this.decide(current => this.takeBack([current]));
  }

  undoTurn(): Promise<void> {
    return this.decide(({ turn }) =>
      this.takeBack(this.changes.all.filter(change => change.turn === turn))
    );
  }

  /** Bring back what the last revert took away. */
  redo(): Promise<void> {
    return this.attempt(async () => {
      const changes = this.reverts.at(-1) ?? [];
      const result = revert(this.notebook.read(), changes);
      const done = changes.filter(({ id }) => !result.obstacles.has(id));
      await this.notebook.write(result);
      await this.changes.record(done, 'open');
      this.reverts.pop();
      this.report = { verb: 'Brought back', done: done.length, left: result.obstacles.size };
      this.cursor = { id: done[0]?.id ?? '', index: 0 };
    });
  }

  private covers({ turn }: ICellChange): boolean {
    return (this.scope?.turn ?? turn) === turn;
  }

  private reset(scope: Review['scope']): void {
    this.scope = scope;
    this.problem = this.report = null;
    this.reverts = [];
    this.obstacles.clear();
  }

  private goTo(change: ICellChange | undefined): void {
    this.cursor = { id: change?.id ?? '', index: change ? this.list.indexOf(change) : 0 };
    this.changed.emit();
    if (change) {
      this.notebook.show(change);
    }
  }

  private async accept(changes: readonly ICellChange[]): Promise<void> {
    await this.changes.record(changes, 'kept');
    if (!this.list.length && !this.redoable) {
      this.reset(null);
    }
  }

  private async takeBack(chosen: readonly ICellChange[]): Promise<void> {
    const [turn, ...whole] = await Promise.all([
      this.changes.ofTurn(chosen[0].turn),
      ...chosen.map(change => this.changes.whole(change))
    ]);
    const open = new Set(turn.filter(({ state }) => state === 'open').map(({ id }) => id));
    const changes = whole.filter(({ id }) => open.has(id));
    // Nothing is awaited from this reading to the writing, so no keystroke falls between them.
    const now = this.notebook.read();
    const result = revert(now, changes, turn);
    const done = changes.filter(({ id }) => !result.obstacles.has(id));
    if (done.length) {
      this.reverts.push(inverse(now, done, result));
    }
    done.forEach(({ id }) => this.obstacles.delete(id));
    result.obstacles.forEach((obstacle, id) => this.obstacles.set(id, obstacle));
    // The file comes first: a change that is recorded as reverted has no mark to find it by.
    await this.notebook.write(result);
    await this.changes.record(done, 'reverted');
    this.report = { verb: 'Reverted', done: done.length, left: result.obstacles.size };
  }

  private async decide(work: (current: ICellChange) => Promise<void>): Promise<void> {
    const { current } = this;
    if (current) {
      this.cursor = { id: current.id, index: this.list.indexOf(current) };
      await this.attempt(() => work(current));
    }
  }

  private async attempt(work: () => Promise<void>): Promise<void> {
    if (this.busy) {
      return;
    }
    [this.busy, this.problem] = [true, null];
    this.changed.emit();
    try {
      await work();
    } catch (error) {
      this.scope ??= { turn: null };
      this.problem = (error as Error).message;
    }
    this.busy = false;
    this.goTo(this.current);
  }
}

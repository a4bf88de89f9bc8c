/** Which waiting requests the user can see, in whichever view shows them. */

import { Signal } from '@lumino/signaling';

import type { IRequest } from '../../card/protocol';
import type { PendingRequests } from '../../card/state/pending';

const LOOK_EVERY_MS = 150;
/** A key that is pressed sooner than this was not meant for the request that has just appeared. */
const READING_MS = 500;
/** Borders and fractions of a pixel may be cut off. */
const WHOLE = 0.97;

/** The share of the node's height that the window, and each area around the node, lets through. */
export function shareInSight(node: Element): number {
  const options = { contentVisibilityAuto: true, opacityProperty: true, visibilityProperty: true };
  if (document.hidden || !node.checkVisibility(options)) {
    return 0;
  }
  const box = node.getBoundingClientRect();
  let [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, window.innerHeight)];
  for (let area = node.parentElement; area && area !== document.body; area = area.parentElement) {
    if (getComputedStyle(area).overflowY !== 'visible') {
      const edges = area.getBoundingClientRect();
      [top, bottom] = [Math.max(top, edges.top), Math.min(bottom, edges.bottom)];
    }
  }
  return Math.max(0, bottom - top) / (box.height || 1);
}

/** The nodes under `root` that show this request. */
export function nodesOf({ id }: IRequest, root: Element = document.body): HTMLElement[] {
  const all = root.getElementsByClassName('jp-Agent-request') as HTMLCollectionOf<HTMLElement>;
  return [...all].filter(node => node.dataset.request === id);
}

/** It looks only while a request waits. No observer tells of all that can hide a node. */
export class Sight {
  readonly looked = new Signal<this, void>(this);
  private wholeSince = new Map<string, number>();
  private timer: number | undefined;

  constructor(readonly pending: PendingRequests) {
    pending.changed.connect(() => {
      window.clearInterval(this.timer);
      if (this.requests.length) {
        this.timer = window.setInterval(() => this.look(), LOOK_EVERY_MS);
      }
    });
  }

  get requests(): readonly IRequest[] {
    return this.pending.snapshot.value ?? [];
  }

  share(request: IRequest): number {
    return Math.max(0, ...nodesOf(request).map(shareInSight));
  }

  isWhole(request: IRequest): boolean {
    return this.share(request) >= WHOLE;
  }

  /** Whether all of it is on screen, and has been for long enough to be noticed. */
  isReadable(request: IRequest): boolean {
    const since = this.wholeSince.get(request.id) ?? Infinity;
    return this.isWhole(request) && performance.now() - since >= READING_MS;
  }

  private look(): void {
    const whole = this.requests.filter(request => this.isWhole(request));
    this.wholeSince = new Map(
      whole.map(({ id }) => [id, this.wholeSince.get(id) ?? performance.now()])
    );
    this.looked.emit();
  }
}

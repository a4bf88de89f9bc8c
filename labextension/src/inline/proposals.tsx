/** The waiting requests of one notebook, each shown where it would take effect. */

import { type Cell, CodeCell } from '@jupyterlab/cells';
import type { NotebookPanel } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';
import React from 'react';

import type { IRequest } from '../card/protocol';
import { hidesCharacters } from '../card/state/listing';
import type { KeysOf } from './ids';
import type { Follower } from './page/follow';
import { nodesOf, type Sight } from './page/sight';
import type { Put } from './page/slots';
import { type IPlace, placeOfRequest, type Positions } from './rules/place';
import { Involved, Pointer, Proposal } from './views/Proposal';

/** A card draws a request a frame or so after we hear of it. */
const CARD_DELAY_MS = 500;
const LIVE_CARD = '.jp-Agent-card:is([data-status="working"], [data-status="waiting"])';
/** An input that is longer than this may be out of sight while the buttons under it are not. */
const GLANCE = { lines: 3, characters: 120 };

interface IShown {
  request: IRequest;
  since: number;
  /** The cell that it is about, between its two neighbours. */
  around: (Cell | undefined)[];
  place: IPlace;
  /** The cell beside it whose card shows it. */
  card?: Cell;
}

function cardBeside({ request, since, around, place }: IShown): Cell | undefined {
  const [above, own, below] = around;
  const beside = { above: [own], below: [own, below] }[place.edge as string] ?? [above, below];
  const early = performance.now() - since < CARD_DELAY_MS;
  return beside.find(
    cell =>
      cell instanceof CodeCell &&
      !cell.isDisposed &&
      !cell.isHidden &&
      !cell.outputHidden &&
      (nodesOf(request, cell.outputArea.node).length ||
        (early && cell.outputArea.node.querySelector(LIVE_CARD)))
  );
}

function runsOnlyWhatShows({ code, before }: IRequest, { edge }: IPlace, cell: Cell): boolean {
  const short = code.length <= GLANCE.characters && code.split('\n').length <= GLANCE.lines;
  const shows = edge === 'input' && !cell.inputHidden && cell.model.sharedModel.source === code;
  return before === null && short && shows && !hidesCharacters(code);
}

export class Proposals {
  readonly changed = new Signal<this, void>(this);
  private shown = new Map<string, IShown>();

  constructor(
    private readonly panel: NotebookPanel,
    private readonly sight: Sight,
    private readonly keysOf: KeysOf,
    private readonly follower: Follower
  ) {
    sight.looked.connect(() => {
      if ([...this.shown.values()].some(shown => shown.card !== cardBeside(shown))) {
        this.changed.emit();
      }
    }, this);
  }

  /** The cell that shows the request: in place, or else in its card. */
  holder(request: IRequest): Cell | undefined {
    const shown = this.shown.get(request.id);
    const { widgets } = this.panel.content;
    return shown?.card ?? shown?.around[1] ?? widgets.find(cell => nodesOf(request, cell.node)[0]);
  }

  draw(put: Put, positions: () => Positions): void {
    const { context, content } = this.panel;
    const earlier = this.shown;
    this.shown = new Map();
    for (const request of this.sight.requests) {
      const place = request.notebook === context.localPath && placeOfRequest(request, positions());
      if (!place) {
        continue;
      }
      const at = positions().get(place.cell)!;
      const around = [at - 1, at, at + 1].map(index => content.widgets[index]);
      const last = earlier.get(request.id);
      const shown: IShown = { request, place, around, since: last?.since ?? performance.now() };
      shown.card = cardBeside(shown);
      this.shown.set(request.id, shown);
      this.drawOne(put, shown, around[1]);
      if (!last || last.card !== shown.card) {
        const holder = shown.card ?? around[1];
        this.follower.aim(holder, () => nodesOf(request, holder.node)[0]);
      }
    }
  }

  dispose(): void {
    Signal.clearData(this);
  }

  private drawOne(put: Put, { request, place, card }: IShown, cell: Cell): void {
    const codeAbove = runsOnlyWhatShows(request, place, cell);
    const props = { request, codeAbove, pending: this.sight.pending, keysOf: this.keysOf };
    const view = card ? <Pointer request={request} /> : <Proposal {...props} />;
    put(`request ${request.id}`, place, view);
    for (const id of request.cells) {
      put(`involved ${id}`, { cell: id, edge: 'margin' }, <Involved />);
    }
  }
}

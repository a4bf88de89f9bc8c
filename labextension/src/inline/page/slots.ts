/**
 * Views inside a notebook's cells. They go in parts of a cell that Lab attaches and measures itself,
 * so they work in every windowing mode, and none touches the model.
 */

import type { Cell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';
import type { ReactElement } from 'react';
import { flushSync } from 'react-dom';

import { CardRoot } from '../../card/mounts/root';
import type { ICardServices } from '../../card/views/services';
import { ScrollAnchor } from '../../sync/scroll';
import type { Edge, IPlace } from '../rules/place';

const PARTS: Record<Edge, string> = {
  above: 'jp-Cell-header',
  input: 'jp-Cell-inputWrapper',
  margin: 'jp-Cell-inputWrapper',
  below: 'jp-Cell-footer'
};

export interface ISlot {
  cell: Cell;
  edge: Edge;
  /** It is drawn again only if its type or a prop differs, so give it no fresh closures. */
  view: ReactElement<Record<string, unknown>>;
}

/** Ask for a view at a place. The key says which view it is, from one drawing to the next. */
export type Put = (key: string, place: IPlace, view: ISlot['view']) => void;

interface IShown extends ISlot {
  root?: CardRoot;
}

function sameView({ view: a }: ISlot, { view: b }: ISlot): boolean {
  return a.type === b.type && Object.keys(b.props).every(name => a.props[name] === b.props[name]);
}

export class Slots {
  readonly anchor: ScrollAnchor;
  private readonly shown = new Map<string, IShown>();

  constructor(
    private readonly notebook: Notebook,
    private readonly services: ICardServices
  ) {
    this.anchor = ScrollAnchor.of(notebook);
  }

  node(key: string): HTMLElement | undefined {
    return this.shown.get(key)?.root?.node;
  }

  /** Show these, and no others. */
  update(wanted: ReadonlyMap<string, ISlot>): void {
    for (const [key, slot] of this.shown) {
      const next = wanted.get(key);
      if (next?.cell !== slot.cell || next.edge !== slot.edge) {
        this.shown.delete(key);
        this.change(slot, root => root.dispose());
      }
    }
    for (const [key, next] of wanted) {
      const slot = this.shown.get(key);
      if (!slot) {
        this.shown.set(key, next);
        this.mount(key, next);
      } else if (!sameView(slot, next)) {
        slot.view = next.view;
        this.draw(slot);
      }
    }
  }

  dispose(): void {
    this.shown.forEach(slot => slot.root?.dispose());
    this.shown.clear();
  }

  private mount(key: string, slot: IShown): void {
    const { cell, edge } = slot;
    if (cell.isPlaceholder()) {
      void cell.ready.then(() => this.shown.get(key) === slot && this.mount(key, slot));
      return;
    }
    const part = [...cell.children()].find(child => child.hasClass(PARTS[edge]));
    slot.root = new CardRoot(this.services);
    const { node } = slot.root;
    node.classList.add('jp-Agent-slot');
    node.dataset.edge = edge;
    // Lab would open a text cell for editing.
    node.addEventListener('dblclick', event => event.stopPropagation());
    this.change(slot, root => {
      part?.node.append(node);
      flushSync(() => root.render(slot.view));
    });
  }

  private draw(slot: IShown): void {
    this.change(slot, root => flushSync(() => root.render(slot.view)));
  }

  /** Neither what the user is looking at nor the focus is lost to the change. */
  private change({ cell, edge, root }: IShown, step: (root: CardRoot) => void): void {
    if (!root) {
      return;
    }
    const focused = root.node.contains(document.activeElement);
    if (edge !== 'margin') {
      this.anchor.hold();
    }
    // The anchor holds the top of a cell, which is no help if only the cell's outputs are in sight.
    const bottom = edge === 'input' ? this.bottomIfOnlyOutputsShow(cell) : null;
    step(root);
    if (bottom !== null) {
      const moved = cell.node.getBoundingClientRect().bottom - bottom;
      this.notebook.outerNode.scrollTop += moved;
    }
    if (focused && document.activeElement === document.body) {
      this.notebook.activeCell?.node.focus({ preventScroll: true });
    }
  }

  private bottomIfOnlyOutputsShow(cell: Cell): number | null {
    const input = cell.node.querySelector(`.${PARTS.input}`)?.getBoundingClientRect();
    const { bottom } = cell.node.getBoundingClientRect();
    const { top } = this.notebook.outerNode.getBoundingClientRect();
    return input?.height && input.bottom <= top && bottom > top ? bottom : null;
  }
}

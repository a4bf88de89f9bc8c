/** Holds a view's page still while cells above it change size. */

import type { Cell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';

/** Lab draws and measures a new cell or output over several frames. */
const FRAMES = 30;

/** Lab moves cells in frame callbacks and resize observers. The newest observer is called last. */
function beforePaint(callback: () => void): void {
  const observer = new ResizeObserver(() => {
    observer.disconnect();
    callback();
  });
  requestAnimationFrame(() => observer.observe(document.body));
}

/** The browser does this by itself, but not where Lab draws only the cells that are in sight. */
export class ScrollAnchor {
  private static readonly anchors = new WeakMap<Notebook, ScrollAnchor>();
  private framesLeft = 0;
  private last: { cell: Cell; top: number; scrolled: number } | undefined;

  private constructor(private readonly view: Notebook) {}

  /** A view has only one: a second would hold a position that the first has yet to correct. */
  static of(view: Notebook): ScrollAnchor {
    const { anchors } = ScrollAnchor;
    return anchors.get(view) ?? anchors.set(view, new ScrollAnchor(view)).get(view)!;
  }

  /** Call this just before a change. */
  hold(): void {
    if (!this.framesLeft) {
      this.note();
      beforePaint(() => this.correct());
    }
    this.framesLeft = FRAMES;
  }

  private note(): void {
    const { activeCell, mode, outerNode, widgets } = this.view;
    const edges = outerNode.getBoundingClientRect();
    const inSight = (cell: Cell | null | undefined): cell is Cell => {
      const box = cell?.inViewport ? cell.node.getBoundingClientRect() : undefined;
      return !!box?.height && box.bottom > edges.top && box.top < edges.bottom;
    };
    const typing = mode === 'edit' && activeCell?.model.sharedModel.source ? activeCell : null;
    const scrolled = outerNode.scrollTop;
    const cell = scrolled
      ? ([typing, this.last?.cell].find(inSight) ?? widgets.find(inSight))
      : null;
    this.last = cell ? { cell, top: cell.node.getBoundingClientRect().top, scrolled } : undefined;
  }

  private correct(): void {
    if (this.view.isDisposed) {
      return;
    }
    const { last, view } = this;
    const box = last?.cell.node.getBoundingClientRect();
    if (last && box?.height) {
      const moved = box.top - last.top;
      // A move that scrolling alone explains is the user's, and stands.
      if (Math.abs(moved) >= 1 && Math.abs(moved + view.outerNode.scrollTop - last.scrolled) >= 1) {
        view.outerNode.scrollTop += moved;
      }
    }
    // At the top there is nothing to hold, and even an idle frame is dear in a long notebook.
    if (--this.framesLeft && view.outerNode.scrollTop) {
      this.note();
      beforePaint(() => this.correct());
    } else {
      [this.framesLeft, this.last] = [0, undefined];
    }
  }
}

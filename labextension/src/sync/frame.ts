/** Keeps the frame that first shows a new cell short. It changes when Lab draws, and never what. */

import type { Cell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';
import type { Signal } from '@lumino/signaling';

/** A hidden page has no frames, and nobody who waits for one. */
function afterPaint(callback: () => void): void {
  if (document.hidden) {
    callback();
  } else {
    requestAnimationFrame(() => setTimeout(callback));
  }
}

/** Hold back the news that the active cell has only shifted. The result ends that. */
function holdShifts(view: Notebook): () => void {
  const signal = view.activeCellChanged as Signal<Notebook, Cell | null>;
  const emit = signal.emit.bind(signal);
  let [announced, held] = [view.activeCell, false];
  signal.emit = cell => {
    held = cell === announced;
    if (!held) {
      emit((announced = cell));
    }
  };
  return () => {
    Reflect.deleteProperty(signal, 'emit');
    if (held) {
      afterPaint(() => view.isDisposed || signal.emit(view.activeCell));
    }
  };
}

/**
 * When the active cell's index shifts, Lab announces it as a new active cell, and so builds its
 * toolbar again and measures it. That can wait for the paint. A cell that is truly new cannot.
 */
export function withShiftsAfterPaint(views: Iterable<Notebook>, change: () => void): void {
  const releases = [...views].map(holdShifts);
  try {
    change();
  } finally {
    releases.forEach(release => release());
  }
}

/**
 * The browser takes a new cell to be out of sight, lays out the page, finds that it is not, and
 * starts again. This lends it the styles by which Lab marks the cell above as in sight. Lab's
 * observer sets its own after the next frame.
 */
export function presumeInSight({ widgets }: Notebook, index: number): void {
  const above = widgets[index - 1]?.node.style;
  if (above?.contentVisibility === 'visible' && widgets[index]) {
    const { contentVisibility, contain } = above;
    Object.assign(widgets[index].node.style, { contentVisibility, contain });
  }
}

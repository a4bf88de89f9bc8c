/** Scrolling that the user has asked for. */

import type { Cell } from '@jupyterlab/cells';
import { type Notebook, NotebookActions } from '@jupyterlab/notebook';

/** Lab draws and measures the cells around a new position over several frames. */
const STEADY_FRAMES = 6;
const MOST_FRAMES = 120;

/**
 * Bring a part of a cell into sight, once `find` gives it. It resolves to that part, or to nothing
 * if it never appears or is no longer `wanted`.
 */
export async function bringIntoSight(
  notebook: Notebook,
  cell: Cell,
  find: () => HTMLElement | undefined,
  wanted: () => boolean = () => true
): Promise<HTMLElement | undefined> {
  if (cell.isHidden) {
    NotebookActions.expandParent(cell, notebook);
  }
  // A new cell may well be in sight, once Lab has attached it.
  for (let frame = 0; frame < STEADY_FRAMES && !cell.inViewport; frame++) {
    await new Promise(requestAnimationFrame);
  }
  if (!cell.inViewport && !cell.isDisposed && wanted()) {
    // It rejects if another scroll takes its place.
    await notebook.scrollToItem(notebook.widgets.indexOf(cell), 'center').catch(() => undefined);
  }
  let [part, top, steady] = [find(), NaN, 0];
  for (let frame = 0; frame < MOST_FRAMES && steady < STEADY_FRAMES; frame++) {
    if (cell.isDisposed || !wanted()) {
      return undefined;
    }
    part = find();
    part?.scrollIntoView({ block: 'nearest' });
    const now = part?.getBoundingClientRect().top ?? NaN;
    [top, steady] = [now, now === top ? steady + 1 : 0];
    await new Promise(requestAnimationFrame);
  }
  return part;
}

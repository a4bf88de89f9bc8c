/** Where the user is in one view of a notebook, so that cells can come and go around them. */

import { MarkdownCell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';

/** Lab attaches a cell, and swaps rendered Markdown for its editor, a frame after it is asked. */
function nextFrame(): Promise<number> {
  return new Promise(resolve => requestAnimationFrame(resolve));
}

function keepActiveCell(view: Notebook): () => void {
  const { activeCell, activeCellIndex, mode } = view;
  const id = activeCell?.model.id;
  const selections = activeCell?.editor?.getSelections();
  const focused = view.node.contains(document.activeElement);
  return () => {
    if (!activeCell?.isDisposed) {
      return;
    }
    const index = view.widgets.findIndex(cell => cell.model.id === id);
    view.activeCellIndex = index < 0 ? activeCellIndex : index;
    const cell = view.activeCell;
    void cell?.ready.then(nextFrame).then(async () => {
      if (view.activeCell !== cell || !focused) {
        return;
      }
      // Keys meant for a cell that is gone must not be typed into another.
      if (index >= 0 && mode === 'edit' && selections) {
        view.mode = mode;
        await nextFrame();
        cell.editor?.focus();
        cell.editor?.setSelections(selections);
      } else {
        cell.node.focus({ preventScroll: true });
      }
    });
  };
}

/** Call this before cells are added or removed, and its result afterwards. */
export function keepViewpoint(view: Notebook, leaving: ReadonlySet<string>): () => void {
  const restoreActiveCell = keepActiveCell(view);
  const unrendered = new Set(
    view.widgets
      .filter(cell => cell instanceof MarkdownCell && !cell.rendered && leaving.has(cell.model.id))
      .map(cell => cell.model.id)
  );
  // In edit mode, Lab would open each Markdown cell that became active on the way.
  if (view.activeCell && leaving.has(view.activeCell.model.id)) {
    view.mode = 'command';
  }
  return () => {
    restoreActiveCell();
    for (const cell of unrendered.size ? view.widgets : []) {
      if (cell instanceof MarkdownCell && unrendered.has(cell.model.id)) {
        cell.rendered = false;
      }
    }
  };
}

/** What the user is looking at: the active notebook, its active cell and the selection. */

import { type Cell, type ICellModel, MarkdownCell } from '@jupyterlab/cells';
import type { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';

import type { Attachment } from '../card/protocol';
import { firstLine, type ICellSummary } from './state/completion';
import { Store } from './state/store';

export interface ISurroundings {
  panel: NotebookPanel | null;
  notebook: string | null;
  /** The active cell's id, unless it is empty. */
  cell: string | null;
  /** With the source, what the cell's chip shows. */
  position: number;
  source: string;
  selection: string;
}

const NOWHERE = { panel: null, notebook: null, cell: null, position: 0, source: '', selection: '' };

/** In the editor, or else in the cell's outputs or rendered text. */
function selectedIn(cell: Cell): string {
  const { editor } = cell;
  const shown = document.getSelection();
  const anchor = shown?.anchorNode ?? null;
  if (shown && cell.node.contains(anchor) && !editor?.host.contains(anchor)) {
    return shown.toString();
  }
  if (!editor || (cell instanceof MarkdownCell && cell.rendered)) {
    return '';
  }
  const { start, end } = editor.getSelection();
  const [from, to] = [editor.getOffsetAt(start), editor.getOffsetAt(end)];
  return cell.model.sharedModel.getSource().substring(from, to);
}

function summarise({ id, sharedModel }: ICellModel, index: number): ICellSummary {
  return { id, position: index + 1, source: sharedModel.getSource() };
}

export class Surroundings extends Store<ISurroundings> {
  private frame = 0;

  constructor(private readonly tracker: INotebookTracker) {
    super(NOWHERE);
    tracker.currentChanged.connect(this.look, this);
    tracker.activeCellChanged.connect(this.look, this);
    document.addEventListener('selectionchange', () => {
      // The editor hears of it after us.
      cancelAnimationFrame(this.frame);
      this.frame = requestAnimationFrame(() => this.look());
    });
    this.look();
  }

  /** Save a notebook, if it is open and has changes that can be saved. */
  async save(notebook: string | null): Promise<void> {
    const context = this.tracker.find(open => open.context.localPath === notebook)?.context;
    if (context?.model.dirty && context.contentsModel?.writable) {
      await context.save();
    }
  }

  /** The cells of a notebook, if it is open. */
  cellsOf(notebook: string | null): ICellSummary[] {
    return this.modelsOf(notebook).map(summarise);
  }

  /** With its cell's place and first line as they are now, which a sent message keeps. */
  labelled(attachment: Attachment, notebook: string | null): Attachment {
    if (attachment.kind !== 'cell') {
      return attachment;
    }
    const cells = this.modelsOf(notebook);
    const index = cells.findIndex(({ id }) => id === attachment.id);
    const preview = firstLine(cells[index]?.sharedModel.getSource() ?? '');
    return index < 0 ? attachment : { ...attachment, label: `Cell ${index + 1}`, preview };
  }

  private modelsOf(notebook: string | null): ICellModel[] {
    return [
      ...(this.tracker.find(open => open.context.localPath === notebook)?.model?.cells ?? [])
    ];
  }

  private look(): void {
    const current = this.tracker.currentWidget;
    const panel = current?.isDisposed ? null : current;
    if (panel !== this.value.panel) {
      this.value.panel?.context.pathChanged.disconnect(this.look, this);
      this.value.panel?.content.modelContentChanged.disconnect(this.look, this);
      panel?.context.pathChanged.connect(this.look, this);
      panel?.content.modelContentChanged.connect(this.look, this);
    }
    const active = panel?.content.activeCell;
    const place = { panel, notebook: panel?.context.localPath ?? null };
    const source = active && !active.isDisposed ? active.model.sharedModel.getSource() : '';
    if (!panel || !active || !source.trim()) {
      this.set({ ...NOWHERE, ...place });
      return;
    }
    // A selection is kept while the user is away from the notebook, as when writing about it.
    const away = !panel.content.node.contains(document.activeElement);
    const kept = away && active.model.id === this.value.cell;
    this.set({
      ...place,
      cell: active.model.id,
      position: panel.content.activeCellIndex + 1,
      source,
      selection: kept ? this.value.selection : selectedIn(active)
    });
  }
}

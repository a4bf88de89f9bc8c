import type { INotebookModel } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';

/** The empty cell that Lab puts in a notebook, a frame after its last cell has gone. */
export class Filler {
  private emptied = false;
  private cell: string | undefined;

  constructor(private readonly model: INotebookModel) {
    model.cells.changed.connect((cells, { type }) => {
      if (this.emptied && type === 'add') {
        this.cell = cells.get(0).id;
      }
      this.emptied = false;
      // Cells that come in the same task, as in a merge, were never missed.
      queueMicrotask(() => (this.emptied = !cells.length));
    }, this);
  }

  /** `order` without it, unless it is still needed or the user has written in it. */
  dropFrom(order: readonly string[]): readonly string[] {
    const cell = this.model.sharedModel.cells.find(one => one.getId() === this.cell);
    return cell?.source === '' && order.length > 1 ? order.filter(id => id !== this.cell) : order;
  }

  dispose(): void {
    Signal.clearData(this);
  }
}

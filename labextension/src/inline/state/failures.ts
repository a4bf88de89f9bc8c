import { type ICellModel, type ICodeCellModel, isCodeCellModel } from '@jupyterlab/cells';
import type { IError } from '@jupyterlab/nbformat';
import type { INotebookModel } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';

/** Someone who stops a cell has nothing to fix. */
function hasFailed({ outputs }: ICodeCellModel): boolean {
  return Array.from({ length: outputs.length }, (_, index) => outputs.get(index)).some(
    output => output.type === 'error' && (output.toJSON() as IError).ename !== 'KeyboardInterrupt'
  );
}

/** The cells that show an error. Each is looked at again only when its own outputs change. */
export class Failures {
  readonly changed = new Signal<this, void>(this);
  readonly cells = new Set<ICellModel>();

  constructor(model: INotebookModel) {
    [...model.cells].forEach(this.watch, this);
    model.cells.changed.connect((_, { newValues }) => {
      // A cell that is removed is disposed of, and is not among the signal's old values.
      this.cells.forEach(cell => cell.isDisposed && this.cells.delete(cell));
      newValues.forEach(this.watch, this);
    }, this);
  }

  dispose(): void {
    Signal.clearData(this);
  }

  private watch(cell: ICellModel): void {
    if (!isCodeCellModel(cell)) {
      return;
    }
    const look = (): void => {
      if (
        hasFailed(cell) ? !this.cells.has(cell) && this.cells.add(cell) : this.cells.delete(cell)
      ) {
        this.changed.emit();
      }
    };
    cell.outputs.changed.connect(look, this);
    look();
  }
}

/** Bringing a cell's outputs up to date, and drawing again as few of them as Lab allows. */

import type { YCodeCell } from '@jupyter/ydoc';
import type { ICodeCellModel } from '@jupyterlab/cells';
import type { IOutput, IStream } from '@jupyterlab/nbformat';

import { same } from './notebook';

function streamName(output: IOutput | undefined): string | undefined {
  return output?.output_type === 'stream' ? (output as IStream).name : undefined;
}

function textOf(stream: IOutput): string {
  return [(stream as IStream).text].flat().join('');
}

/** Lab joins neighbouring streams and acts on \r and \b, so those are not shown as they are kept. */
function shownAsKept(outputs: IOutput[]): boolean {
  return outputs.every((output, index) => {
    const name = streamName(output);
    return !name || (name !== streamName(outputs[index - 1]) && !/[\r\b]/.test(textOf(output)));
  });
}

/** Lab can replace any output but a stream, and can edit the text of the last output only. */
function editable(before: IOutput[], after: IOutput[]): boolean {
  return before.every(
    (output, index) =>
      index < after.length &&
      streamName(output) === streamName(after[index]) &&
      // It does not draw the prompt again.
      output.execution_count === after[index].execution_count &&
      (!streamName(output) || index === before.length - 1 || same(output, after[index]))
  );
}

function editStream(cell: YCodeCell, index: number, before: string, after: string): void {
  // A progress bar rewrites its line, and a flood its tail.
  const lengths = [before.length, before.lastIndexOf('\n') + 1, 0];
  const kept = lengths.find(length => after.startsWith(before.slice(0, length)))!;
  if (kept < before.length) {
    cell.removeStreamOutput(index, kept);
  }
  cell.appendStreamOutput(index, after.slice(kept));
}

/** Call it outside any transaction: Lab copies outputs between its two models as each one ends. */
export function writeOutputs(cell: ICodeCellModel, outputs: IOutput[], trusted: boolean): void {
  const shared = cell.sharedModel as YCodeCell;
  let before = shared.getOutputs();
  const inPlace =
    cell.trusted === trusted &&
    cell.outputs.length === before.length &&
    shownAsKept(before) &&
    shownAsKept(outputs) &&
    editable(before, outputs);
  if (!inPlace) {
    // In this order, neither the old outputs nor the new are ever drawn with the other's trust.
    cell.outputs.clear();
    cell.trusted = trusted;
    before = [];
  }
  outputs.forEach((output, index) => {
    if (index >= before.length) {
      cell.outputs.add(output);
    } else if (same(before[index], output)) {
      return;
    } else if (streamName(output)) {
      editStream(shared, index, textOf(before[index]), textOf(output));
    } else {
      cell.outputs.set(index, output);
    }
  });
}

import type { INotebookTracker } from '@jupyterlab/notebook';

import type { ICardServices } from '../views/services';

export function cellFinder(tracker: INotebookTracker): ICardServices['findCells'] {
  return (path, ids) => {
    const panel = tracker.find(({ context }) => context.isReady && context.localPath === path);
    const cells = new Map(panel?.context.model.sharedModel.cells.map(cell => [cell.getId(), cell]));
    return ids.map(id => cells.get(id));
  };
}

/** Lab's model of a notebook, read and written in the server's terms. */

import type { ISharedAttachmentsCell, ISharedCell, YCodeCell, YNotebook } from '@jupyter/ydoc';
import { type CodeCellModel, type ICellModel, isCodeCellModel } from '@jupyterlab/cells';
import { type ICell, type INotebookContent, MINOR_VERSION } from '@jupyterlab/nbformat';
import type { INotebookModel, Notebook } from '@jupyterlab/notebook';
import { type PartialJSONValue, UUID } from '@lumino/coreutils';

import type { ITab } from './baseline';
import { carry, mergeFields } from './cell';
import { keepEditorStyles, withCursorsAtRest } from './editors';
import { presumeInSight, withShiftsAfterPaint } from './frame';
import type { IMerged } from './merge';
import { type Cell, defined, type Fields, type ISnapshot, same, snapshot } from './notebook';
import { runs, unmovedAround } from './order';
import { writeOutputs } from './outputs';
import type { ScrollAnchor } from './scroll';
import { textEdits } from './text';
import { keepViewpoint } from './viewpoint';

const FIRST_MINOR_WITH_IDS = 5;

/** One thing as the server has it and as Lab does. The difference is not the user's change. */
interface ISpellings<T> {
  server: T;
  lab: T;
}

function serialise(cell: ICellModel): Cell {
  return defined(cell.sharedModel.toJSON() as Fields) as Cell;
}

/** Lab has no way to change an id, short of making the cell anew and losing its undo history. */
function setId(cell: ISharedCell, id: string): void {
  (cell as YCodeCell).ymodel.set('id', id);
}

/** Lab's editor counts CRLF as one character and its model as two, so an edit would miss. */
function editable(before: Cell, after: Cell): boolean {
  const safe = before.source === after.source || !(before.source + after.source).includes('\r');
  return safe && before.cell_type === after.cell_type;
}

function writeMetadata(owner: ICellModel | INotebookModel, before: Fields, after: Fields): void {
  for (const key of Object.keys({ ...before, ...after })) {
    if (!same(before[key], after[key])) {
      owner.setMetadata(key, after[key]);
    }
  }
}

export class Tab implements ITab {
  readonly views = new Map<Notebook, ScrollAnchor>();
  /** True while the model changes because of us, and not the user. */
  writing = false;

  private readonly spellings = new Map<string, ISpellings<Cell>>();
  private metadataSpellings: ISpellings<Fields> = { server: {}, lab: {} };
  /** The cell that Lab puts in an empty notebook. It is not in it until the user writes there. */
  private filler: string | undefined;
  private marked = new Set<string>();

  constructor(private readonly model: INotebookModel) {}

  set dirty(dirty: boolean) {
    this.model.dirty = dirty;
  }

  /** Lab keeps its cells' ids at any version, and leaves them out of what it saves below 4.5. */
  set minor(minor: number) {
    const shared = this.model.sharedModel as YNotebook;
    const saved = Math.max(minor, MINOR_VERSION);
    if (shared.nbformat_minor !== saved) {
      this.write(() => (shared.nbformat_minor = saved));
    }
  }

  load(notebook: ISnapshot, content: INotebookContent): void {
    this.write(() => {
      this.model.fromJSON({ ...content, nbformat_minor: FIRST_MINOR_WITH_IDS });
      this.forgetSpellings();
      this.marked.clear();
      for (const [id, cell] of this.models()) {
        if (notebook.cells.has(id)) {
          this.remember(notebook.cells.get(id)!, cell);
        } else {
          this.filler = id;
        }
      }
      this.metadataSpellings = { server: notebook.metadata, lab: this.model.metadata };
    });
    this.minor = content.nbformat_minor;
    this.dirty = false;
  }

  /** The server now has the notebook as Lab spells it. */
  forgetSpellings(): void {
    this.spellings.clear();
    this.metadataSpellings = { server: {}, lab: {} };
    this.filler = undefined;
  }

  /** What stock Lab would save, with ids. */
  whole(): { notebook: ISnapshot; content: INotebookContent } {
    const ids = [...this.models().keys()];
    const content = this.model.toJSON() as INotebookContent;
    content.cells = content.cells.map((cell, index) => defined({ ...cell, id: ids[index] }));
    return { notebook: snapshot(content.cells as Cell[], content.metadata), content };
  }

  read(): ReturnType<ITab['read']> {
    const models = this.models();
    if (this.filler && models.get(this.filler)?.sharedModel.source !== '') {
      this.filler = undefined;
    }
    const { server, lab } = this.metadataSpellings;
    return {
      order: [...models.keys()].filter(id => id !== this.filler),
      cells: { get: id => (models.has(id) ? this.asServer(models.get(id)!) : undefined) },
      metadata: mergeFields(lab, this.model.metadata, server),
      executing: id => models.has(id) && this.executing(models.get(id)!)
    };
  }

  apply({ order, cells, metadata }: IMerged): void {
    this.write(() => {
      const models = this.models();
      const wanted = this.filler ? [...order, this.filler] : order;
      const reordered = !same(wanted, [...models.keys()]);
      if (cells.size || reordered) {
        this.views.forEach(anchor => anchor.hold());
      }
      const remade = new Set<string>();
      for (const [id, cell] of cells) {
        const model = models.get(id);
        if (model && editable(this.asServer(model), cell)) {
          this.update(model, cell);
        } else {
          remade.add(id);
        }
      }
      if (remade.size || reordered) {
        keepEditorStyles();
        const arrange = (): void => this.arrange(models, wanted, remade, cells);
        withCursorsAtRest(this.views.keys(), () =>
          withShiftsAfterPaint(this.views.keys(), arrange)
        );
      }
      this.updateMetadata(metadata);
    });
  }

  /** Show [*] on the cells that an agent is running. */
  showRunning(running: readonly string[]): void {
    if (!running.length && !this.marked.size) {
      return;
    }
    const [models, before] = [this.models(), this.marked];
    const marked = new Set<string>();
    this.write(() => {
      for (const id of new Set([...before, ...running])) {
        const cell = models.get(id);
        if (cell && isCodeCellModel(cell) && !this.executing(cell)) {
          cell.executionState = running.includes(id) ? 'running' : 'idle';
          marked.add(id);
        }
      }
    });
    this.marked = new Set(running.filter(id => marked.has(id)));
  }

  /** The user has run this cell, so its [*] is now Lab's to clear. */
  release(id: string): void {
    this.marked.delete(id);
  }

  rename(names: ReadonlyMap<string, string>): void {
    this.write(() => {
      for (const [id, model] of this.models()) {
        const name = names.get(id);
        if (name) {
          const cell = this.asServer(model);
          setId(model.sharedModel, name);
          this.remember({ ...cell, id: name }, model);
        }
      }
    });
  }

  /** In order. Pasting a cut cell twice, or undoing the cut, can repeat an id: that is mended. */
  private models(): Map<string, ICellModel> {
    const models = new Map<string, ICellModel>();
    for (const cell of this.model.cells) {
      if (models.has(cell.id)) {
        this.write(() => setId(cell.sharedModel, UUID.uuid4()));
      }
      models.set(cell.id, cell);
    }
    return models;
  }

  private executing(cell: ICellModel): boolean {
    return isCodeCellModel(cell) && cell.executionState === 'running' && !this.marked.has(cell.id);
  }

  private asServer(model: ICellModel): Cell {
    const spellings = this.spellings.get(model.id);
    return spellings ? carry(spellings.server, spellings.lab, serialise(model)) : serialise(model);
  }

  private remember(server: Cell, model: ICellModel): void {
    const lab = serialise(model);
    if (same(server, lab)) {
      this.spellings.delete(server.id);
    } else {
      this.spellings.set(server.id, { server, lab });
    }
  }

  private write(change: () => void): void {
    const [dirty, writing] = [this.model.dirty, this.writing];
    this.writing = true;
    try {
      change();
    } finally {
      this.model.dirty = dirty;
      this.writing = writing;
    }
  }

  /** One step a transaction: Lab's widgets lose count if cells both come and go in one. */
  private withoutUndo(step: () => void): void {
    this.model.sharedModel.transact(step, false);
  }

  private update(model: ICellModel, cell: Cell): void {
    const [before, shared] = [this.asServer(model), model.sharedModel];
    if (before.source !== cell.source) {
      const edits = textEdits(shared.source, cell.source);
      this.withoutUndo(() => edits.forEach(e => shared.updateSource(e.start, e.end, e.text)));
    }
    if (isCodeCellModel(model)) {
      const trusted = !!cell.metadata.trusted;
      if (!same(before.outputs, cell.outputs) || trusted !== !!before.metadata.trusted) {
        writeOutputs(model, cell.outputs ?? [], trusted);
      }
      // A short run may never show as running, which is when Lab drops its "edited since" mark.
      if (cell.execution_count !== before.execution_count && !this.marked.has(cell.id)) {
        (model as CodeCellModel).isDirty = false;
      }
      model.executionCount = cell.execution_count ?? null;
    } else if (!same(before.attachments, cell.attachments)) {
      (shared as ISharedAttachmentsCell).setAttachments(cell.attachments);
    }
    writeMetadata(model, before.metadata, cell.metadata);
    this.remember(cell, model);
  }

  private updateMetadata(metadata: Fields): void {
    const { server, lab } = this.metadataSpellings;
    const before = mergeFields(lab, this.model.metadata, server);
    if (!same(before, metadata)) {
      this.withoutUndo(() => writeMetadata(this.model, before, metadata));
      this.metadataSpellings = { server: metadata, lab: this.model.metadata };
    }
  }

  /** Lab moves a cell by making it anew, so the cells in use stay and the others go round them. */
  private arrange(
    models: ReadonlyMap<string, ICellModel>,
    order: readonly string[],
    remade: Set<string>,
    changed: IMerged['cells']
  ): void {
    const shared = this.model.sharedModel;
    const get = (id: string): Cell => changed.get(id) ?? this.asServer(models.get(id)!);
    const before = [...models.keys()];
    const pinned = [
      ...[...this.views.keys()].flatMap(view => view.activeCell?.model.id ?? []),
      ...before.filter(id => this.executing(models.get(id)!))
    ];
    const movable = before.filter(id => !remade.has(id));
    const staying = unmovedAround(movable, order, pinned);
    const arriving = new Map(order.filter(id => !staying.has(id)).map(id => [id, get(id)]));
    const leaving = new Set(before.filter(id => !staying.has(id)));
    const restores = [...this.views.keys()].map(view => keepViewpoint(view, leaving));
    for (const [start, ids] of runs(before, id => leaving.has(id)).reverse()) {
      this.withoutUndo(() => shared.deleteCellRange(start, start + ids.length));
    }
    for (const [start, ids] of runs(order, id => arriving.has(id))) {
      const cells = ids.map(id => arriving.get(id)!);
      this.withoutUndo(() => shared.insertCells(start, cells as PartialJSONValue as ICell[]));
      cells.forEach((cell, offset) => this.remember(cell, this.model.cells.get(start + offset)));
      this.views.forEach((_, view) => presumeInSight(view, start));
    }
    restores.forEach(restore => restore());
  }
}

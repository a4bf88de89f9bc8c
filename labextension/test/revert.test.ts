import assert from 'node:assert/strict';
import { test } from 'node:test';

import fc from 'fast-check';

import type { ICellChange, IWholeChange } from '../src/inline/rules/change';
import { placeChanges } from '../src/inline/rules/place';
import { inverse, revert } from '../src/inline/rules/revert';
import { cellsOf, type ISnapshot, snapshot } from '../src/sync/notebook';
import { code, edits, markdown, notebook, performAll, ran, words } from './notebooks';

const START = notebook(
  ...[...'abcdefghijklmnopqrstuvwx'].map((id, at) =>
    at % 5 ? ran(code(id, `${id}1\n${id}2\n${id}3`), at, `${id} said`) : markdown(id, `${id}1`)
  )
);

type Step = { kind: 'add' | 'edit' | 'edit and run' | 'move' | 'delete'; at: number; to: number };

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom<Step['kind']>('add', 'edit', 'edit and run', 'move', 'delete', 'delete'),
    at: fc.oneof(fc.constant(1), fc.nat(30)),
    to: fc.nat(30)
  }),
  { maxLength: 30, size: 'max' }
);

/** The changes between two notebooks, as the server records them. */
function record(start: ISnapshot, end: ISnapshot, moved: string[] = []): IWholeChange[] {
  return [...new Set([...end.order, ...start.order])].flatMap(cell => {
    const [before, after] = [start, end].map(side => side.cells.get(cell) ?? null);
    const above = start.order
      .slice(0, Math.max(0, start.order.indexOf(cell)))
      .slice(-10)
      .reverse();
    const change = { id: cell, turn: 't', cell, before, after, above, state: 'open' as const };
    const went = !!before && moved.includes(cell);
    return before?.source === after?.source && !went ? [] : [{ ...change, moved: went }];
  });
}

function play(turn: Step[]): { end: ISnapshot; changes: IWholeChange[] } {
  const cells = cellsOf(START);
  const moved: string[] = [];
  turn.forEach(({ kind, at, to }, index) => {
    const [word, cell] = [`agent${index}`, cells[at % cells.length]];
    if (kind === 'add' || !cell) {
      cells.splice(at, 0, code(word));
    } else if (kind === 'delete' || kind === 'move') {
      cells.splice(cells.indexOf(cell), 1);
      cells.splice(to, 0, ...(kind === 'move' ? [cell] : []));
      moved.push(...(kind === 'move' ? [cell.id] : []));
    } else {
      const source = cell.source
        .split('\n')
        .toSpliced(to % 4, to % 2, word)
        .join('\n');
      const edited = { ...cell, source };
      cells[cells.indexOf(cell)] = kind === 'edit' ? edited : ran(edited, 100 + index, word);
    }
  });
  const end = snapshot(cells, {});
  return { end, changes: record(START, end, moved) };
}

function undo(now: ISnapshot, changes: IWholeChange[], turn?: ICellChange[], running?: string) {
  const result = revert({ ...now, executing: id => id === running }, changes, turn);
  const cells = result.order.map(id => result.cells.get(id) ?? now.cells.get(id)!);
  return { ...result, notebook: snapshot(cells, {}) };
}

test('undoing a turn gives the notebook as it was, outputs and order included', () => {
  fc.assert(
    fc.property(steps, turn => {
      const { end, changes } = play(turn);
      const { notebook, obstacles } = undo(end, changes);
      assert.deepEqual(cellsOf(notebook), cellsOf(START));
      assert.equal(obstacles.size, 0);
    })
  );
});

test('so does reverting its changes one by one, in any order', () => {
  fc.assert(
    fc.property(steps, fc.infiniteStream(fc.nat()), (turn, dice) => {
      const { end, changes } = play(turn);
      let now = end;
      for (const left = [...changes]; left.length;) {
        const [change] = left.splice((dice.next().value as number) % left.length, 1);
        now = undo(now, [change], changes).notebook;
        change.state = 'reverted';
      }
      assert.deepEqual(cellsOf(now), cellsOf(START));
    })
  );
});

test('no word that the user wrote later is lost, and no cell is doubled', () => {
  fc.assert(
    fc.property(steps, edits, (turn, later) => {
      const { end, changes } = play(turn);
      const now = performAll(end, later, 'user');
      const { notebook, obstacles } = undo(now, changes);
      const written = (side: ISnapshot) => words(side).filter(word => word.startsWith('user'));
      assert.deepEqual(written(notebook).sort(), written(now).sort());
      assert.equal(new Set(notebook.order).size, notebook.order.length);
      for (const id of obstacles.keys()) {
        assert.deepEqual(notebook.cells.get(id), now.cells.get(id));
      }
      const others = (side: ISnapshot) =>
        cellsOf(side).filter(({ id }) => !changes.some(({ cell }) => cell === id));
      assert.deepEqual(others(notebook), others(now));
    })
  );
});

test('a revert that is made twice, as by two tabs, changes nothing more', () => {
  fc.assert(
    fc.property(steps, turn => {
      const { end, changes } = play(turn);
      const once = undo(end, changes).notebook;
      assert.deepEqual(cellsOf(undo(once, changes).notebook), cellsOf(once));
    })
  );
});

test('redo gives the notebook as the agent left it', () => {
  fc.assert(
    fc.property(steps, turn => {
      const { end, changes } = play(turn);
      const undone = undo(end, changes);
      const redone = undo(undone.notebook, inverse(end, changes, undone));
      assert.deepEqual(cellsOf(redone.notebook), cellsOf(end));
    })
  );
});

test('every change has a place, and they are listed from the top down', () => {
  fc.assert(
    fc.property(steps, turn => {
      const { end, changes } = play(turn);
      fc.pre(end.order.length > 0);
      const placed = placeChanges(changes, new Map(end.order.map((id, at) => [id, at])));
      const positions = placed.map(({ cell }) => end.order.indexOf(cell));
      assert.equal(placed.length, changes.length);
      assert.deepEqual(
        positions,
        positions.toSorted((a, b) => a - b)
      );
    })
  );
});

const BEFORE = ran(code('a', 'x = 1\ny = 2'), 1, 'old');
const AFTER = ran(code('a', 'x = 10\ny = 2'), 2, 'new');
const EDIT = record(notebook(BEFORE), notebook(AFTER));

test('a later edit of another line stays, and one of the same line is a clash', () => {
  const apart = undo(notebook({ ...AFTER, source: 'x = 10\ny = 20' }), EDIT);
  assert.deepEqual(cellsOf(apart.notebook), [{ ...BEFORE, source: 'x = 1\ny = 20' }]);
  const clashing = undo(notebook({ ...AFTER, source: 'x = 11\ny = 2' }), EDIT);
  assert.deepEqual([...clashing.obstacles], [['a', 'clash']]);
});

test('a cell that has run since, or is running, keeps its outputs', () => {
  const again = ran(AFTER, 3, 'newer');
  const { source } = BEFORE;
  assert.deepEqual(cellsOf(undo(notebook(again), EDIT).notebook), [{ ...again, source }]);
  assert.deepEqual(cellsOf(undo(notebook(AFTER), EDIT, EDIT, 'a').notebook), [
    { ...AFTER, source }
  ]);
});

test('an added cell that was edited stays, and an edited cell that was deleted stays away', () => {
  const added = record(notebook('a'), notebook('a', 'b'));
  assert.deepEqual([...undo(notebook('a', code('b', 'mine')), added).obstacles], [['b', 'edited']]);
  const { order, obstacles } = undo(notebook('z'), EDIT);
  assert.deepEqual([order, [...obstacles]], [['z'], [['a', 'deleted']]]);
});

test('a deleted cell comes back whole, below the nearest neighbour that is left', () => {
  const picture = markdown('c', '![](attachment:p.png)', {
    metadata: { tags: ['figure'] },
    attachments: { 'p.png': { 'image/png': 'AAAA' } }
  });
  const deleted = record(notebook('a', 'b', picture, 'd'), notebook('a', 'b', 'd'));
  assert.deepEqual(undo(notebook('a', 'd'), deleted).notebook, notebook('a', picture, 'd'));
});

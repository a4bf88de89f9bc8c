import assert from 'node:assert/strict';
import { test } from 'node:test';

import fc from 'fast-check';

import { carry, mergeCell } from '../src/sync/cell';
import { merge } from '../src/sync/merge';
import { applyPatch, cellsOf, type ISnapshot, patchBetween } from '../src/sync/notebook';
import { unmovedAround } from '../src/sync/order';
import {
  applied,
  code,
  edits,
  markdown,
  notebook,
  performAll,
  ran,
  START,
  words
} from './notebooks';

function merged(base: ISnapshot, mine: ISnapshot, theirs: ISnapshot): ISnapshot {
  return applied(mine, merge(base, mine, theirs));
}

function forAnyEdits(check: (mine: ISnapshot, theirs: ISnapshot) => void): void {
  fc.assert(
    fc.property(edits, edits, (mine, theirs) =>
      check(performAll(START, mine, 'mine'), performAll(START, theirs, 'theirs'))
    )
  );
}

test('a side that changed nothing takes the other', () => {
  forAnyEdits(changed => {
    assert.deepEqual(merged(START, START, changed), changed);
    assert.deepEqual(merged(START, changed, START), changed);
    assert.deepEqual(merged(START, changed, changed), changed);
  });
});

test('nothing that either side wrote is lost or doubled', () => {
  forAnyEdits((mine, theirs) => {
    const result = words(merged(START, mine, theirs));
    for (const word of [...words(mine), ...words(theirs)].filter(w => /^(mine|theirs)/.test(w))) {
      assert.equal(result.filter(other => other === word).length, 1, word);
    }
  });
});

test('no attachment that either side added is lost', () => {
  const added = (side: ISnapshot) =>
    cellsOf(side).flatMap(cell => Object.values(cell.attachments ?? {}).map(a => a?.['image/png']));
  forAnyEdits((mine, theirs) => {
    const result = added(merged(START, mine, theirs));
    assert.ok([...added(mine), ...added(theirs)].every(picture => result.includes(picture)));
  });
});

test('a cell goes only if a side deleted it, and each cell has its own id and fields', () => {
  forAnyEdits((mine, theirs) => {
    const result = merged(START, mine, theirs);
    assert.equal(new Set(result.order).size, result.order.length);
    assert.ok(mine.order.every(id => !theirs.cells.has(id) || result.cells.has(id)));
    for (const cell of cellsOf(result)) {
      const isCode = cell.cell_type === 'code';
      assert.deepEqual(['outputs' in cell, 'execution_count' in cell], [isCode, isCode]);
      assert.ok(!(isCode && cell.attachments));
    }
  });
});

test('a patch takes the server to my notebook', () => {
  forAnyEdits((mine, theirs) => {
    const result = merged(START, mine, theirs);
    assert.deepEqual(applyPatch(theirs, patchBetween(theirs, result)), result);
  });
});

test('moves and additions of both sides are kept', () => {
  const base = notebook('a', 'b', 'c', 'd', 'e');
  const mine = notebook('b', 'c', 'mine', 'd', 'e', 'a');
  const theirs = notebook('a', 'b', 'theirs', 'c', 'e', 'd');
  assert.deepEqual(merged(base, mine, theirs).order, ['b', 'theirs', 'c', 'mine', 'e', 'a', 'd']);
});

test('an edit beats a delete, and a run does not', () => {
  const [base, deleted] = [notebook('a', 'b', 'c'), notebook('a', 'c')];
  const edited = notebook('a', code('b', 'edited'), 'c');
  assert.deepEqual(merged(base, edited, deleted), edited);
  assert.deepEqual(merged(base, deleted, edited), edited);
  assert.deepEqual(merged(base, deleted, notebook('a', ran(code('b'), 1, 'out'), 'c')), deleted);
});

test('a conflict leaves mine in place and theirs below it, once', () => {
  const base = notebook('a', 'b');
  const theirs = notebook(ran(code('a', 'theirs'), 1, 'out'), 'b');
  const once = merged(base, notebook(code('a', 'mine'), 'b'), theirs);
  const copy = { ...theirs.cells.get('a')!, id: once.order[1] };
  assert.deepEqual(cellsOf(once), [code('a', 'mine'), copy, code('b')]);
  assert.deepEqual(merged(base, once, theirs), once);
});

test('outputs, count and trust come from one side', () => {
  const [base, mine] = [code('a'), ran(code('a'), 2, 'mine')];
  const foreign = (count: number) => ran(base, count, 'theirs', false);
  assert.deepEqual(mergeCell(base, mine, foreign(3)), mine);
  assert.deepEqual(mergeCell(base, mine, foreign(2)), foreign(2));
  assert.deepEqual(mergeCell(base, mine, foreign(2), 'mine'), mine);
  assert.deepEqual(mergeCell(base, mine, foreign(3), 'theirs'), foreign(3));
  assert.deepEqual(mergeCell(mine, mine, foreign(3)), foreign(3));
});

test('trust in some outputs is not passed on to others', () => {
  const base = ran(code('a'), 1, 'harmless', false);
  const [trusting, foreign] = [ran(base, 1, 'harmless'), ran(base, 1, 'script', false)];
  assert.deepEqual(mergeCell(base, trusting, foreign), foreign);
  assert.deepEqual(patchBetween(notebook(base), notebook(trusting)).cells, [
    { id: 'a', metadata: { trusted: true }, outputs: base.outputs }
  ]);
});

test('metadata merges by key, and mine wins a key that both changed', () => {
  const cell = (metadata: Record<string, number>) => markdown('a', 'a', { metadata });
  assert.deepEqual(
    mergeCell(cell({ x: 0, y: 0, z: 0 }), cell({ x: 1, y: 0, z: 0 }), cell({ x: 2, y: 2, w: 2 })),
    cell({ x: 1, y: 2, w: 2 })
  );
});

test("how Lab spells a cell is not carried into the user's change", () => {
  const server = code('a', 'a', { metadata: { collapsed: false }, execution_count: 0 });
  const lab = code('a', 'a', {
    metadata: { collapsed: false, jupyter: { outputs_hidden: false } }
  });
  assert.deepEqual(carry(server, lab, { ...lab, source: 'b' }), { ...server, source: 'b' });
});

test('of 1,000 cells, only the changed one is read', () => {
  const base = notebook(...Array.from({ length: 1000 }, (_, n) => `c${n}`));
  const theirs = applyPatch(base, { cells: [{ id: 'c500', source: 'new' }] });
  const read: string[] = [];
  const get = (id: string) => (read.push(id), base.cells.get(id));
  assert.deepEqual([...merge(base, { ...base, cells: { get } }, theirs).cells.keys()], ['c500']);
  assert.deepEqual(read, ['c500']);
});

test('the cells that stay are in order, and the pinned one is among them', () => {
  const ids = [...'abcdefg'];
  const order = fc.shuffledSubarray(ids, { minLength: ids.length });
  fc.assert(
    fc.property(order, order, (after, pinned) => {
      const staying = unmovedAround(ids, after, pinned.slice(0, 2));
      assert.ok(staying.has(pinned[0]));
      assert.deepEqual(
        after.filter(id => staying.has(id)),
        ids.filter(id => staying.has(id))
      );
    })
  );
});

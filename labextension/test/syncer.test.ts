import assert from 'node:assert/strict';
import { test } from 'node:test';

import fc from 'fast-check';

import { cellsOf, patchCell } from '../src/sync/notebook';
import { open, Server, type Tab } from './network';
import { code, edit, notebook, perform, ran, START, words } from './notebooks';

async function saveThrough(tab: Tab, loses: Tab['loses']): Promise<void> {
  tab.loses = loses;
  await assert.rejects(tab.syncer.save(), { status: 0 });
  tab.loses = undefined;
}

const step = fc.record({
  what: fc.constantFrom('edit', 'edit', 'agent', 'save', 'answer', 'request', 'pull', 'restart'),
  who: fc.nat(1),
  edit
});

test('two tabs and an agent converge through lost messages and restarts, losing no text', async () => {
  const steps = fc.array(step, { maxLength: 40, size: 'max' });
  await fc.assert(
    fc.asyncProperty(steps, fc.boolean(), async (steps, live) => {
      const server = Object.assign(new Server(START), { live });
      const tabs = [await open(server), await open(server)];
      const written = new Set<string>();
      for (const [index, { what, who, edit }] of steps.entries()) {
        const tab = tabs[who];
        if (what === 'edit' || what === 'agent') {
          const before = what === 'edit' ? tab.notebook : server.notebook;
          const after = perform(before, edit, `w${index}`);
          const kept = words(after);
          words(before).forEach(word => kept.includes(word) || written.delete(word));
          kept.filter(word => word === `w${index}`).forEach(word => written.add(word));
          await (what === 'edit' ? tab.edit(after) : tab.syncer.changed(server.change(after)));
        } else if (what === 'answer' || what === 'request') {
          await saveThrough(tab, what);
        } else if (what === 'restart') {
          server.restart();
        } else {
          await (what === 'save' ? tab.syncer.save() : tab.syncer.open());
        }
      }
      for (const tab of [...tabs, ...tabs]) {
        await tab.syncer.save();
      }
      tabs.forEach(tab => assert.deepEqual(tab.notebook, server.notebook));
      const kept = words(server.notebook);
      assert.deepEqual(
        [...written].filter(word => !kept.includes(word)),
        []
      );
    })
  );
});

test('a user who works alone gets what they typed, whatever answers are lost', async () => {
  const fate = fc.constantFrom('unsaved', 'saved', 'answer', 'request', 'restart');
  const steps = fc.array(fc.tuple(edit, fate), { maxLength: 20, size: 'max' });
  await fc.assert(
    fc.asyncProperty(steps, fc.boolean(), async (steps, live) => {
      const server = Object.assign(new Server(START), { live });
      const tab = await open(server);
      let typed = START;
      for (const [index, [edit, fate]] of steps.entries()) {
        tab.edit((typed = perform(typed, edit, `w${index}`)));
        if (fate === 'saved') {
          await tab.syncer.save();
        } else if (fate === 'restart') {
          server.receipts.clear();
          server.restart();
        } else if (fate !== 'unsaved') {
          await saveThrough(tab, fate);
        }
      }
      await tab.syncer.save();
      assert.deepEqual(server.notebook, typed);
    })
  );
});

test('text typed during a save is no conflict, and is still unsaved', async () => {
  const tab = await open(new Server(notebook('a')));
  tab.edit(notebook(code('a', 'ab')));
  tab.meanwhile = () => tab.edit(notebook(code('a', 'abc')));
  await tab.syncer.sync('commit', 1);
  assert.deepEqual([words(tab.notebook), tab.conflicts, tab.dirty], [['abc'], 0, true]);
  assert.deepEqual(
    tab.said.map(message => message.type),
    ['open', 'edited', 'edited', 'synced']
  );
});

test('a cell that two tabs saved from deletion keeps the text of both', async () => {
  const server = new Server(notebook('a'));
  const [first, second] = [await open(server), await open(server)];
  first.edit(notebook(code('a', 'first')));
  second.edit(notebook(code('a', 'second')));
  await first.syncer.changed(server.change(notebook()));
  await saveThrough(first, 'request');
  await second.syncer.save();
  await first.syncer.save();
  assert.deepEqual(words(server.notebook), ['first', 'second']);
});

test('what the agent does to a save whose answer was lost is no conflict', async () => {
  for (const theirs of [notebook(code('a', 'agent'), code('b', 'agent too')), notebook('a')]) {
    const server = new Server(notebook('a'));
    const tab = await open(server);
    tab.edit(notebook(code('a', 'typed'), 'b'));
    await saveThrough(tab, 'answer');
    await tab.syncer.changed(server.change(theirs));
    assert.deepEqual([tab.notebook, tab.conflicts], [theirs, 0]);
  }
});

test('a text cell takes no count from the wire, so that it sends one when it becomes code', () => {
  const text = { id: 'a', cell_type: 'markdown', source: '', metadata: {} };
  for (const before of [undefined, text, code('a')]) {
    assert.deepEqual(patchCell(before, { ...text, execution_count: null, outputs: null }), text);
  }
});

test('a draft that is undone is withdrawn', async () => {
  const server = new Server(notebook('a'));
  const tab = await open(server);
  for (const source of ['a', 'typed', 'a', 'a']) {
    tab.edit(notebook(code('a', source)));
    await tab.syncer.sync('draft', 1);
  }
  assert.deepEqual(
    server.drafts.map(draft => draft.cells),
    [[{ id: 'a', source: 'typed' }], undefined]
  );
});

test("the server's outputs wait for a cell that runs in this tab, through a save", async () => {
  const server = new Server(notebook('a'));
  const tab = await open(server);
  const answered = notebook(ran(code('a'), 1, 'answer'));
  tab.executing.add('a');
  tab.edit(notebook(ran(code('a'), null, 'card')));
  await tab.syncer.changed(server.change(answered));
  await tab.syncer.save();
  assert.deepEqual(
    [tab.notebook, server.notebook],
    [notebook(ran(code('a'), null, 'card')), answered]
  );
  tab.executing.clear();
  tab.edit(notebook(ran(code('a'), 1, 'card')));
  await tab.syncer.sync('draft', 1);
  assert.deepEqual(tab.notebook, answered);
});

test('cells that come back under new ids are not doubled', async () => {
  const server = new Server(notebook('a', 'b'));
  const tab = await open(server);
  tab.edit(notebook(code('a', 'typed'), 'b'));
  server.change(notebook(code('x', 'a'), code('y', 'b'), code('z', 'outside')));
  server.restart();
  await tab.syncer.save();
  assert.deepEqual(cellsOf(server.notebook), [
    code('x', 'typed'),
    code('y', 'b'),
    code('z', 'outside')
  ]);
});

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import fc from 'fast-check';

import { grouped, type IEntry, type IHistory, joined } from '../src/panel/state/history';

const SEEDED = { seed: 7 };

function entry(seq: number, reason: string | null = null): IEntry {
  const nothing = { by: null, where: null, approval: null, target: null, code: null };
  return { seq, time: '', session: 's', action: 'allowed', title: 'Read', reason, ...nothing };
}

/** The newest `count` entries of an audit that has `total`. */
function newest(total: number, count: number): IHistory {
  const length = Math.min(total, count);
  return { entries: Array.from({ length }, (_, n) => entry(total - n)), more: total > count };
}

void describe('the history', () => {
  test('has no gap and no entry twice, however much was added since it was loaded', () => {
    const property = fc.property(fc.nat(20), fc.nat(20), fc.nat(8), (total, older, added) => {
      const history = joined(newest(total + added, 5), newest(total, 5 + older));
      assert.deepEqual(history, newest(total + added, history.entries.length));
      assert.ok(added >= 5 || history.entries.length >= Math.min(total, 5 + older));
    });
    fc.assert(property, SEEDED);
  });

  test('folds only the free reads that follow one another', () => {
    const reasons = [
      'reading is free',
      'reading is free',
      'auto mode',
      'auto mode',
      'reading is free'
    ];
    const groups = grouped(reasons.map((reason, seq) => entry(seq, reason)));
    assert.deepEqual(
      groups.map(group => group.length),
      [2, 1, 1, 1]
    );
  });
});

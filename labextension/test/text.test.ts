import assert from 'node:assert/strict';
import { test } from 'node:test';

import fc from 'fast-check';

import { mergeText, textEdits } from '../src/sync/text';
import './notebooks';

const text = fc.string({ unit: fc.constantFrom('a', 'bc', ' ', '\n', '\r\n', '😀', '😁', 'é') });

test('edits of neighbouring lines merge', () => {
  assert.equal(mergeText('a\nb', 'A\nb', 'a\nB'), 'A\nB');
  assert.equal(mergeText('a', 'a\nb', 'A'), 'A\nb');
  assert.equal(mergeText('a\nb', 'top\na\nb', 'b'), 'top\nb');
});

test('an edit that both sides made is made once', () => {
  assert.equal(mergeText('a\nb\nc', 'a\nx\nb\nC', 'a\nx\nb\nc'), 'a\nx\nb\nC');
});

test('two edits of one line, or two additions in one place, are a conflict', () => {
  assert.equal(mergeText('x = 1', 'x = 2', 'y = 1'), null);
  assert.equal(mergeText('a', 'a\nb', 'a\nc'), null);
  assert.equal(mergeText('a\nb\nc', 'a\nnew\nb\nc', 'c'), null);
});

test('it does not matter which side is mine', () => {
  fc.assert(
    fc.property(text, text, text, (base, a, b) => mergeText(base, a, b) === mergeText(base, b, a))
  );
});

test('edits give the new text, and split no character', () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      let now = before;
      for (const { start, end, text } of textEdits(before, after)) {
        now = now.slice(0, start) + text + now.slice(end);
        assert.doesNotMatch(now, /\p{Surrogate}/u);
      }
      assert.equal(now, after);
    })
  );
});

test('edits leave alone the words that stay', () => {
  assert.deepEqual(textEdits('x = 1\ny = old + 2', 'x = 1\ny = new + 2'), [
    { start: 10, end: 13, text: 'new' }
  ]);
});

test('a long cell that is wholly rewritten is one edit', () => {
  const lines = (word: string) => Array.from({ length: 20_000 }, (_, n) => word + n).join('\n');
  assert.equal(textEdits(lines('a'), lines('b')).length, 1);
});

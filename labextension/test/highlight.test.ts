import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import type { Input, Parser } from '@lezer/common';
import { classHighlighter } from '@lezer/highlight';
import { parser as python } from '@lezer/python';
import fc from 'fast-check';

import { highlight, type IHighlighted, type Line } from '../src/card/state/highlight';

const FUNCTION = 'def mean(xs):\n    """Of a list."""\n    return sum(xs) / len(xs)  # plain\n\n';
const PIECES = fc.array(
  fc.constantFrom(FUNCTION, '\n', '\n\n\n', '\r\n', '"""', "'", '(', ')', '# ', 'if x:', ' ', '1'),
  { maxLength: 30 }
);

function stream(pieces: string[], parser: Parser | undefined, from?: IHighlighted): IHighlighted {
  return pieces.reduce(
    (last, piece) => highlight(last.code + piece, parser, classHighlighter, last),
    from ?? highlight('', parser, classHighlighter)
  );
}

function textOf(line: Line): string {
  return line.map(({ text }) => text).join('');
}

void describe('code that streams in', () => {
  test('is all there, line for line, and is called exact only if it is', () => {
    const check = (pieces: string[], parser: Parser | undefined): void => {
      const { code, lines, exact } = stream(pieces, parser);
      assert.deepEqual(lines.map(textOf), code.split('\n'));
      if (exact) {
        assert.deepEqual(lines, highlight(code, parser, classHighlighter).lines);
      }
    };
    fc.assert(fc.property(PIECES, fc.constantFrom(python, undefined), check), { seed: 7 });
  });

  test('is coloured as it would be whole', () => {
    const code = FUNCTION.repeat(30);
    const { lines } = stream(code.match(/[^]{1,3}/g)!, python);
    assert.deepEqual(lines, highlight(code, python, classHighlighter).lines);
    assert.ok(lines[0].some(({ text, classes }) => text === 'def' && classes === 'tok-keyword'));
  });

  test('keeps its settled lines, and has only its end parsed again', () => {
    let read = 0;
    const counting = Object.create(python) as Parser;
    counting.createParse = (input, ...rest) => {
      const chunk: Input['chunk'] = from => {
        read++;
        return input.read(from, from + 1);
      };
      const counted = { length: input.length, lineChunks: false, chunk };
      return python.createParse({ ...counted, read: input.read.bind(input) }, ...rest);
    };
    const [short, long] = [100, 1000].map(count => {
      const before = stream([FUNCTION.repeat(count)], counting);
      read = 0;
      const after = stream(['x = 1'], counting, before);
      assert.ok(before.lines.slice(0, -3).every((line, index) => line === after.lines[index]));
      return read;
    });
    assert.ok(long > 0 && long < 2 * short, `${short} reads grew to ${long}`);
  });

  test('is coloured anew if it is replaced, or its language has loaded', () => {
    const whole = highlight('y = 2', python, classHighlighter);
    for (const earlier of [stream([FUNCTION], python), stream(['y ='], undefined)]) {
      const { lines, exact } = highlight('y = 2', python, classHighlighter, earlier);
      assert.deepEqual([lines, exact], [whole.lines, true]);
    }
  });
});

/** Code in coloured lines. As it streams in, only its end is parsed and coloured again. */

import { type Parser, type Tree, TreeFragment } from '@lezer/common';
import { highlightCode, type Highlighter } from '@lezer/highlight';

/** Longer code is shown whole but plain, because parsing it would freeze the page. */
const LONGEST_HIGHLIGHTED = 100_000;
/** The line that is growing, and the ones that it is likely to recolour. */
const UNSETTLED = 3;

export type Line = readonly { text: string; classes: string }[];

export interface IHighlighted {
  code: string;
  parser: Parser | undefined;
  tree: Tree | undefined;
  lines: readonly Line[];
  /** False if lines were kept that the new text may have recoloured, as the end of a comment can. */
  exact: boolean;
}

function reparse(parser: Parser, code: string, earlier?: IHighlighted): Tree {
  if (!earlier?.tree) {
    return parser.parse(code);
  }
  const end = earlier.code.length;
  const added = { fromA: end, toA: end, fromB: end, toB: code.length };
  return parser.parse(code, TreeFragment.applyChanges(TreeFragment.addTree(earlier.tree), [added]));
}

/** If `code` continues the `earlier` one, the lines that are settled stay the same objects. */
export function highlight(
  code: string,
  parser: Parser | undefined,
  style: Highlighter,
  earlier?: IHighlighted
): IHighlighted {
  const start =
    earlier?.parser === parser && code.startsWith(earlier?.code ?? '') ? earlier : undefined;
  if (start?.code === code) {
    return start;
  }
  const kept = start?.lines.slice(0, -UNSETTLED) ?? [];
  const redone = start?.lines.slice(kept.length).map(line => line.map(({ text }) => text).join(''));
  const from = start && redone ? start.code.length - redone.join('\n').length : 0;
  const tree =
    parser && code.length <= LONGEST_HIGHLIGHTED ? reparse(parser, code, start) : undefined;
  let fresh: Line[number][][] = [[]];
  if (tree) {
    const put = (text: string, classes: string): void => void fresh.at(-1)!.push({ text, classes });
    highlightCode(code, tree, style, put, () => fresh.push([]), from);
  } else {
    fresh = code
      .slice(from)
      .split('\n')
      .map(text => [{ text, classes: '' }]);
  }
  const exact = !start || (start.exact && !start.tree);
  return { code, parser, tree, lines: kept.concat(fresh), exact };
}

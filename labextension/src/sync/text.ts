/** Merging a cell's text by line, and the smallest edits that bring an editor to the result. */

import { diffArrays } from 'diff';

import { same } from './notebook';

/** A diff costs the square of this at worst. Past it, the part that differs is one hunk. */
const MAX_EDITS = 1000;

/** `items` take the place of those from `start` up to `end`. */
interface IHunk {
  start: number;
  end: number;
  items: string[];
}

export interface ITextEdit {
  start: number;
  end: number;
  text: string;
}

function hunks(before: string[], after: string[]): IHunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!parts) {
    return [{ start: 0, end: before.length, items: after }];
  }
  const found: IHunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && found.at(-1)?.end !== at) {
      found.push({ start: at, end: at, items: [] });
    }
    if (added) {
      found.at(-1)!.items = value;
    } else {
      at += value.length;
    }
    if (removed) {
      found.at(-1)!.end = at;
    }
  }
  return found;
}

/** Null if both sides changed one line, or added different lines in one place. */
export function mergeText(base: string, mine: string, theirs: string): string | null {
  if (mine === base || mine === theirs) {
    return theirs;
  }
  if (theirs === base) {
    return mine;
  }
  const lines = base.split('\n');
  const all = [mine, theirs].flatMap(side => hunks(lines, side.split('\n')));
  all.sort((a, b) => a.start - b.start || a.end - b.end);
  const merged: string[][] = [];
  let last: IHunk | undefined;
  for (const hunk of all) {
    if (same(hunk, last)) {
      continue;
    }
    // Unlike diff3, this lets hunks touch: in a short cell, nearly all of them do.
    if (last && (hunk.start < last.end || (hunk.start === last.start && hunk.end === last.end))) {
      return null;
    }
    merged.push(lines.slice(last?.end ?? 0, hunk.start), hunk.items);
    last = hunk;
  }
  return [...merged, lines.slice(last!.end)].flat().join('\n');
}

function editsBy(token: RegExp, before: string, after: string, offset: number): ITextEdit[] {
  const tokens: string[] = before.match(token) ?? [];
  const starts = [offset];
  tokens.forEach((text, index) => starts.push(starts[index] + text.length));
  return hunks(tokens, after.match(token) ?? []).map(hunk => ({
    start: starts[hunk.start],
    end: starts[hunk.end],
    text: hunk.items.join('')
  }));
}

/** Edits by word, the last first, so that each one's offsets hold. None splits a character. */
export function textEdits(before: string, after: string): ITextEdit[] {
  return editsBy(/[^\n]*\n|[^\n]+/g, before, after, 0)
    .flatMap(({ start, end, text }) => editsBy(/\w+|./gsu, before.slice(start, end), text, start))
    .reverse();
}

/** Merging the order of cells. */

import { diffArrays } from 'diff';

/** The most ids that can stay where they are as `before` becomes `after`. */
export function unmoved(before: readonly string[], after: readonly string[]): Set<string> {
  const [old, now] = [new Set(before), new Set(after)];
  const parts = diffArrays(
    before.filter(id => now.has(id)),
    after.filter(id => old.has(id))
  );
  return new Set(parts.flatMap(part => (part.added || part.removed ? [] : part.value)));
}

/** As `unmoved`, but the `pinned` ids stay if they can, the earlier in that list first. */
export function unmovedAround(
  before: readonly string[],
  after: readonly string[],
  pinned: readonly string[]
): Set<string> {
  const pin = pinned.find(id => before.includes(id) && after.includes(id));
  if (pin === undefined) {
    return unmoved(before, after);
  }
  const [from, to] = [before.indexOf(pin), after.indexOf(pin)];
  return new Set([
    ...unmovedAround(before.slice(0, from), after.slice(0, to), pinned),
    pin,
    ...unmovedAround(before.slice(from + 1), after.slice(to + 1), pinned)
  ]);
}

/**
 * Their order, less the cells that are `gone`. A cell that I added, moved or saved from deletion
 * follows the cell that it follows in mine.
 */
export function mergeOrder(
  base: readonly string[],
  mine: readonly string[],
  theirs: readonly string[],
  gone: ReadonlySet<string>
): string[] {
  const [stayed, inTheirs] = [unmoved(base, mine), new Set(theirs)];
  const followers = new Map<string | null, string[]>([[null, []]]);
  const placed = new Set<string>();
  let anchor: string | null = null;
  for (const id of mine.filter(id => !gone.has(id))) {
    if (stayed.has(id) && inTheirs.has(id)) {
      followers.set((anchor = id), []);
    } else {
      followers.get(anchor)!.push(id);
      placed.add(id);
    }
  }
  const rest = theirs.filter(id => !gone.has(id) && !placed.has(id));
  return [...followers.get(null)!, ...rest.flatMap(id => [id, ...(followers.get(id) ?? [])])];
}

/** Each stretch of ids that pass the test, with the index of its first. */
export function runs(ids: readonly string[], test: (id: string) => boolean): [number, string[]][] {
  const found: [number, string[]][] = [];
  ids.forEach((id, index) => {
    if (test(id)) {
      if (!index || !test(ids[index - 1])) {
        found.push([index, []]);
      }
      found.at(-1)![1].push(id);
    }
  });
  return found;
}

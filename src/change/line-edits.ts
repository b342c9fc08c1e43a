// A change as lines, for the few questions that are about those.
import { diffLines } from 'diff';
import type { Checkout } from '../checkout/checkout.ts';
import { decode } from '../system/files.ts';
import { changedPaths } from './change.ts';
import type { Snapshot } from './snapshot.ts';

/** Past this, a file counts as written anew, which is quicker to say than to prove. */
const MOST_EDITS = 5000;

/** By file, the numbers of the lines that are new or different. A file that only moved has none. */
export async function addedLines(
  base: Snapshot,
  checkout: Checkout,
  isWanted: (path: string) => boolean,
): Promise<Map<string, number[]>> {
  const changed = changedPaths(base, checkout);
  const gone = new Set(
    changed.flatMap((path) => (checkout.files.has(path) ? [] : (base.files.get(path) ?? []))),
  );
  const paths = changed.filter((path) => {
    const id = checkout.files.get(path);
    return id !== undefined && !gone.has(id) && isWanted(path);
  });
  const before = await base.read(paths);
  return new Map(
    paths.map((path) => [
      path,
      linesAdded(decode(before.get(path) ?? Buffer.alloc(0)), checkout.read(path) ?? ''),
    ]),
  );
}

function linesAdded(before: string, after: string): number[] {
  const options = { stripTrailingCr: true, ignoreNewlineAtEof: true, maxEditLength: MOST_EDITS };
  const parts = (before && diffLines(before, after, options)) || [
    { added: true, removed: false, count: after.split('\n').length },
  ];
  let line = 1;
  return parts.flatMap(({ added, removed, count }) => {
    if (removed) return [];
    line += count;
    return added ? Array.from({ length: count }, (_, at) => line - count + at) : [];
  });
}

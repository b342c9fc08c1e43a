// A report names files relative to wherever its runner started, or by their paths on another machine.
import { unescape as percentDecode } from 'node:querystring';
import { addTo, getOrCreate } from '../model/collections.ts';
import { ancestorsOf } from '../model/paths.ts';

/** A file whose path ends as the report says, and the folder that the runner must then have started in. */
export interface Candidate {
  file: string;
  start: string;
}

export interface FileIndex {
  /** For a path with either kind of slash, absolute or not. */
  byPath(path: string): readonly Candidate[];
  /** For pytest's form of a path: `tests.test_cart` for `tests/test_cart.py`. */
  byDottedName(name: string): readonly Candidate[];
}

/** A longer name is no path, and is not searched. */
export const LONGEST_PATH = 1024;
const COLLECTED_BY_PYTEST = /\.(?:py|txt|rst|md|ipynb|ya?ml)$/;

export function indexFiles(files: ReadonlyMap<string, unknown>): FileIndex {
  let paths: Map<string, Candidate[]> | undefined;
  let dottedNames: Map<string, Candidate[]> | undefined;
  const answers = new Map<string, readonly Candidate[]>();

  function findPath(written: string): readonly Candidate[] {
    const path = (written.startsWith('file://') ? percentDecode(written.slice(7)) : written).replaceAll(
      '\\',
      '/',
    );
    if (/^(?:[a-z]:)?\//i.test(path)) {
      // The longest ending that is a path from the root.
      for (let slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
        const file = path.slice(slash + 1);
        if (files.has(file)) return [{ file, start: '' }];
      }
      return [];
    }
    paths ??= indexEndings(files.keys(), (ending) => ending);
    return paths.get(path.replace(/^(?:\.\.?\/)+/, '')) ?? [];
  }

  return {
    byPath: (path) =>
      path.length <= LONGEST_PATH && /\.\w+$/.test(path) ? getOrCreate(answers, path, findPath) : [],
    byDottedName(name) {
      dottedNames ??= indexEndings(
        [...files.keys()].filter((file) => COLLECTED_BY_PYTEST.test(file)),
        (ending) => ending.replace(/\.py$/, '').replaceAll('/', '.'),
      );
      return dottedNames.get(name) ?? [];
    },
  };
}

function indexEndings(files: Iterable<string>, keyOf: (ending: string) => string): Map<string, Candidate[]> {
  const index = new Map<string, Candidate[]>();
  for (const file of files) {
    for (const start of ancestorsOf(file)) {
      addTo(index, keyOf(start ? file.slice(start.length + 1) : file), { file, start });
    }
  }
  return index;
}

/**
 * Picks among the files that a name could mean, given all that one report names. Its unambiguous names show
 * where the runner started; failing that, the folders in `hints` do, best first. Otherwise there is no answer.
 */
export function createChooser(
  named: Iterable<readonly Candidate[]>,
  hints: readonly string[],
): (candidates: readonly Candidate[]) => string | undefined {
  const provenStarts = new Set<string | undefined>();
  for (const candidates of named) if (candidates.length === 1) provenStarts.add(candidates[0]?.start);
  const choices = new Map<readonly Candidate[], string | undefined>();

  function choose(candidates: readonly Candidate[]): string | undefined {
    const proven = candidates.filter(({ start }) => provenStarts.has(start));
    const likely = proven.length > 0 ? proven : candidates;
    if (likely.length === 1) return likely[0]?.file;
    for (const hint of hints) {
      const hinted = likely.filter(({ start }) => start === hint);
      if (hinted.length === 1) return hinted[0]?.file;
    }
    return undefined;
  }
  return (candidates) =>
    candidates.length <= 1 ? candidates[0]?.file : getOrCreate(choices, candidates, choose);
}

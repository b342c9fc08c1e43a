// Turns ranks into the order in which suites and files are started.
import { groupBy, unique } from '../model/collections.ts';
import type { Selection, SuiteSelection } from '../model/selection.ts';
import { isIndivisible, keepUnits } from './lots.ts';
import type { Ranked } from './rank.ts';

const WAVE_GROWTH = 8;

/**
 * A suite that runs whole is the project's own run, whose tests may lean on their order. Unless `movesAll`, only the
 * files that have failed before go ahead there.
 */
export function inOrder(selection: Selection, ranked: readonly Ranked[], movesAll: boolean): Selection {
  const bySuite = groupBy(ranked, ({ suite }) => suite);
  const places = new Map([...bySuite.keys()].map((suite, at) => [suite, at]));
  const placeOf = ({ suite }: SuiteSelection): number => places.get(suite) ?? places.size;
  const suites = selection.suites.map((part) => {
    const units = bySuite.get(part.suite) ?? [];
    const moved =
      movesAll || part.whole === undefined ? units : units.filter(({ record }) => record?.failures);
    return { ...part, first: unique(moved.map(({ file }) => file)) };
  });
  return { ...selection, suites: suites.sort((one, other) => placeOf(one) - placeOf(other)) };
}

/** For a runner that keeps its own order: the first file, then the next 8, then the next 64, each in a start of its own. */
export function inWaves(part: SuiteSelection): SuiteSelection[] {
  const { first = [] } = part;
  if (first.length < Math.max(part.selected.size, 2) || isIndivisible(part.suite)) return [part];
  const waves: SuiteSelection[] = [];
  for (let start = 0, size = 1; start < first.length; start += size, size *= WAVE_GROWTH) {
    const files = first.slice(start, start + size).map((file) => ({ file }));
    const isLast = start + size >= first.length;
    waves.push(keepUnits(part, files, 'another wave runs it', () => isLast));
  }
  return waves;
}

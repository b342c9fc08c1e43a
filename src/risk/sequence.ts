// Turns ranks into the order in which suites and files are started.
import { groupBy, unique } from '../model/collections.ts';
import type { Selection, SuiteSelection } from '../model/selection.ts';
import { isIndivisible, keepUnits } from './lots.ts';
import type { Ranked } from './rank.ts';

const WAVE_GROWTH = 8;

/** What decides the order where the user has not asked for one. */
export interface Caution {
  /** The order in which this very code failed. A retry in another could pass and hide a test that pollutes the next. */
  failingOrder?: string[];
}

/** With `caution`, a suite that runs whole keeps its order: that is the project's own run, and the last net. */
export function inOrder(selection: Selection, ranked: readonly Ranked[], caution?: Caution): Selection {
  const bySuite = groupBy(ranked, ({ suite }) => suite);
  const places = new Map([...bySuite.keys()].map((suite, at) => [suite, at]));
  const placeOf = ({ suite }: SuiteSelection): number => places.get(suite) ?? places.size;
  const suites = selection.suites.map((part) => {
    if (caution && part.whole !== undefined) return part;
    const repeated = sharesProcess(part) ? caution?.failingOrder : undefined;
    const files = repeated ?? bySuite.get(part.suite)?.map(({ file }) => file) ?? [];
    return { ...part, first: unique(files).filter((file) => part.selected.has(file)) };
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

/** Undefined where all such files keep their order. */
export function movedFiles({ suites }: Selection): string[] | undefined {
  const files = suites.filter(sharesProcess).flatMap(({ first = [] }) => first);
  return files.some((file, at) => file < (files[at - 1] ?? '')) ? files : undefined;
}

/** Other runners give each file or package a process or sandbox of its own, or cannot be told an order. */
function sharesProcess({ suite }: SuiteSelection): boolean {
  return suite.language === 'python';
}

/** Whether the first file to fail ran after one that usually follows it, and may have met what that left behind. */
export function mayFailByOrder(order: readonly string[], failing: ReadonlySet<string | undefined>): boolean {
  const first = order.findIndex((file) => failing.has(file));
  return first > 0 && order.slice(0, first).some((file) => file > (order[first] as string));
}

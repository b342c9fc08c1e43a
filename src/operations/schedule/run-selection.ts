import { groupBy, sumOf } from '../../model/collections.ts';
import { type TestResult, testId } from '../../model/result.ts';
import { MOST_KEPT_OF_A_SELECTION, type RunSelection } from '../../model/run-selection.ts';
import { type Cause, KINDS_OF_CHANGE } from '../../model/selection.ts';
import { functionKey } from '../../model/track-record.ts';
import { toSeconds } from '../../model/wording.ts';
import { type Ranked, rank } from '../../risk/rank.ts';
import type { Schedule } from './index.ts';

export function toRunSelection(schedule: Schedule, results: readonly TestResult[]): RunSelection {
  const { shadow, basis } = schedule;
  const { mode, reason, suites } = (shadow ?? schedule).selection;
  const ranked = shadow ? rank(shadow.selection, shadow.ranking) : schedule.ranked;
  const changed = basis.changes.map(({ path }) => path);
  const measured = new Map<string, number>();
  for (const result of results)
    for (const key of new Set([result.file ?? '', functionKey(result)]))
      measured.set(key, (measured.get(key) ?? 0) + result.durationMs);
  const timeOf = ({ file, name = '' }: Ranked): number => measured.get(testId(file, name)) ?? 0;
  const fileBehind = createFileFinder(changed);
  const costs = [
    ...groupBy(ranked, ({ cause }) =>
      JSON.stringify([fileBehind(cause), KINDS_OF_CHANGE[cause.way ?? cause.evidence]]),
    ),
  ].map(([key, units]) => {
    const [file, kind] = JSON.parse(key) as [string | null, string];
    return { file, kind, time_s: toSeconds(sumOf(units, timeOf)) };
  });
  return {
    mode,
    reason,
    is_shadow: shadow !== undefined,
    selected_files: sumOf(suites, ({ selected }) => selected.size),
    total_files: sumOf(suites, ({ selected, skipped }) => selected.size + skipped.size),
    changed_files: changed.slice(0, MOST_KEPT_OF_A_SELECTION),
    costs: costs.sort((one, other) => other.time_s - one.time_s).slice(0, MOST_KEPT_OF_A_SELECTION),
    tests: ranked
      .slice(0, MOST_KEPT_OF_A_SELECTION)
      .map(({ file, name = '', cause }) => ({ test: testId(file, name), reason: cause.reason })),
    test_count: ranked.length,
  };
}

/** A chain starts with the changed file, or with words that end in it: `total in shop/cart.py`. */
function createFileFinder(changed: readonly string[]): (cause: Cause) => string | null {
  const known = new Set(changed);
  return ({ chain: [start = ''], reason, evidence }) => {
    if (evidence === 'history' || evidence === 'all') return null;
    const endings = start.split(' ').map((_, at, words) => words.slice(at).join(' '));
    const named = [...endings, ...reason.split(/,? /)].find((path) => known.has(path));
    return named ?? (changed.length === 1 && evidence !== 'rule' ? (changed[0] as string) : null);
  };
}

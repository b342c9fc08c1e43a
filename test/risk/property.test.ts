// Order, budgets, waves and shards neither lose nor repeat a test.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sumOf } from '../../src/model/collections.ts';
import { ORDERS } from '../../src/model/schedule.ts';
import { filesToRun, needsRunning, type Selection, type SuiteSelection } from '../../src/model/selection.ts';
import { testsOf } from '../../src/model/suite.ts';
import { applyBudget } from '../../src/risk/budget.ts';
import { rank } from '../../src/risk/rank.ts';
import { inOrder, inWaves } from '../../src/risk/sequence.ts';
import { balance, takeShard } from '../../src/risk/shards.ts';
import { selectEverything } from '../../src/selection/select.ts';
import { BY_IMPORT, ranking, suiteOf } from './support.ts';

const SETTINGS = { seed: 7, numRuns: 300 };
const NAMES = ['a', 'b[1]', 'b[2]', 'c'];
const fileOf = (suite: number, at: number) => `s${suite}/p${at % 3}/t${at}`;

const anyFile = fc.record({ picked: fc.subarray(NAMES), isTraced: fc.boolean(), ms: fc.nat(50) });
const anySuite = fc.record({
  files: fc.array(anyFile, { maxLength: 12 }),
  kind: fc.constantFrom('plain', 'plain', 'go', 'whole', 'unlisted', 'opaque'),
});

const anySelection = fc.array(anySuite, { minLength: 1, maxLength: 3 }).map((drafts): Selection => {
  const suites = drafts.map(({ files, kind }, index): SuiteSelection => {
    const paths = files.map((_, at) => fileOf(index, at));
    const isOpaque = kind === 'opaque' || files.length === 0;
    const suite = suiteOf(isOpaque ? [] : paths, {
      dir: `s${index}`,
      ...(isOpaque && { isOpaque, doubt: 'it lists nothing' }),
      ...(kind === 'unlisted' && { unlistedTests: 'a plugin finds more' }),
      ...(kind === 'go' && { language: 'go' }),
    });
    if (isOpaque || kind === 'whole') return selectEverything([suite], 'asked').suites[0];
    const [selected, parts, named, skipped] = [new Map(), new Map(), new Map(), new Map()];
    for (const [at, { picked, isTraced, ms }] of files.entries()) {
      const file = paths[at];
      if (picked.length === 0) skipped.set(file, 'unaffected');
      else selected.set(file, BY_IMPORT);
      if (picked.length === 0 || !isTraced) continue;
      named.set(
        file,
        picked.map((name) => ({ name, cause: BY_IMPORT, ms })),
      );
      const others = NAMES.filter((name) => !picked.includes(name));
      const byName = (names, value) => new Map(names.map((name) => [name, value]));
      if (others.length > 0)
        parts.set(file, { selected: byName(picked, BY_IMPORT), skipped: byName(others, ''), skippedMs: 0 });
    }
    const builds = kind === 'go' ? ['x/a.go', 'y/b.go', 'z/c.go'] : undefined;
    return { suite, selected, parts, named, skipped, builds, worth: new Map() };
  });
  return { mode: 'selective', reason: '', suites };
});

const anyRanking = fc
  .tuple(
    fc.dictionary(
      fc.tuple(fc.nat(2), fc.nat(11)).map((place) => fileOf(...place)),
      fc.tuple(fc.stringMatching(/^[.F]{1,5}$/), fc.nat(3000)),
    ),
    fc.constantFrom(...ORDERS),
  )
  .map(([histories, order]) => ranking(histories, { order }));

/** What the runners would do with it, worked out from what they are handed. */
function workIn(parts: SuiteSelection[]): string[] {
  return parts
    .filter(needsRunning)
    .flatMap((part) => [
      ...(filesToRun(part) ?? testsOf(part.suite)).flatMap((file) =>
        NAMES.filter((name) => !part.parts.get(file)?.skipped.has(name)).map((name) => `${file}::${name}`),
      ),
      ...(part.suite.unlistedTests || part.suite.isOpaque ? [`${part.suite.dir} unlisted`] : []),
      ...(part.builds ?? []).map((source) => `${part.suite.dir} builds ${source}`),
    ])
    .sort();
}

const together = (selections: Selection[]) => workIn(selections.flatMap(({ suites }) => suites));

test('order and waves', () => {
  fc.assert(
    fc.property(anySelection, anyRanking, fc.boolean(), (selection, given, movesAll) => {
      const ordered = inOrder(
        selection,
        rank(selection, given),
        movesAll ? undefined : { failingOrder: ['s0/p1/t1', 'gone'] },
      );
      expect(workIn(ordered.suites)).toEqual(workIn(selection.suites));
      expect(workIn(ordered.suites.flatMap(inWaves))).toEqual(workIn(selection.suites));
    }),
    SETTINGS,
  );
});

test('a budget and its rest', () => {
  fc.assert(
    fc.property(anySelection, anyRanking, fc.nat(6000), (selection, given, budgetMs) => {
      const { within, rest, leftOut } = applyBudget(selection, given, budgetMs);
      expect(together([within, rest])).toEqual(workIn(selection.suites));
      const leftUnits = leftOut.flatMap(({ units }) => units);
      const keptMs = sumOf(rank(selection, given), ({ ms }) => ms) - sumOf(leftUnits, ({ ms }) => ms);
      expect(keptMs).toBeLessThanOrEqual(budgetMs + 1e-6);
    }),
    SETTINGS,
  );
});

test('shards that share a plan, whatever order and budget each has', () => {
  fc.assert(
    fc.property(
      anySelection,
      anyRanking,
      fc.integer({ min: 1, max: 9 }),
      fc.nat(3000),
      (selection, given, count, budgetMs) => {
        const jobs = Array.from({ length: count }, (_, at) => {
          const own = { ...given, order: ORDERS[at % ORDERS.length] };
          const { within, rest } = applyBudget(
            takeShard(selection, own, { index: at + 1, count }, true),
            own,
            budgetMs,
          );
          return [within, rest];
        });
        expect(together(jobs.flat())).toEqual(workIn(selection.suites));
      },
    ),
    SETTINGS,
  );
});

test('shards that each see another history', () => {
  fc.assert(
    fc.property(anySelection, fc.array(anyRanking, { minLength: 1, maxLength: 6 }), (selection, rankings) => {
      const shards = rankings.map((own, at) =>
        takeShard(selection, own, { index: at + 1, count: rankings.length }, false),
      );
      expect(together(shards)).toEqual(workIn(selection.suites));
    }),
    SETTINGS,
  );
});

test('a shard that could not list a suite runs it whole, since the others take only their own files', () => {
  const doubted = selectEverything([suiteOf(['a', 'b', 'c'], { doubt: 'it timed out' })], 'it timed out');
  for (const index of [1, 2, 3])
    expect(together([takeShard(doubted, ranking({}), { index, count: 3 }, false)])).toEqual(
      workIn(doubted.suites),
    );
});

test('the slowest shard is close to the best that any dealing gives', () => {
  const best = (times: number[], loads: number[]): number =>
    times.length === 0
      ? Math.max(...loads)
      : Math.min(...loads.map((load, at) => best(times.slice(1), loads.with(at, load + times[0]))));
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: 100 }), { minLength: 1, maxLength: 8 }),
      fc.integer({ min: 2, max: 3 }),
      (times, count) => {
        const slowest = Math.max(
          ...balance(
            times.map((ms) => ({ ms })),
            count,
          ).map(({ ms }) => ms),
        );
        expect(slowest / best(times, Array(count).fill(0))).toBeLessThan(1.1);
      },
    ),
    SETTINGS,
  );
  // Longest first alone gives 7.
  expect(
    balance(
      [3, 3, 2, 2, 2].map((ms) => ({ ms })),
      2,
    ).map(({ ms }) => ms),
  ).toEqual([6, 6]);
});

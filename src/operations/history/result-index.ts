// Runs' results as columns of numbers, kept in memory. A run never changes, so each is unpacked only once.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getOrCreate, sumOf } from '../../model/collections.ts';
import { isFailure, type Outcome } from '../../model/result.ts';
import { type RunFilter, type RunSummary, SEARCHED_RUNS, type Store } from '../../store/store.ts';
import { type TestStats, toSeconds } from './stats.ts';

const OUTCOMES: readonly Outcome[] = ['passed', 'failed', 'errored', 'skipped'];
const SKIPPED = OUTCOMES.indexOf('skipped');
const RETRIED = OUTCOMES.length;
/** At 9 bytes each. A question looks at the latest runs that hold this many, and twice as many are kept. */
export const MOST_RESULTS_SEARCHED = 10_000_000;
const MOST_TABLES = 4;

interface Columns {
  tests: Uint32Array;
  endings: Uint8Array;
  ms: Float32Array;
}

export interface Showing {
  run: RunSummary;
  outcome: Outcome;
  passedAfterRetry: boolean;
  ms: number;
}

/** The tests of some runs, summed up. */
export interface TestTable {
  tests: readonly TestStats[];
  /** For whatever is worked out from the tests, for as long as they stay the same. */
  memo: Map<string, readonly TestStats[]>;
}

export class ResultIndex {
  readonly #store: Store;
  #numbers = new Map<string, number>();
  #tests: { id: string; file?: string }[] = [];
  #columns = new Map<string, Promise<Columns>>();
  #held = 0;
  readonly #tables = new Map<string, TestTable>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Newest first. */
  async runs(filter: RunFilter): Promise<RunSummary[]> {
    let results = 0;
    const runs = await this.#store.recentRuns(filter, SEARCHED_RUNS);
    return runs.filter((run) => {
      const fits = results < MOST_RESULTS_SEARCHED;
      results += sizeOf(run);
      return fits;
    });
  }

  /** A test's result in each of the runs that has one. */
  async showings(repo: string, runs: readonly RunSummary[], test: string): Promise<Showing[]> {
    const { columns, numbers } = await this.#load(repo, runs);
    const number = numbers.get(test) ?? -1;
    return runs.flatMap((run, index) => {
      const { tests, endings, ms } = columns[index] as Columns;
      const own: Showing[] = [];
      for (let at = tests.indexOf(number); at >= 0; at = tests.indexOf(number, at + 1)) {
        const ending = endings[at] as number;
        own.push({
          run,
          outcome: OUTCOMES[ending % RETRIED] as Outcome,
          passedAfterRetry: ending >= RETRIED,
          ms: ms[at] as number,
        });
      }
      // Two reports of one upload may both hold the test, and a failure is what matters.
      return own.find(({ outcome }) => isFailure(outcome)) ?? own[0] ?? [];
    });
  }

  async table(filter: RunFilter, runs: readonly RunSummary[]): Promise<TestTable> {
    const ids = new Set(runs.map(({ id }) => id));
    const flakes = (await this.#store.flakes(narrowedTo(runs, filter))).filter(({ runId }) => ids.has(runId));
    const key = JSON.stringify([runs.map((run) => keyOf(filter.repo, run)), flakes.length]);
    const known = this.#tables.get(key);
    if (known) return known;

    const { columns, numbers, tests } = await this.#load(filter.repo, runs);
    const stats = sumUp(columns, tests);
    for (const { testId } of flakes) {
      const own = stats[numbers.get(testId) ?? -1];
      if (own) own.flakes++;
    }
    const table = { tests: stats.flatMap((own) => own ?? []), memo: new Map() };
    for (const old of [...this.#tables.set(key, table).keys()].slice(0, -MOST_TABLES))
      this.#tables.delete(old);
    return table;
  }

  async #load(
    repo: string,
    runs: readonly RunSummary[],
  ): Promise<{
    columns: Columns[];
    numbers: ReadonlyMap<string, number>;
    tests: readonly { id: string; file?: string }[];
  }> {
    if (this.#held > 2 * MOST_RESULTS_SEARCHED)
      [this.#numbers, this.#tests, this.#columns, this.#held] = [new Map(), [], new Map(), 0];
    // Another question may start the index afresh meanwhile.
    const [numbers, tests, cache] = [this.#numbers, this.#tests, this.#columns];
    const read = async (run: RunSummary): Promise<Columns> => {
      const results = await this.#store.resultsOf(repo, run.id);
      const { length } = results;
      this.#held += length;
      // SQLite answers at once, and other requests would wait for all of the runs.
      await nextTurn();
      const made = {
        tests: new Uint32Array(length),
        endings: new Uint8Array(length),
        ms: new Float32Array(length),
      };
      results.forEach(({ id, file, outcome, passedAfterRetry, durationMs }, at) => {
        made.tests[at] = getOrCreate(numbers, id, () => tests.push({ id, file }) - 1);
        made.endings[at] = OUTCOMES.indexOf(outcome) + (passedAfterRetry ? RETRIED : 0);
        made.ms[at] = durationMs;
      });
      return made;
    };
    const columns: Columns[] = [];
    for (const run of runs) {
      const key = keyOf(repo, run);
      const reading = getOrCreate(cache, key, () => read(run));
      reading.catch(() => cache.delete(key));
      columns.push(await reading);
    }
    return { columns, numbers, tests };
  }
}

/** The window of these runs alone. */
export function narrowedTo(runs: readonly RunSummary[], filter: RunFilter): RunFilter {
  return { ...filter, since: runs.at(-1)?.startedAt ?? filter.since };
}

/** By each test's number. @param runs the newest first */
function sumUp(
  runs: readonly Columns[],
  tests: readonly { id: string; file?: string }[],
): (TestStats | undefined)[] {
  const [counts, failures, total, most] = Array.from({ length: 4 }, () => new Float64Array(tests.length)) as [
    Float64Array,
    Float64Array,
    Float64Array,
    Float64Array,
  ];
  const last = new Int8Array(tests.length).fill(-1);
  for (const { tests: numbers, endings, ms } of runs.toReversed()) {
    numbers.forEach((test, at) => {
      const outcome = (endings[at] as number) % RETRIED;
      last[test] = outcome;
      if (outcome === SKIPPED) return;
      (counts[test] as number)++;
      (failures[test] as number) += Math.sign(outcome);
      (total[test] as number) += ms[at] as number;
      most[test] = Math.max(most[test] as number, ms[at] as number);
    });
  }
  return tests.map(({ id, file = null }, test) => {
    const [last_outcome, runs = 0] = [OUTCOMES[last[test] as number], counts[test]];
    const times = {
      mean_s: toSeconds((total[test] as number) / (runs || 1)),
      max_s: toSeconds(most[test] as number),
    };
    return (
      last_outcome && {
        test: id,
        file,
        runs,
        failures: failures[test] as number,
        flakes: 0,
        ...times,
        last_outcome,
      }
    );
  });
}

/** After a restore from a backup, a number can stand for another run. */
function keyOf(repo: string, run: RunSummary): string {
  return `${run.id} ${run.startedAt.getTime()} ${sizeOf(run)} ${repo}`;
}

function sizeOf({ counts }: RunSummary): number {
  return sumOf(Object.values(counts), Number);
}

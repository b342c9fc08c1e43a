// A server's cache of runs' results, as columns of numbers. A run never changes, so each is unpacked only once.
// `Store.testTallies` gives the same sums for a command, which asks once and would gain nothing from a cache.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getOrCreate, sumOf } from '../../model/collections.ts';
import { isFailure, type Outcome, type TestName } from '../../model/result.ts';
import { isRetried, outcomeCodeOf, outcomeIn } from '../../store/packed.ts';
import {
  type RunFilter,
  type RunSummary,
  SEARCHED_RUNS,
  type Store,
  type TestTally,
} from '../../store/store.ts';
import { addToTally, emptyTally } from '../../store/tally.ts';
import { narrowedTo, type TestStats, toTestStats } from './stats.ts';

/** At 9 bytes each. A question looks at the latest runs that hold this many, and twice as many are kept. */
const MOST_RESULTS_SEARCHED = 10_000_000;
const MOST_TABLES = 4;

/** One run, with an entry in each list for each of its results. */
interface Columns {
  testNumbers: Uint32Array;
  outcomeCodes: Uint8Array;
  ms: Float32Array;
}

export interface IndexedResult {
  run: RunSummary;
  outcome: Outcome;
  passedAfterRetry: boolean;
  ms: number;
}

/** The tests of some runs, summed up. */
export interface TestTable {
  tests: readonly TestStats[];
  /** The same tests in each order that has been asked for. */
  sorted: Map<string, readonly TestStats[]>;
}

export class ResultIndex {
  readonly #store: Store;
  #numbers = new Map<string, number>();
  #tests: TestName[] = [];
  #columns = new Map<string, Promise<Columns>>();
  #resultsHeld = 0;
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
  async resultsOfTest(repo: string, runs: readonly RunSummary[], test: string): Promise<IndexedResult[]> {
    const { columns, numbers } = await this.#load(repo, runs);
    const number = numbers.get(test) ?? -1;
    return runs.flatMap((run, index) => {
      const { testNumbers, outcomeCodes, ms } = columns[index] as Columns;
      const own: IndexedResult[] = [];
      for (let at = testNumbers.indexOf(number); at >= 0; at = testNumbers.indexOf(number, at + 1)) {
        const code = outcomeCodes[at] as number;
        own.push({
          run,
          outcome: outcomeIn(code),
          passedAfterRetry: isRetried(code),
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
    const tallies = sumUp(columns, tests);
    for (const { testId } of flakes) {
      const own = tallies[numbers.get(testId) ?? -1];
      if (own) own.flakes++;
    }
    const table = { tests: tallies.flatMap((own) => (own ? toTestStats(own) : [])), sorted: new Map() };
    this.#tables.set(key, table);
    for (const old of [...this.#tables.keys()].slice(0, -MOST_TABLES)) this.#tables.delete(old);
    return table;
  }

  async #load(
    repo: string,
    runs: readonly RunSummary[],
  ): Promise<{
    columns: Columns[];
    numbers: ReadonlyMap<string, number>;
    tests: readonly TestName[];
  }> {
    if (this.#resultsHeld > 2 * MOST_RESULTS_SEARCHED)
      [this.#numbers, this.#tests, this.#columns, this.#resultsHeld] = [new Map(), [], new Map(), 0];
    // Another question may start the index afresh meanwhile.
    const [numbers, tests, cache] = [this.#numbers, this.#tests, this.#columns];
    const read = async (run: RunSummary): Promise<Columns> => {
      const results = await this.#store.resultsOf(repo, run.id);
      const { length } = results;
      this.#resultsHeld += length;
      // SQLite answers at once, and other requests would wait for all of the runs.
      await nextTurn();
      const made = {
        testNumbers: new Uint32Array(length),
        outcomeCodes: new Uint8Array(length),
        ms: new Float32Array(length),
      };
      results.forEach((result, at) => {
        const { id, file, durationMs } = result;
        made.testNumbers[at] = getOrCreate(numbers, id, () => tests.push({ id, file }) - 1);
        made.outcomeCodes[at] = outcomeCodeOf(result);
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

/** By each test's number. @param runs the newest first */
function sumUp(runs: readonly Columns[], tests: readonly TestName[]): (TestTally | undefined)[] {
  const tallies = tests.map((): TestTally | undefined => undefined);
  for (const { testNumbers, outcomeCodes, ms } of runs) {
    for (let at = 0; at < testNumbers.length; at++) {
      const number = testNumbers[at] as number;
      const outcome = outcomeIn(outcomeCodes[at] as number);
      tallies[number] ??= emptyTally((tests[number] as TestName).id, tests[number]?.file, outcome);
      addToTally(tallies[number], outcome, ms[at] as number);
    }
  }
  return tallies;
}

/** After a restore from a backup, a number can stand for another run. */
function keyOf(repo: string, run: RunSummary): string {
  return `${run.id} ${run.startedAt.getTime()} ${sizeOf(run)} ${repo}`;
}

function sizeOf({ counts }: RunSummary): number {
  return sumOf(Object.values(counts), Number);
}

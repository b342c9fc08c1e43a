// The tests of a run, gathered into the units that can be run or skipped on their own.
import { addTo, getOrCreate, sumOf } from '../model/collections.ts';
import { isFailure, nameInId, type TestResult } from '../model/result.ts';
import { functionOf } from '../model/selection.ts';
import { TRACE_STATE, type TracedFile } from '../model/trace.ts';

interface PlannedFile {
  /** The number of the unit that each test belongs to. */
  unitOf: Map<string, number>;
  units: { name: string; number: number; tests: string[] }[];
  ends: Map<string, number>;
}

export interface Outcomes {
  results: readonly TestResult[];
  /** For a runner that is traced by file: how often each file ran, which is once for each of its projects. */
  runsPerFile?: ReadonlyMap<string, number>;
  skipsForGood(path: string): boolean;
}

export class Units {
  readonly #files = new Map<string, PlannedFile>();
  #count = 0;

  /** @param isWhole its tests hand state to each other, so none can run alone */
  plan(path: string, tests: readonly [name: string, unit: string][], isWhole: boolean): void {
    if (this.#files.has(path)) return;
    const merged = new Set(tests.map(([, unit]) => unit));
    const byUnit = new Map<string, string[]>(tests.length === 0 ? [['', []]] : []);
    for (const [name, unit] of tests) {
      // Once some of a function's parameters go by the function, all of them do.
      const own = merged.has(functionOf(name)) ? functionOf(name) : unit;
      addTo(byUnit, isWhole ? '' : own, name);
    }
    const units = [...byUnit].map(([name, tests]) => ({ name, tests, number: this.#count++ }));
    const unitOf = new Map(units.flatMap(({ tests, number }) => tests.map((test) => [test, number])));
    this.#files.set(path, { unitOf, units, ends: new Map() });
  }

  numberOf(path: string, test: string): number | undefined {
    return this.#files.get(path)?.unitOf.get(test);
  }

  end(path: string, test: string): void {
    const ends = this.#files.get(path)?.ends;
    ends?.set(test, (ends.get(test) ?? 0) + 1);
  }

  /** In the order of their units' numbers. */
  finish({ results, runsPerFile, skipsForGood }: Outcomes): Omit<TracedFile, 'node'>[] {
    const resultsOf = new Map<string, Map<string, TestResult[]>>();
    for (const result of results) {
      const { id, file = '' } = result;
      const planned = this.#files.get(file);
      const name = nameInId(id, file);
      const test = [name, name.replace(/ #\d+$/, '')].find((one) => planned?.unitOf.has(one)) ?? '';
      addTo(
        getOrCreate(resultsOf, file, () => new Map<string, TestResult[]>()),
        test,
        result,
      );
    }
    return [...this.#files].map(([path, { units, ends }]) => {
      const own = resultsOf.get(path);
      const judged = units.map(({ name, tests }) => {
        const seen = [...new Set([...tests, ...(name === '' ? [''] : [])])].flatMap(
          (test) => own?.get(test) ?? [],
        );
        const runs = runsPerFile ? (runsPerFile.get(path) ?? Number.POSITIVE_INFINITY) : 1;
        const hasEnded = tests.every((test) => own?.has(test) && (ends.get(test) ?? 0) >= runs);
        const ms = Math.round(sumOf(seen, ({ durationMs }) => durationMs) * 10) / 10;
        return { state: hasEnded ? stateOf(seen, () => skipsForGood(path)) : TRACE_STATE.none, ms };
      });
      return {
        path,
        names: units.map(({ name }) => name),
        states: judged.map(({ state }) => state).join(''),
        ms: judged.map(({ ms }) => ms),
      };
    });
  }
}

function stateOf(results: readonly TestResult[], skipsForGood: () => boolean): string {
  if (results.some(({ outcome, passedAfterRetry }) => isFailure(outcome) || passedAfterRetry))
    return TRACE_STATE.none;
  const hasSkips = results.some(
    ({ outcome, failedAsExpected }) => outcome === 'skipped' && !failedAsExpected,
  );
  return hasSkips && !skipsForGood() ? TRACE_STATE.skipped : TRACE_STATE.passed;
}

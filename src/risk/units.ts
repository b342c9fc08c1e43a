// The smallest pieces of a selection that can be ranked, with what is known of each.
import { groupBy, median, sumOf } from '../model/collections.ts';
import { testId } from '../model/result.ts';
import { type Cause, functionOf, type NamedTest, type Selection } from '../model/selection.ts';
import type { Suite } from '../model/suite.ts';
import { functionKey, type Past, spotless, type TrackRecord } from '../model/track-record.ts';
import { linkWeight } from './link.ts';

/** A test function with all of its selected parameters where a trace names them, and otherwise a file. */
export interface Unit {
  suite: Suite;
  file: string;
  name?: string;
  /** The most direct of its tests'. */
  cause: Cause;
  /** How many tests a function's parameters make. */
  cases?: number;
  /** Undefined for a test that has never run. */
  record?: TrackRecord;
  flakes: number;
  ms: number;
  /** No run has timed it, so `ms` is what others take. */
  isGuessed: boolean;
}

/** Where nothing has ever been timed. */
export const GUESSED_FILE_MS = 1000;
const GUESSED_TEST_MS = 100;

type Draft = Omit<Unit, 'ms' | 'isGuessed'> & { ms?: number };

export function unitsOf({ suites }: Selection, past: Past): Unit[] {
  const flakes = tallyFlakes(past.flakes);
  const fileMs = (file: string): number | undefined =>
    past.records.get(file)?.ms ?? past.fileDurations.get(file);
  return suites.flatMap(({ suite, selected, skipped, named }) => {
    const drafts = [...selected].flatMap(([file, cause]): Draft[] => {
      const [tests, record] = [named?.get(file), past.records.get(file)];
      if (!tests) return [{ suite, file, cause, record, flakes: flakes.get(file) ?? 0, ms: fileMs(file) }];
      const usual = spotless(record);
      return [...groupBy(tests, ({ name }) => functionOf(name))].map(([name, cases]) => {
        const key = testId(file, name);
        const own = past.records.get(key);
        return {
          suite,
          file,
          name,
          cause: mostDirect(cases),
          cases: cases.length,
          record: own ?? usual,
          flakes: flakes.get(key) ?? 0,
          ms: tracedMs(cases) ?? own?.ms,
        };
      });
    });
    const ofFiles = [...selected.keys(), ...skipped.keys()].flatMap((file) => fileMs(file) ?? []);
    const ofTests = drafts.flatMap(({ name, ms }) => (name === undefined ? [] : (ms ?? [])));
    const guesses = { file: median(ofFiles) ?? GUESSED_FILE_MS, test: median(ofTests) ?? GUESSED_TEST_MS };
    return drafts.map((draft) => ({
      ...draft,
      ms: draft.ms ?? (draft.name === undefined ? guesses.file : guesses.test),
      isGuessed: draft.ms === undefined,
    }));
  });
}

function mostDirect(tests: readonly NamedTest[]): Cause {
  return tests
    .map(({ cause }) => cause)
    .reduce((best, cause) => (linkWeight(cause) > linkWeight(best) ? cause : best));
}

function tracedMs(tests: readonly NamedTest[]): number | undefined {
  const isTimed = tests.some(({ ms, cause }) => ms > 0 || cause.evidence === 'trace');
  return isTimed ? sumOf(tests, ({ ms }) => ms) : undefined;
}

/** By function and by file. */
function tallyFlakes(byTest: Past['flakes']): Map<string, number> {
  const tally = new Map<string, number>();
  for (const [id, count] of byTest) {
    const [file = id] = id.split('::', 1);
    for (const key of new Set([file, functionKey({ id, file })]))
      tally.set(key, (tally.get(key) ?? 0) + count);
  }
  return tally;
}

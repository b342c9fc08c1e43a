// What is remembered of a test's past, in a form that each run can update without reading the runs before it.
import { getOrCreate } from './collections.ts';
import { isFailure, nameInId, type TestName, type TestResult, testId } from './result.ts';
import { functionOf } from './selection.ts';

export interface TrackRecord {
  runs: number;
  failures: number;
  isFailing: boolean;
  /** In milliseconds since 1970. */
  seenAt: number;
  failedAt?: number;
  /** The runs that it entered without being red, and those of them in which it failed. Both fade. */
  chances: number;
  breaks: number;
  /** A running mean over about `timings` runs. */
  ms?: number;
  timings: number;
  /** How many results it had when it was last timed. */
  tests: number;
}

/** For each test file, and for each test function that has ever failed. */
export type TrackRecords = Map<string, TrackRecord>;

/** All that tests are ranked by, besides the change. */
export interface Past {
  records: TrackRecords;
  /** How many of a test's failures were chance, by its ID. */
  flakes: Map<string, number>;
  /** For the files that ran only in other variants. */
  fileDurations: Map<string, number>;
}

export interface TrackedRun {
  results: readonly TestResult[];
  startedAt: Date;
  /** Whether these many results are all of the file's, given how many it last had. */
  isWhole(file: string, tests: number, testsBefore: number): boolean;
}

export interface Memory {
  /** In runs. */
  halfLife: number;
  timings: number;
}

export const MEMORY: Memory = { halfLife: 60, timings: 3 };

const BLANK: TrackRecord = {
  runs: 0,
  failures: 0,
  isFailing: false,
  seenAt: 0,
  chances: 0,
  breaks: 0,
  timings: 0,
  tests: 0,
};

interface Showing {
  file: string;
  hasFailed: boolean;
  ms: number;
  tests: number;
}

/** The key of a test's function, which stands for all of its parameters. */
export function functionKey({ id, file = id }: TestName): string {
  return testId(file, functionOf(nameInId(id, file)));
}

export function track(records: TrackRecords, run: TrackedRun, memory = MEMORY): void {
  const showings = new Map<string, Showing>();
  const unloaded = new Set<string>();
  const show = (key: string, file: string, { outcome, durationMs }: TestResult): void => {
    const showing = getOrCreate(showings, key, () => ({ file, hasFailed: false, ms: 0, tests: 0 }));
    showing.hasFailed ||= isFailure(outcome);
    showing.ms += durationMs;
    showing.tests++;
  };
  const failing = new Set(run.results.filter(({ outcome }) => isFailure(outcome)).map(functionKey));
  for (const result of run.results) {
    const { id, file, outcome } = result;
    if (file === undefined) continue;
    if (id === file && isFailure(outcome)) unloaded.add(file);
    const key = functionKey(result);
    if (key !== file && (failing.has(key) || records.has(key))) show(key, file, result);
    show(file, file, result);
  }
  const updated = [...showings].map(([key, showing]): [string, TrackRecord] => {
    const { file, hasFailed, tests } = showing;
    const before = records.get(key) ?? spotless(records.get(file)) ?? BLANK;
    const after = advance(before, hasFailed, run.startedAt.getTime(), memory);
    const isTimed = key !== file || (!unloaded.has(file) && run.isWhole(file, tests, before.tests));
    return [key, isTimed ? timed(after, showing, memory) : after];
  });
  for (const [key, record] of updated) records.set(key, record);
}

/** The record of a function that has passed whenever its file ran. */
export function spotless(ofFile: TrackRecord | undefined): TrackRecord | undefined {
  return ofFile && { ...BLANK, runs: ofFile.runs, chances: ofFile.chances, seenAt: ofFile.seenAt };
}

/** A test that stays red has broken once, however long that lasts. */
function advance(record: TrackRecord, hasFailed: boolean, at: number, { halfLife }: Memory): TrackRecord {
  const fading = 0.5 ** (1 / halfLife);
  return {
    ...record,
    runs: record.runs + 1,
    isFailing: hasFailed,
    seenAt: Math.max(record.seenAt, at),
    ...(hasFailed && { failures: record.failures + 1, failedAt: Math.max(record.failedAt ?? at, at) }),
    ...(!record.isFailing && {
      chances: record.chances * fading + 1,
      breaks: record.breaks * fading + Number(hasFailed),
    }),
  };
}

function timed(record: TrackRecord, { ms, tests }: Showing, memory: Memory): TrackRecord {
  const timings = Math.min(record.timings + 1, memory.timings);
  const mean = record.ms ?? ms;
  return { ...record, timings, tests, ms: mean + (ms - mean) / timings };
}

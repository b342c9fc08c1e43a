// A run's results as one value: a version byte, then deflated JSON with one list per field. Like values sit
// side by side, which deflates well, and JSON.parse outruns a decoder written in JavaScript.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { getOrCreate } from '../model/collections.ts';
import type { Outcome, TestResult } from '../model/result.ts';

/** A local store spells the names out, which spares each command a look-up. A shared one keeps each name once. */
const FORMAT = { spelled: 1, numbered: 2 };
const TICKS_PER_MS = 10;
const OUTCOMES: readonly Outcome[] = ['passed', 'failed', 'errored', 'skipped'];
const RETRIED = 4;

export interface RunContent {
  /** Messages are not packed. */
  results: readonly TestResult[];
  wholeFiles: readonly string[];
}

interface Endings {
  outcome: number[];
  ticks: number[];
}

interface Spelled extends Endings {
  files: string[];
  /** Each result's place in `files`, or -1. */
  file: number[];
  /** What follows the file's path in the ID; in a list where the ID does not start with that path. */
  name: (string | [string])[];
  whole: number[];
}

/** With the numbers of the `names` table, and 0 for no file. Packed, each is its distance from the one before. */
export interface Numbered extends Endings {
  test: number[];
  file: number[];
  whole: number[];
}

export function pack({ results, wholeFiles }: RunContent): Uint8Array {
  const places = new Map<string, number>();
  const placeOf = (file: string): number => getOrCreate(places, file, () => places.size);
  return packJson(FORMAT.spelled, {
    file: results.map(({ file }) => (file === undefined ? -1 : placeOf(file))),
    name: results.map(({ id, file = '' }) => (id.startsWith(file) ? id.slice(file.length) : [id])),
    ...endingsOf(results),
    whole: wholeFiles.map(placeOf),
    files: [...places.keys()],
  } satisfies Spelled);
}

export function packNumbered(
  { results, wholeFiles }: RunContent,
  numberOf: (name: string) => number,
): Uint8Array {
  const steps = (names: readonly (string | undefined)[]): number[] =>
    names
      .map((name) => (name === undefined ? 0 : numberOf(name)))
      .map((number, at, all) => number - (all[at - 1] ?? 0));
  return packJson(FORMAT.numbered, {
    test: steps(results.map(({ id }) => id)),
    file: steps(results.map(({ file }) => file)),
    ...endingsOf(results),
    whole: steps(wholeFiles),
  } satisfies Numbered);
}

export function unpack(packed: Uint8Array): RunContent | Numbered {
  if (packed[0] === FORMAT.numbered) {
    const columns = unpackJson<Numbered>(packed, FORMAT.numbered, 'a run');
    for (const steps of [columns.test, columns.file, columns.whole])
      for (let at = 1; at < steps.length; at++) (steps[at] as number) += steps[at - 1] as number;
    return columns;
  }
  const columns = unpackJson<Spelled>(packed, FORMAT.spelled, 'a run');
  const results = columns.name.map((name, at) => {
    const file = columns.files[columns.file[at] ?? -1];
    return resultAt(columns, at, typeof name === 'string' ? (file ?? '') + name : name[0], file);
  });
  return { results, wholeFiles: columns.whole.flatMap((place) => columns.files[place] ?? []) };
}

export function resultAt(endings: Endings, at: number, id: string, file: string | undefined): TestResult {
  const code = endings.outcome[at] ?? 0;
  const result: TestResult = {
    id,
    outcome: outcomeIn(code),
    durationMs: (endings.ticks[at] ?? 0) / TICKS_PER_MS,
  };
  if (file !== undefined) result.file = file;
  if (isRetried(code)) result.passedAfterRetry = true;
  return result;
}

function endingsOf(results: readonly TestResult[]): Endings {
  return {
    outcome: results.map(outcomeCodeOf),
    ticks: results.map(({ durationMs }) => Math.round(durationMs * TICKS_PER_MS)),
  };
}

/** A result's outcome, and whether it needed a retry, as one small number. */
export function outcomeCodeOf({ outcome, passedAfterRetry }: TestResult): number {
  return OUTCOMES.indexOf(outcome) + (passedAfterRetry ? RETRIED : 0);
}

export function outcomeIn(code: number): Outcome {
  return OUTCOMES[code % RETRIED] ?? 'errored';
}

export function isRetried(code: number): boolean {
  return code >= RETRIED;
}

export function packJson(format: number, value: unknown): Uint8Array {
  return Buffer.concat([Uint8Array.of(format), deflateRawSync(JSON.stringify(value))]);
}

export function unpackJson<Value>(packed: Uint8Array, format: number, what: string): Value {
  if (packed[0] !== format)
    throw new Error(`${what} is packed in format ${packed[0]}, unknown to this release`);
  return JSON.parse(inflateRawSync(packed.subarray(1)).toString());
}

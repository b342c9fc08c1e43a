// A run's results as one value: a version byte, then deflated JSON with one list per field. Like values sit
// side by side, which deflates well, and JSON.parse outruns a decoder written in JavaScript.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { getOrCreate } from '../model/collections.ts';
import type { Outcome, TestResult } from '../model/result.ts';

const FORMAT = 1;
const TICKS_PER_MS = 10;
const OUTCOMES: readonly Outcome[] = ['passed', 'failed', 'errored', 'skipped'];
const RETRIED = 4;

export interface RunContent {
  /** Messages are not packed. */
  results: readonly TestResult[];
  wholeFiles: readonly string[];
}

interface Columns {
  files: string[];
  /** Each result's place in `files`, or -1. */
  file: number[];
  /** What follows the file's path in the ID; in a list where the ID does not start with that path. */
  name: (string | [string])[];
  outcome: number[];
  ticks: number[];
  whole: number[];
}

export function pack({ results, wholeFiles }: RunContent): Uint8Array {
  const places = new Map<string, number>();
  const placeOf = (file: string): number => getOrCreate(places, file, () => places.size);
  const columns: Columns = {
    file: results.map(({ file }) => (file === undefined ? -1 : placeOf(file))),
    name: results.map(({ id, file = '' }) => (id.startsWith(file) ? id.slice(file.length) : [id])),
    outcome: results.map(
      (result) => OUTCOMES.indexOf(result.outcome) + (result.passedAfterRetry ? RETRIED : 0),
    ),
    ticks: results.map(({ durationMs }) => Math.round(durationMs * TICKS_PER_MS)),
    whole: wholeFiles.map(placeOf),
    files: [...places.keys()],
  };
  return Buffer.concat([Uint8Array.of(FORMAT), deflateRawSync(JSON.stringify(columns))]);
}

export function unpack(packed: Uint8Array): RunContent {
  if (packed[0] !== FORMAT)
    throw new Error(`a run is packed in format ${packed[0]}, unknown to this release`);
  const columns: Columns = JSON.parse(inflateRawSync(packed.subarray(1)).toString());
  const results = columns.name.map((name, index) => {
    const file = columns.files[columns.file[index] ?? -1];
    const code = columns.outcome[index] ?? 0;
    const result: TestResult = {
      id: typeof name === 'string' ? (file ?? '') + name : name[0],
      outcome: OUTCOMES[code % RETRIED] ?? 'errored',
      durationMs: (columns.ticks[index] ?? 0) / TICKS_PER_MS,
    };
    if (file !== undefined) result.file = file;
    if (code >= RETRIED) result.passedAfterRetry = true;
    return result;
  });
  return { results, wholeFiles: columns.whole.flatMap((place) => columns.files[place] ?? []) };
}

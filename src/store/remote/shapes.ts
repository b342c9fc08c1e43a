// The store's values as JSON: a time in ISO 8601, a map as its entries, bytes in base64. Each schema reads one back.
import * as z from 'zod';
import { MOST_KEPT_OF_A_SELECTION, type RunSelection } from '../../model/run-selection.ts';
import { MISS_CAUSES, type ShadowResult } from '../../model/shadow.ts';
import type { Past } from '../../model/track-record.ts';
import { type Failure, type QuarantineEntry, VERDICTS } from '../../model/triage.ts';
import {
  type Detection,
  type Flake,
  MOST_RECORDINGS_READ,
  type NewRecording,
  type NewRun,
  type RunFilter,
  type RunSummary,
  type TestTally,
} from '../store.ts';

export function toJson(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key, replaced: unknown) {
    const own = this[key];
    if (own instanceof Map) return [...own];
    return own instanceof Uint8Array
      ? Buffer.from(own.buffer, own.byteOffset, own.length).toString('base64')
      : replaced;
  });
}

/** Each check aborts, so that a list of a million faults is refused at its first. */
const abort = true;

/** In ISO 8601 any other year is written with a sign, which no client reads. */
function isWritable(date: Date): boolean {
  return date.getUTCFullYear() > 0 && date.getUTCFullYear() < 10_000;
}

/** PostgreSQL indexes these, up to four to an entry, and an entry holds 2,700 bytes. */
function indexedText(bytes: number): z.ZodString {
  const error = `Expected at most ${bytes} bytes, and no NUL`;
  return z
    .string()
    .refine((text) => Buffer.byteLength(text) <= bytes && !text.includes('\0'), { error, abort });
}

export const label = indexedText(500);
export const path = indexedText(2000);
export const text = z.string();
export const count = z
  .int({ abort })
  .min(0, { abort })
  .max(2 ** 31 - 1, { abort });
export const time = z.iso
  .datetime({ offset: true, abort })
  .transform((iso) => new Date(iso))
  .refine(isWritable, { error: 'Expected a year from 1 to 9999', abort });
const amount = z.number().min(0, { abort }).max(1e15, { abort });
export const bytes = z
  .string()
  .meta({ contentEncoding: 'base64' })
  .transform((encoded): Uint8Array => Buffer.from(encoded, 'base64'));

export function mapOf<Key extends z.ZodType, Value extends z.ZodType>(
  key: Key,
  value: Value,
): z.ZodType<Map<z.output<Key>, z.output<Value>>> {
  return z
    .array(z.tuple([key, value]))
    .transform((entries) => new Map(entries as [z.output<Key>, z.output<Value>][]));
}

export const outcome = z.enum(['passed', 'failed', 'errored', 'skipped']);
export const counts = z.object({ passed: count, failed: count, skipped: count });
export const verdict = z.enum(VERDICTS);
export const way = z.object({ signature: text, site: text.optional(), origin: text.optional() });

export const result = z.object({
  id: text,
  file: path.optional(),
  outcome,
  durationMs: amount,
  message: text.optional(),
  way: way.optional(),
  passedAfterRetry: z.boolean().optional(),
  failedAsExpected: z.boolean().optional(),
});

const lead = z.object({
  link: z.object({
    reach: z.enum(['direct', 'indirect', 'possible', 'none', 'unknown']),
    reason: text,
    isTraced: z.boolean().optional(),
  }),
  isListed: z.boolean(),
});

export const source = z.enum(['run', 'record', 'detect']);

const runFacts = z.object({
  source,
  commit: label.optional(),
  baseCommit: label.optional(),
  tree: label.optional(),
  branch: label.optional(),
  trusted: z.boolean(),
  complete: z.boolean(),
  variant: label,
  shard: label.optional(),
  budget: z.union([z.literal('rest'), z.object({ leftOut: count })]).optional(),
  ciRunId: label.optional(),
  attempt: count.optional(),
  startedAt: time,
  code: label.optional(),
  environment: label.optional(),
  reportsStamp: label.optional(),
  problems: z.array(z.object({ suite: text, message: text })).optional(),
  coveragePct: amount.optional(),
  timeSavedMs: amount.optional(),
  checkoutId: label.optional(),
});

const keptList = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).max(MOST_KEPT_OF_A_SELECTION);

export const runSelection: z.ZodType<RunSelection> = z.object({
  mode: z.enum(['full', 'selective']),
  reason: text,
  is_shadow: z.boolean(),
  selected_files: count,
  total_files: count,
  changed_files: keptList(text),
  costs: keptList(z.object({ file: text.nullable(), kind: text, time_s: amount })),
  tests: keptList(z.object({ test: text, reason: text })),
  test_count: count,
});

export const newRun: z.ZodType<Omit<NewRun, 'repo'>> = runFacts.extend({
  dealing: label.optional(),
  fileOrder: z.array(path).optional(),
  reportDigest: label.optional(),
  selection: runSelection.optional(),
  results: z.array(result),
  wholeFiles: z.array(path),
  inquiry: z
    .object({
      baseLine: z.array(label).max(10_000),
      baseTree: label.optional(),
      windowDays: count.max(36_500),
      leads: mapOf(text, lead),
    })
    .optional(),
});

export const runSummary: z.ZodType<RunSummary> = runFacts.extend({
  id: count,
  counts,
  durationMs: z.number(),
});

export const runFilter: z.ZodType<Omit<RunFilter, 'repo'>> = z.object({
  branch: label.optional(),
  variant: label.optional(),
  id: count.optional(),
  onlyTrusted: z.boolean().optional(),
  checkoutId: label.optional(),
  ciRunId: label.optional(),
  reportsStamp: label.optional(),
  since: time.optional(),
  until: time.optional(),
  olderThan: z.object({ id: count, startedAt: time }).optional(),
});

export const recheck = z.object({
  setting: z.enum(['alone', 'in order', 'base']),
  outcome: z.enum(['passed', 'failed', 'failed otherwise', 'absent']),
});

export const failure: z.ZodType<Failure> = z.object({
  testId: text,
  message: text.optional(),
  dossier: lead.extend({
    file: text.optional(),
    way,
    bar: z.enum(['build error', 'most tests failed']).optional(),
    sameContent: z.object({ runId: count, company: z.enum(['same', 'more', 'fewer']) }).optional(),
    base: z
      .object({
        outcome: z.enum(['passed', 'failed', 'failed otherwise', 'skipped']),
        runId: count,
        commit: text.optional(),
        streak: count,
        isCurrent: z.boolean(),
      })
      .optional(),
    flakes: z.object({ sameWay: count, otherWay: count, unknownWay: count, windowDays: count }),
    rechecks: z.array(recheck),
  }),
});

export const past: z.ZodType<Past> = z.object({
  records: mapOf(
    text,
    z.object({
      runs: count,
      failures: count,
      isFailing: z.boolean(),
      seenAt: z.number(),
      failedAt: z.number().optional(),
      chances: z.number(),
      breaks: z.number(),
      ms: z.number().optional(),
      timings: count,
      tests: count,
    }),
  ),
  flakes: mapOf(text, count),
  fileDurations: mapOf(text, z.number()),
});

export const shadowMiss = z.object({
  test: text,
  cause: z.enum(MISS_CAUSES),
  verdict,
  rule: text.nullable(),
});

export const shadowResult: z.ZodType<ShadowResult> = z.object({
  selective: z.boolean(),
  tests: count,
  selected: count,
  test_time_s: amount,
  time_saved_s: amount,
  caught: count,
  misses: z.array(shadowMiss),
  flaky: count,
  pre_existing: count,
});

export const testTally: z.ZodType<TestTally> = z.object({
  testId: text,
  file: text.optional(),
  runs: count,
  failures: count,
  flakes: count,
  meanMs: z.number(),
  maxMs: z.number(),
  lastOutcome: outcome,
});

export const flake: z.ZodType<Flake> = z.object({
  testId: text,
  runId: count,
  seenAt: time,
  branch: text.optional(),
  variant: text,
  trusted: z.boolean(),
  way: way.optional(),
  proof: z.enum(['same content', 'retry', 're-run']),
});

export const detectionKind = z.enum(['flaky', 'order_dependent']);

export const detection: z.ZodType<Detection> = z.object({
  testId: text,
  variant: label,
  detectedAt: time,
  kind: detectionKind,
  outcomes: z.array(z.enum(['passed', 'failed'])),
  seed: count.optional(),
});

export const quarantineSource = z.enum(['manual', 'policy']);

export const quarantineEntry: z.ZodType<QuarantineEntry> = z.object({
  testId: text,
  ticket: text,
  reason: text.optional(),
  source: quarantineSource,
  addedAt: time,
  expiresAt: time,
  releasedAt: time.optional(),
  ways: z.array(way),
  passes: count,
  disabled: z.boolean().optional(),
});

export const flakyPolicy = z.object({
  quarantineAfter: count.max(1000),
  quarantineDays: count.min(1).max(365),
  releaseAfter: count.max(1000),
  repeatNew: count.max(100),
});

/** Clients name cache files after it. */
export const recordingId = z.string().regex(/^[\w-]{1,64}$/, { abort });

export const recordingKey = z.object({ suite: label, environment: label });

export const newRecording: z.ZodType<Omit<NewRecording, 'repo'>> = recordingKey.extend({
  id: recordingId,
  scope: label,
  shard: label.optional(),
  branch: label.optional(),
  trusted: z.boolean(),
  tree: label,
  recordedAt: time,
  worth: mapOf(recordingId, amount).refine(
    ({ size }) => size <= 2 * MOST_RECORDINGS_READ,
    'Expected fewer entries',
  ),
  packed: bytes,
});

export const storedRecordings = z.object({
  recordings: z.array(z.object({ id: recordingId, recordedAt: time, packed: bytes })),
  areOnlyElsewhere: z.boolean(),
});

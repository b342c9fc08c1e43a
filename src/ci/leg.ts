// What one job tells the job that sums up. It travels as an artifact, so a matrix needs no server.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { groupBy, sumOf, unique } from '../model/collections.ts';
import { testId } from '../model/result.ts';
import { MISS_CAUSES } from '../model/shadow.ts';
import { VERDICTS } from '../model/triage.ts';
import type { SelectionReport } from '../operations/select/index.ts';
import type { VerdictEntry } from '../operations/triage/report.ts';
import { readText, writeAtomically } from '../system/files.ts';
import { redact } from '../system/secrets.ts';

/** The ways in which tests can be left with no verdict. */
export const GAPS = {
  unfinished: 'a runner did not get to the end',
  cancelled: 'the tests were cancelled',
  unexplained: 'the job failed, and no failing test shows why',
  unreported: 'tests failed, and some selected files are in no report',
  absent: 'it left no results',
  unreadable: 'its results cannot be read',
  unrecorded: 'its results could not be recorded',
  no_history: 'the stored history could not be read',
} as const;

export type Gap = keyof typeof GAPS;

const MOST_LISTED = 500;
const count = z.number().nonnegative();

export const SELECTED = z.object({
  mode: z.enum(['full', 'selective']),
  reason: z.string(),
  /** Test files. */
  selected: count,
  total: count,
  time_saved_s: count.nullable(),
  /** The riskiest, and how many there are in all. */
  tests: z.array(z.object({ test: z.string(), reason: z.string() })),
  test_count: count,
  left_out: z.array(z.string()),
  left_out_count: count,
  is_shadow: z.boolean(),
});

const LEG = z.object({
  thresher_leg: z.literal(1),
  /** Undefined for a run that only the server knows. */
  slot: z.object({ job: z.string(), index: count, total: count.max(1000), turn: count }).optional(),
  variant: z.string(),
  shard: z.string().optional(),
  directory: z.string(),
  selection: SELECTED.optional(),
  /** Undefined where there are no results. */
  counts: z.object({ passed: count, failed: count, skipped: count }).optional(),
  verdicts: z.array(
    z.object({
      test: z.string(),
      verdict: z.enum(VERDICTS),
      confidence: z.enum(['high', 'medium', 'low']),
      reason: z.string(),
      quarantined: z.boolean(),
    }),
  ),
  /** New or edited tests that failed when they were repeated. */
  new_flakes: z.array(z.string()),
  gaps: z.array(z.enum(Object.keys(GAPS) as Gap[])),
  /** False where its failures were let through, and so explain no job that failed. */
  failed_job: z.boolean().optional(),
  shadow: z
    .object({
      selective: z.boolean(),
      tests: count,
      selected: count,
      test_time_s: count,
      time_saved_s: count,
      caught: count,
      flaky: count,
      pre_existing: count,
      misses: z.array(
        z.object({
          test: z.string(),
          cause: z.enum(MISS_CAUSES),
          verdict: z.enum(VERDICTS),
          rule: z.string().nullable(),
        }),
      ),
    })
    .nullish(),
});

export type Selected = z.infer<typeof SELECTED>;
export type Leg = z.infer<typeof LEG>;

export const EMPTY_LEG: Leg = {
  thresher_leg: 1,
  variant: '',
  directory: '',
  verdicts: [],
  new_flakes: [],
  gaps: [],
};

export function toSelected(report: SelectionReport): Selected {
  const { mode, reason, suites, tests, time_saved_s, budget, shadow } = report;
  const leftOut = shadow ? [] : (budget?.left_out_tests ?? []);
  return {
    mode,
    reason,
    selected: sumOf(suites, ({ selected }) => selected),
    total: sumOf(suites, ({ total }) => total),
    time_saved_s,
    tests: tests
      .slice(0, MOST_LISTED)
      .map(({ file, name = '', reason }) => ({ test: testId(file, name), reason })),
    test_count: tests.length,
    left_out: leftOut.slice(0, MOST_LISTED).map(({ file, name = '' }) => testId(file, name)),
    left_out_count: leftOut.length,
    is_shadow: shadow !== null,
  };
}

/** With neither message nor signature, since a comment is public. */
export function toVerdicts(entries: readonly VerdictEntry[]): Leg['verdicts'] {
  return entries.map(({ test, verdict, confidence, reasons: [reason = ''], quarantined }) => ({
    test,
    verdict,
    confidence,
    reason,
    quarantined,
  }));
}

export function labelOf({ slot, variant, shard, directory }: Leg): string {
  const isNumbered = slot !== undefined && slot.total > 1 && !variant && !shard;
  return [slot?.job, isNumbered && `#${slot.index}`, directory, variant, shard].filter(Boolean).join(' ');
}

export function toJson(value: object): string {
  return JSON.stringify(value, (_, part) => (typeof part === 'string' ? redact(part) : part));
}

/** @returns a name that no other leg of the CI run has, and the file */
export function writeLeg(folder: string, leg: Leg): { name: string; file: string } {
  const name = `thresher-leg-${randomUUID()}`;
  const file = join(folder, `${name}.json`);
  writeAtomically(file, toJson(leg));
  // The template writes it first, so that a job in which thresher never starts is not overlooked.
  rmSync(join(folder, 'pending.json'), { force: true });
  return { name, file };
}

export function readLegs(folder: string): Leg[] {
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return latestOf(files.flatMap((file) => (file.endsWith('.json') ? readLeg(join(folder, file)) : [])));
}

function readLeg(path: string): Leg {
  try {
    return LEG.parse(JSON.parse(readText(path) ?? ''));
  } catch {
    return { ...EMPTY_LEG, gaps: ['unreadable'] };
  }
}

/** A re-run takes the place of the jobs that it repeats, and leaves the others standing. */
function latestOf(legs: readonly Leg[]): Leg[] {
  const placeOf = ({ slot, variant, shard, directory }: Leg): string =>
    JSON.stringify([slot?.job, slot?.index, variant, shard, directory]);
  const latest = [...groupBy(legs, placeOf).values()].flatMap((alike) => {
    const turns = unique(alike.map(({ slot }) => slot?.turn ?? 0)).sort((one, other) => one - other);
    const byTurn = turns.map((turn) => alike.filter(({ slot }) => (slot?.turn ?? 0) === turn));
    // Two calls of one reusable workflow look alike. If only one was repeated, it is not known which.
    const most = Math.max(...byTurn.map(({ length }) => length));
    return byTurn.slice(byTurn.findLastIndex(({ length }) => length === most)).flat();
  });
  return latest.sort((one, other) => labelOf(one).localeCompare(labelOf(other), 'en', { numeric: true }));
}

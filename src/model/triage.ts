import { groupBy } from './collections.ts';
import type { Counts, TestResult } from './result.ts';
import { signatureOf, type Way } from './signature.ts';
import { counted, grouped } from './wording.ts';

/** From the one that most needs attention. */
export const VERDICTS = ['new_regression', 'unknown', 'flaky', 'pre_existing'] as const;

export type Verdict = (typeof VERDICTS)[number];
export type Confidence = 'high' | 'medium' | 'low';

/** A test that fails in several variants counts once, under its worst verdict. */
export function countVerdicts(
  entries: readonly { test: string; verdict: Verdict }[],
): Record<Verdict, number> {
  const counts = { new_regression: 0, unknown: 0, flaky: 0, pre_existing: 0 };
  for (const [first] of groupBy(worstFirst(entries), ({ test }) => test).values())
    if (first) counts[first.verdict]++;
  return counts;
}

export function worstFirst<Entry extends { verdict: Verdict }>(entries: readonly Entry[]): Entry[] {
  return entries.toSorted((one, other) => VERDICTS.indexOf(one.verdict) - VERDICTS.indexOf(other.verdict));
}

/** "2 new regressions, 1 flaky". */
export function describeVerdicts(counts: Record<Verdict, number>): string {
  const parts = {
    new_regression: counted(counts.new_regression, 'new regression'),
    unknown: `${grouped(counts.unknown)} unknown`,
    flaky: `${grouped(counts.flaky)} flaky`,
    pre_existing: `${grouped(counts.pre_existing)} pre-existing`,
  };
  return VERDICTS.flatMap((verdict) => (counts[verdict] > 0 ? parts[verdict] : [])).join(', ');
}

export const WINDOW_DAYS = 90;
export const DAY_MS = 86_400_000;

/** Undefined for a window of 0 days, which is all of history. */
export function windowStart(days = WINDOW_DAYS, end = new Date()): Date | undefined {
  return days > 0 ? new Date(end.getTime() - days * DAY_MS) : undefined;
}

/** How the change reaches a test. */
export interface Link {
  /** `possible` is a doubt that selects the test; `unknown` means that the change itself is not known. */
  reach: 'direct' | 'indirect' | 'possible' | 'none' | 'unknown';
  reason: string;
  /** A trace shows it. */
  isTraced?: boolean;
}

/** What only the checkout can tell of a failure. */
export interface Lead {
  link: Link;
  /** It is in `known_flaky`. */
  isListed: boolean;
}

const NO_LEAD: Lead = {
  link: { reach: 'unknown', reason: 'the change is not known' },
  isListed: false,
};

/** One experiment on a failure. */
export interface Recheck {
  /** `in order` is with every test of the run that failed. */
  setting: 'alone' | 'in order' | 'base';
  outcome: 'passed' | 'failed' | 'failed otherwise' | 'absent';
}

/** The default branch's latest result at or before the base. */
export interface BaseResult {
  outcome: 'passed' | 'failed' | 'failed otherwise' | 'skipped';
  runId: number;
  /** For a failure: the oldest commit of the streak. */
  commit?: string;
  /** How many runs in a row ended so. Counted only for `failed`. */
  streak: number;
  /** It speaks for the base itself: nothing untested lies between. */
  isCurrent: boolean;
}

/**
 * All that bears on a failure. It is gathered when the run is stored, from the runs before it, and only the run's own
 * rechecks are ever added. This is a stored format.
 */
export interface Dossier extends Lead {
  file?: string;
  way: Way;
  /** Why it cannot be a flake. */
  bar?: 'build error' | 'most tests failed';
  /** A run in which it passed on the same content, with the same tests beside it, with more, or not after them all. */
  sameContent?: { runId: number; company: 'same' | 'more' | 'fewer' };
  base?: BaseResult;
  /** A retry may leave no message, and so no way. */
  flakes: { sameWay: number; otherWay: number; unknownWay: number; windowDays: number };
  rechecks: Recheck[];
}

export interface Failure {
  testId: string;
  message?: string;
  dossier: Dossier;
}

/** With nothing from history. @param counts those of its run */
export function toFailure(result: TestResult, counts: Counts, lead = NO_LEAD): Failure {
  const { id, file, message } = result;
  const bar = isBuildError(result) ? 'build error' : isMassFailure(counts) ? 'most tests failed' : undefined;
  const flakes = { sameWay: 0, otherWay: 0, unknownWay: 0, windowDays: 0 };
  return { testId: id, message, dossier: { ...lead, file, way: wayIn(result), bar, flakes, rechecks: [] } };
}

export function wayIn({ way, message }: TestResult): Way {
  return way ?? { signature: signatureOf(message) };
}

/** Two failures of three tests may be bad luck. */
const FEWEST_IN_A_MASS = 3;

export function isMassFailure({ passed, failed }: Counts): boolean {
  return failed >= FEWEST_IN_A_MASS && failed > passed;
}

export function isBuildError({ id, file, message = '' }: TestResult): boolean {
  return (
    id === file ||
    !/::./s.test(id) ||
    /\[(?:build|setup) failed\]|^collection failure|Test suite failed to run/.test(message)
  );
}

export const LONGEST_QUARANTINE_DAYS = 366;

export interface QuarantineEntry {
  testId: string;
  ticket: string;
  reason?: string;
  source: 'manual' | 'policy';
  addedAt: Date;
  expiresAt: Date;
  releasedAt?: Date;
  /** Its known failures. With none, the first one that is seen becomes known. */
  ways: Way[];
  /** In a row, on the default branch, since it was added. */
  passes: number;
  /** A test plan asks the runner not to run it at all. */
  disabled?: boolean;
}

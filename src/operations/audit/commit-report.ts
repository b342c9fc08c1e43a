import type { PastCommit } from '../../audit/history.ts';
import { entryFor, percent, type Trial, timeOf } from '../../audit/trial.ts';
import { sumOf } from '../../model/collections.ts';
import { KINDS_OF_CHANGE } from '../../model/selection.ts';
import { type Replayed, testTimeOf, type Unrunnable } from './replay.ts';

interface Savings {
  commits: number;
  /** The mean share of test time that was skipped. */
  time_skipped_pct: number | null;
  /** Of the time of plain full runs, with selecting and recording paid for. Below 0 where thresher was slower. */
  time_saved_pct: number | null;
  run_s: number;
  full_s: number;
  /** Why tests ran, each with its mean share of all test time, the costliest first. */
  costs: Cost[];
}

interface Cost {
  kind: string;
  time_pct: number;
  /** The reason that selected the most time. */
  example: string;
}

interface CommitEntry extends Omit<Savings, 'commits'> {
  commit: string;
  subject: string;
  touches_source: boolean;
  /** Skipped tests that the commit breaks, where the whole suite ran too. */
  missed_tests: { test: string; cause: string }[];
}

export interface CommitReport extends Savings {
  source: Savings;
  /** How many commits broke a skipped test. */
  missed: number;
  replayed: CommitEntry[];
  not_run: { commit: string; subject: string; problem: string }[];
  warnings: string[];
}

export function reportCommits(
  outcomes: readonly (Replayed | Unrunnable)[],
  touchesSource: (past: PastCommit) => boolean,
  warnings: string[],
): CommitReport {
  const replayed = outcomes.filter((outcome) => 'trial' in outcome);
  return {
    ...savingsOf(replayed),
    source: savingsOf(replayed.filter(({ past }) => touchesSource(past))),
    missed: replayed.filter(({ missed }) => missed.length > 0).length,
    replayed: replayed.map((one) => {
      const { commits: _, ...savings } = savingsOf([one]);
      const { past, missed, trial } = one;
      return {
        commit: past.commit,
        subject: past.subject,
        touches_source: touchesSource(past),
        ...savings,
        missed_tests: missed.map((test) => ({
          test: test.id,
          cause: `it was skipped because ${entryFor(trial.skipped, test)}`,
        })),
      };
    }),
    not_run: outcomes.flatMap(({ past: { commit, subject }, ...rest }) =>
      'problem' in rest ? [{ commit, subject, problem: rest.problem }] : [],
    ),
    warnings,
  };
}

export function skippedPctOf(replayed: Replayed): number {
  return percent(timeOf(replayed.skipped), testTimeOf(replayed)) ?? 0;
}

function savingsOf(replayed: readonly Replayed[]): Savings {
  const sum = (of: (one: Replayed) => number): number => sumOf(replayed, of);
  const [runMs, fullMs] = [sum(({ trial }) => trial.ms), sum(({ fullMs }) => fullMs)];
  return {
    commits: replayed.length,
    time_skipped_pct: percent(sum(skippedPctOf), 100 * replayed.length),
    time_saved_pct: percent(fullMs - runMs, fullMs),
    run_s: Math.round(runMs / 100) / 10,
    full_s: Math.round(fullMs / 100) / 10,
    costs: costsOf(replayed),
  };
}

function costsOf(replayed: readonly Replayed[]): Cost[] {
  const shares = new Map<string, Map<string, number>>();
  for (const one of replayed) {
    const total = testTimeOf(one) || 1;
    const changed = new Set(one.past.paths);
    for (const test of one.trial.results) {
      const cause = entryFor(one.trial.selected, test);
      const kind = kindOf(cause, changed.has(test.file ?? ''));
      const reasons = shares.get(kind) ?? new Map<string, number>();
      const reason = [cause?.reason ?? 'is not known to thresher', cause?.untraced]
        .filter(Boolean)
        .join('; ');
      shares.set(kind, reasons.set(reason, (reasons.get(reason) ?? 0) + test.durationMs / total));
    }
  }
  return [...shares]
    .map(([kind, reasons]) => ({
      kind,
      time_pct: percent(sumOf(reasons.values(), Number), replayed.length) ?? 0,
      example: [...reasons].reduce((most, next) => (next[1] > most[1] ? next : most))[0],
    }))
    .filter(({ time_pct }) => time_pct > 0)
    .sort((one, other) => other.time_pct - one.time_pct);
}

function kindOf(cause: Trial['selected'][string] | undefined, isInChangedFile: boolean): string {
  if (isInChangedFile && cause?.way === 'load') return KINDS_OF_CHANGE.changed;
  return KINDS_OF_CHANGE[cause?.way ?? cause?.evidence ?? 'doubt'];
}

import { lowerBound } from '../../audit/chance.ts';
import type { Fault } from '../../audit/faults.ts';
import { percent } from '../../audit/trial.ts';
import { median, sumOf, unique } from '../../model/collections.ts';
import { dependsRule } from '../../model/config.ts';
import { FAULT_KINDS, type FaultKind } from '../../model/fault.ts';
import {
  BUDGET_SHARE,
  type EscapedTest,
  type Finding,
  isCaught,
  isMissed,
  skipsSomething,
} from './fault-runs.ts';

interface Tally {
  /** Those that broke a test. */
  faults: number;
  caught: number;
  missed: number;
  /** With 95% confidence, recall on faults like these is at least this. */
  recall_lower_bound_pct: number | null;
  /** The mean share of test time that their selections left out. */
  time_skipped_pct: number | null;
}

interface FaultEntry {
  kind: FaultKind;
  place: string;
  what: string;
  outcome: 'caught' | 'missed' | 'harmless';
  time_skipped_pct: number;
  /** The first selected test that failed; null where none did, or where they hung. */
  caught_by: string | null;
  time_to_catch_pct: number | null;
  caught_in_budget: boolean | null;
  /** For `git apply`. */
  patch: string;
}

export interface Miss extends FaultEntry {
  /** The failing tests that the selection did not show. */
  tests: { test: string; cause: string }[];
  /** For `.thresher.toml`; null where no test file is to blame. */
  rule: string | null;
}

export interface FaultReport extends Tally {
  /** The same for the faults whose run skipped something. The rest could not have been missed. */
  skipping: Tally;
  /** Faults that broke no test, and are in no other count. */
  harmless: number;
  kinds: ({ kind: FaultKind; harmless: number } & Tally)[];
  misses: Miss[];
  /** With `--thorough`. `escapes` are the caught faults that also broke a skipped test. */
  failing_tests: { total: number; selected: number; selected_pct: number | null; escapes: Miss[] } | null;
  /** Over the faults that a test caught, in shares of the whole suite's test time. Null where there is none. */
  order: {
    faults: number;
    median_time_to_catch_pct: number;
    budget_pct: number;
    caught_in_budget: number;
  } | null;
  planted: FaultEntry[];
  /** Tests that fail or flake without any fault. */
  left_out: string[];
  seed: string;
  warnings: string[];
}

interface Circumstances {
  seed: string;
  thorough: boolean;
  leftOut: string[];
  warnings: string[];
}

export function reportFaults(
  findings: readonly Finding[],
  { seed, thorough, leftOut, warnings }: Circumstances,
): FaultReport {
  const isHarmless = (finding: Finding): boolean => !isCaught(finding) && !isMissed(finding);
  const kinds = FAULT_KINDS.flatMap((kind) => {
    const own = findings.filter(({ fault }) => fault.kind === kind);
    return own.length > 0 ? [{ kind, ...tally(own), harmless: own.filter(isHarmless).length }] : [];
  });
  return {
    ...tally(findings),
    skipping: tally(findings.filter(skipsSomething)),
    harmless: findings.filter(isHarmless).length,
    kinds,
    misses: findings.filter(isMissed).map(toMiss),
    failing_tests: thorough ? countFailingTests(findings) : null,
    order: judgeOrder(findings),
    planted: findings.map(toEntry),
    left_out: leftOut,
    seed,
    warnings,
  };
}

export function placeOf({ files, line }: Fault): string {
  return files.join(', ') + (line ? `:${line}` : '');
}

function tally(findings: readonly Finding[]): Tally {
  const counted = findings.filter((finding) => isCaught(finding) || isMissed(finding));
  const caught = counted.filter(isCaught).length;
  return {
    faults: counted.length,
    caught,
    missed: counted.length - caught,
    recall_lower_bound_pct:
      counted.length > 0 ? Math.floor(1000 * lowerBound(caught, counted.length)) / 10 : null,
    time_skipped_pct: percent(
      sumOf(counted, ({ skippedPct }) => skippedPct),
      100 * counted.length,
    ),
  };
}

function countFailingTests(findings: readonly Finding[]): FaultReport['failing_tests'] {
  const wholes = findings.flatMap(({ whole }) => whole ?? []);
  const total = sumOf(wholes, ({ failing }) => failing);
  const selected = total - sumOf(wholes, ({ escaped }) => escaped.length);
  const escapes = findings
    .filter((finding) => isCaught(finding) && finding.whole?.escaped.length)
    .map(toMiss);
  // Rounded down, so that 100 means all.
  return {
    total,
    selected,
    selected_pct: total > 0 ? Math.floor((1000 * selected) / total) / 10 : null,
    escapes,
  };
}

function judgeOrder(findings: readonly Finding[]): FaultReport['order'] {
  const caught = findings.flatMap(({ timing }) => timing ?? []);
  const middle = median(caught.map(({ timePct }) => timePct));
  if (middle === undefined) return null;
  return {
    faults: caught.length,
    median_time_to_catch_pct: Math.round(10 * middle) / 10,
    budget_pct: 100 * BUDGET_SHARE,
    caught_in_budget: caught.filter(({ isCaughtInBudget }) => isCaughtInBudget).length,
  };
}

function toEntry(finding: Finding): FaultEntry {
  const { fault, skippedPct, catchers, timing } = finding;
  return {
    kind: fault.kind,
    place: placeOf(fault),
    what: fault.what,
    outcome: isCaught(finding) ? 'caught' : isMissed(finding) ? 'missed' : 'harmless',
    time_skipped_pct: skippedPct,
    caught_by: catchers[0]?.id ?? null,
    time_to_catch_pct: timing?.timePct ?? null,
    caught_in_budget: timing?.isCaughtInBudget ?? null,
    patch: fault.patch.toString(),
  };
}

function toMiss(finding: Finding): Miss {
  const escaped = finding.whole?.escaped ?? [];
  const files = unique(escaped.flatMap(({ test }) => test.file ?? []));
  return {
    ...toEntry(finding),
    tests: escaped.map((one) => ({ test: one.test.id, cause: causeOf(one) })),
    rule: files.length > 0 ? dependsRule(files, finding.fault.files) : null,
  };
}

export function causeOf({ test, reason, failsAlone }: EscapedTest): string {
  if (test.file === undefined) return 'only a run of every test fails in this way';
  if (reason === undefined) return 'it was selected, but fails only after tests that were not';
  return `it was skipped because ${reason}${failsAlone ? '' : ', and it fails only after other tests have run'}`;
}

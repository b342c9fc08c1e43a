// Turns dossiers into the verdicts that a command prints, and holds them against the user's gate.
import { groupBy, unique } from '../../model/collections.ts';
import {
  type Confidence,
  countVerdicts,
  type Failure,
  type QuarantineEntry,
  type Verdict,
  worstFirst,
} from '../../model/triage.ts';
import type { NewRun } from '../../store/store.ts';
import { judge } from '../../triage/judge.ts';
import { covers, isInForce } from '../../triage/quarantine.ts';
import { type GateOptions, isGated } from './options.ts';

/** One run's part in a report. */
export interface Leg extends Pick<NewRun, 'variant' | 'problems'> {
  /** Undefined where the run is not stored. */
  id?: number;
  failures: readonly Failure[];
}

export interface VerdictEntry {
  test: string;
  verdict: Verdict;
  confidence: Confidence;
  reasons: string[];
  variant: string;
  run_id: number | null;
  /** Failures with one cause share it. */
  signature: string;
  /** It is the known failure of a test in quarantine. */
  quarantined: boolean;
}

export interface TriageReport {
  /** Those that most need attention come first. */
  verdicts: VerdictEntry[];
  /** A test that fails in several variants counts once, under its worst verdict. */
  verdict_counts: Record<Verdict, number>;
  /** The largest first. */
  groups: { signature: string; tests: string[] }[];
  /** The runners that did not get to the end, so that some tests have no verdict. */
  problems: { suite: string; variant: string; message: string }[];
  /** A failure got a `--fail-on` verdict, or with that flag some tests have none. */
  gate_failed: boolean;
}

export function reportVerdicts(
  legs: readonly Leg[],
  quarantine: readonly QuarantineEntry[],
  gate: GateOptions,
): TriageReport {
  const now = new Date();
  const held = new Map(
    quarantine.filter((entry) => isInForce(entry, now)).map((entry) => [entry.testId, entry]),
  );
  const entries = legs.flatMap(({ id, variant, failures }) =>
    failures.map(({ testId, dossier }): VerdictEntry => {
      const [judgement, entry] = [judge(dossier), held.get(testId)];
      const quarantined = entry !== undefined && covers(entry, dossier, judgement.verdict);
      if (entry) {
        const ticket = entry.ticket ? ` (${entry.ticket})` : '';
        const rest = quarantined
          ? ` until ${entry.expiresAt.toISOString().slice(0, 10)}`
          : ', but not for this failure';
        judgement.reasons.push(`it is in quarantine${ticket}${rest}`);
      }
      return {
        test: testId,
        ...judgement,
        variant,
        run_id: id ?? null,
        signature: dossier.way.signature,
        quarantined,
      };
    }),
  );
  const verdicts = worstFirst(entries);
  const groups = [...groupBy(verdicts, ({ signature }) => signature)].map(([signature, entries]) => ({
    signature,
    tests: unique(entries.map(({ test }) => test)),
  }));
  const problems = legs.flatMap(({ variant, problems = [] }) =>
    problems.map((problem) => ({ ...problem, variant })),
  );
  return {
    verdicts,
    verdict_counts: countVerdicts(verdicts),
    groups: groups.sort((one, other) => other.tests.length - one.tests.length),
    problems,
    gate_failed:
      verdicts.some((entry) => isGated(entry, gate)) || (Boolean(gate.failOn?.length) && problems.length > 0),
  };
}

/** How many failures were run again on the same code, and how many of those passed then. */
export interface Reruns {
  tests: number;
  passed: number;
}

export function countReruns({ failures }: Leg): Reruns {
  const repeated = failures
    .map(({ dossier }) => dossier.rechecks.filter(({ setting }) => setting !== 'base'))
    .filter((rechecks) => rechecks.length > 0);
  const passed = repeated.filter((rechecks) => rechecks.some(({ outcome }) => outcome === 'passed'));
  return { tests: repeated.length, passed: passed.length };
}

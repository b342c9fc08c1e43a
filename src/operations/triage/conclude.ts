// What follows every run with results, whether thresher ran the tests or read their reports.
import type { FlakyPolicy } from '../../model/config.ts';
import { messageOf } from '../../model/errors.ts';
import { countOutcomes, isFailure, type TestResult } from '../../model/result.ts';
import { type QuarantineEntry, toFailure } from '../../model/triage.ts';
import type { NewRun, Store } from '../../store/store.ts';
import { enforcePolicy, movesTests } from '../flaky/policy.ts';
import { askStore, type State } from '../workspace.ts';
import type { RerunSetting } from './experiments.ts';
import { type TriageOptions, wantsRechecks } from './options.ts';
import { type Leg, reportVerdicts, type TriageReport } from './report.ts';
import type { Scene } from './scene.ts';

export interface Conclusion extends TriageOptions {
  repository: State;
  repo: string;
  leg: Leg;
  warnings: string[];
  /** For a trusted run. */
  policy?: FlakyPolicy;
  /** Absent where the tests cannot be run again here. */
  site?: Pick<RerunSetting, 'args' | 'reports'> & { scene: Scene; results: readonly TestResult[] };
}

/** The run's failures as they were stored, or with no history where there is no store to ask. */
export async function legOf(run: NewRun, store?: Store, id?: number): Promise<Leg> {
  const { repo, variant, problems, results, inquiry } = run;
  const counts = countOutcomes(results);
  const stored =
    store &&
    counts.failed > 0 &&
    (await store.failures(repo, await store.recentRuns({ repo, id }, 1))).get(id ?? 0);
  const failed = results.filter(({ outcome }) => isFailure(outcome));
  const failures = stored || failed.map((result) => toFailure(result, counts, inquiry?.leads.get(result.id)));
  return { id, variant, problems, failures };
}

export async function conclude(conclusion: Conclusion): Promise<TriageReport> {
  const { repository, repo, leg, site, policy, warnings } = conclusion;
  const hasPolicy = policy !== undefined && movesTests(policy);
  if (leg.failures.length === 0 && !hasPolicy) return reportVerdicts([leg], [], conclusion);
  const rechecks =
    site && wantsRechecks(conclusion)
      ? await (await import('./rechecks.ts')).recheck(
          { ...conclusion, ...site, survey: site.scene.ownSurvey },
          site.scene,
          site.results,
          leg.failures,
        )
      : new Map();
  for (const { testId, dossier } of leg.failures) dossier.rechecks.push(...(rechecks.get(testId) ?? []));

  const report = await askStore(repository, async (store) => {
    if (leg.id !== undefined && rechecks.size > 0) await store.addRechecks(repo, leg.id, rechecks);
    if (hasPolicy) await enforcePolicy(store, repo, policy, conclusion);
    const quarantine = await store.quarantine(repo);
    const judged = reportVerdicts([leg], quarantine, conclusion);
    const mayPin = leg.id !== undefined && (policy !== undefined || !store.isShared);
    const pinned = mayPin ? withFirstFailures(quarantine, leg, judged) : [];
    if (pinned.length > 0) await store.saveQuarantine(repo, pinned);
    return judged;
  }).catch((error: unknown) => {
    // A run that was not stored already has its warning.
    if (leg.id !== undefined)
      warnings.push(`No quarantine is known, and no re-run stored. ${messageOf(error)}`);
  });
  return report ?? reportVerdicts([leg], [], conclusion);
}

/** A test that was quarantined before it ever failed is held to the first failure that is seen. */
function withFirstFailures(
  quarantine: readonly QuarantineEntry[],
  leg: Leg,
  { verdicts }: TriageReport,
): QuarantineEntry[] {
  const covered = new Set(verdicts.flatMap(({ test, quarantined }) => (quarantined ? test : [])));
  return quarantine
    .filter(({ testId, ways }) => ways.length === 0 && covered.has(testId))
    .map((entry) => ({
      ...entry,
      ways: leg.failures.flatMap(({ testId, dossier }) => (testId === entry.testId ? dossier.way : [])),
    }));
}

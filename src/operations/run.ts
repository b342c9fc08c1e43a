import { unique } from '../model/collections.ts';
import { messageOf } from '../model/errors.ts';
import { type Counts, countOutcomes, isFailure, numberRepeats } from '../model/result.ts';
import { needsRunning, type Selection } from '../model/selection.ts';
import { suiteLabel } from '../model/suite.ts';
import type { NewRun } from '../store/store.ts';
import { type Flakiness, flakinessOf } from '../triage/repeats.ts';
import { checkRunnable, makePlan, type Plan, type PlanRequest } from './plan.ts';
import { readOrigin } from './record-origin.ts';
import { ciRunOf, codeId, environmentId } from './run-setting.ts';
import { type CheckedRun, runSuite } from './run-suite.ts';
import { reportOf, type SelectionReport } from './select.ts';
import { conclude, legOf } from './triage/conclude.ts';
import type { TriageOptions } from './triage/options.ts';
import type { TriageReport } from './triage/report.ts';
import { inquire, sceneOf } from './triage/scene.ts';
import { type Workspace, withStore } from './workspace.ts';

export interface RunRequest extends PlanRequest, TriageOptions {
  args: readonly string[];
}

export interface RunReport extends TriageReport {
  /** No test failed but for what quarantine excuses, and every runner ran all that it was asked for. */
  passed: boolean;
  selection: SelectionReport;
  counts: Counts;
  failures: { test: string; message: string | null }[];
  /** The new and edited tests that passed, and failed when they were repeated. */
  new_flakes: ({ test: string } & Flakiness)[];
  /** Every selected test ran to its end. */
  complete: boolean;
  duration_s: number;
  /** What the skipped files took when they last ran; null where none of them ever did. */
  time_saved_s: number | null;
  /** Null where nothing ran, or the store failed. */
  run_id: number | null;
  warnings: string[];
}

export async function run(
  request: RunRequest,
  workspace: Workspace,
  onSelected: (selection: SelectionReport, skippedSteps: string[]) => void,
): Promise<RunReport> {
  return (await runPlan(await makePlan(request, workspace), request, onSelected)).report;
}

/** Runs what was selected, and stores the results and the traces. */
export async function runPlan(
  plan: Plan,
  request: RunRequest,
  onSelected?: (selection: SelectionReport, skippedSteps: string[]) => void,
): Promise<{ report: RunReport; runs: CheckedRun[] }> {
  const { survey } = plan;
  const { repository, checkout, startedAt, head, baseConfig } = survey;
  const { args, variant = '', respectQuarantine } = request;
  checkRunnable(plan);
  const selection = reportOf(plan);
  const needed = plan.selection.suites.filter(needsRunning);
  const skippedSteps = needed.flatMap(({ suite }) => suite.skippedSteps ?? []);
  onSelected?.(selection, unique(skippedSteps));
  // Read now, since tests may leave files behind.
  const { warnings, ...origin } = await readOrigin(repository, checkout, {});
  const environment = await environmentId(survey, request);

  const runs: CheckedRun[] = [];
  const problems: NewRun['problems'] = [];
  const context = { survey, request, origin, notes: [] as string[] };
  for (const part of needed) {
    const done = await runSuite(context, part);
    runs.push(done);
    if (done.status !== 0)
      problems.push(...done.shortfalls.map((message) => ({ suite: suiteLabel(part.suite), message })));
  }
  survey.sources.save();
  const results = numberRepeats(runs.flatMap(({ results }) => results));
  warnings.push(...runs.flatMap(({ shortfalls }) => shortfalls));
  const complete = warnings.length === 0 && args.length === 0;
  warnings.push(...context.notes);

  const repo = await survey.repoName();
  const newRun: NewRun = {
    ...origin,
    ...ciRunOf({}),
    repo,
    source: 'run',
    baseCommit: survey.base.commit,
    complete,
    variant,
    startedAt,
    results,
    wholeFiles: runs.flatMap(({ wholeFiles }) => wholeFiles),
    reportDigest: `${startedAt.toISOString()} ${process.pid}`,
    code: codeId(checkout),
    environment,
    problems,
  };
  const failures = results.filter(({ outcome }) => isFailure(outcome));
  const repeats = Math.max(head.config.flaky.repeatNew, baseConfig.flaky.repeatNew);
  // Before this run's traces are stored, which know nothing of the tests that failed.
  const scene = failures.length + repeats > 0 ? await sceneOf(survey, request, origin.trusted) : undefined;
  if (failures.length > 0) newRun.inquiry = await inquire(survey, scene, newRun, request);

  const stored = await withStore(repository, async (store) => {
    const { id } = await store.saveRun(newRun);
    for (const recording of runs.flatMap(({ recording }) => recording ?? []))
      await store
        .saveRecording(recording)
        .catch((error: unknown) => warnings.push(`The traces were not stored. ${messageOf(error)}`));
    return { leg: await legOf(newRun, store, id), durations: await store.fileDurations(repo) };
  }).catch((error: unknown) => void warnings.push(`The results were not stored. ${messageOf(error)}`));

  const site = scene && { scene, results, args, reports: [] };
  const leg = stored?.leg ?? (await legOf(newRun));
  const policy = origin.trusted ? head.config.flaky : undefined;
  const triage = await conclude({ ...request, repository, repo, leg, site, policy, warnings });
  const newFlakes =
    scene && repeats > 0
      ? await (await import('./triage/new-tests.ts')).findNewFlakes(
          { ...request, survey, reports: [], warnings },
          scene,
          results,
          repeats,
        )
      : [];

  const isExcused = respectQuarantine === true && triage.verdicts.every(({ quarantined }) => quarantined);
  const hasSucceeded = isExcused
    ? problems.length === 0
    : failures.length === 0 && runs.every(({ status }) => status === 0);
  const report: RunReport = {
    passed: hasSucceeded && newFlakes.length === 0,
    selection,
    counts: countOutcomes(results),
    failures: failures.map(({ id, message }) => ({ test: id, message: message ?? null })),
    ...triage,
    new_flakes: newFlakes.map(({ id, outcomes }) => ({ test: id, ...flakinessOf(outcomes) })),
    complete,
    duration_s: (Date.now() - startedAt.getTime()) / 1000,
    time_saved_s: timeSaved(plan.selection, stored?.durations),
    run_id: leg.id ?? null,
    warnings,
  };
  return { report, runs };
}

function timeSaved({ suites }: Selection, durations: ReadonlyMap<string, number> = new Map()): number | null {
  const skipped = suites.flatMap((suite) => [...suite.skipped.keys()]);
  const ofFiles = skipped.flatMap((file) => durations.get(file) ?? []);
  const ofParts = suites.flatMap(({ parts }) => [...parts.values()].map(({ skippedMs }) => skippedMs));
  // The parts alone would make a large saving look small.
  const saved = ofFiles.length === 0 && skipped.length > 0 ? [] : [...ofFiles, ...ofParts];
  return saved.length > 0 ? Math.round(saved.reduce((sum, ms) => sum + ms)) / 1000 : null;
}

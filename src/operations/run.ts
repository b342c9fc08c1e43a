import { unique } from '../model/collections.ts';
import { messageOf } from '../model/errors.ts';
import { type Counts, countOutcomes, isFailure, numberRepeats, testId } from '../model/result.ts';
import { functionOf, needsRunning } from '../model/selection.ts';
import { checkRunnable, makePlan, type Plan, type PlanRequest } from './plan.ts';
import { readOrigin } from './record-origin.ts';
import { type CheckedRun, runSuite } from './run-suite.ts';
import { reportOf, type SelectionReport } from './select.ts';
import { type Workspace, withStore } from './workspace.ts';

export interface RunRequest extends PlanRequest {
  args: readonly string[];
}

export interface RunReport {
  /** No test failed, every runner succeeded, and none left out a test that it was asked for. */
  passed: boolean;
  selection: SelectionReport;
  counts: Counts;
  failures: { test: string; message: string | null }[];
  /** Failures are not judged, so each is `unknown`. */
  verdicts: { test: string; verdict: 'unknown'; confidence: 'low'; reasons: string[] }[];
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
  const { startedAt } = plan.survey;
  checkRunnable(plan);
  const selection = reportOf(plan);
  const needed = plan.selection.suites.filter(needsRunning);
  const skippedSteps = needed.flatMap(({ suite }) => suite.skippedSteps ?? []);
  onSelected?.(selection, unique(skippedSteps));
  const { repository, checkout, base, repoName } = plan.survey;
  // Read now, since tests may leave files behind.
  const { warnings, ...origin } = await readOrigin(repository, checkout, new Set(), {});

  const runs: CheckedRun[] = [];
  const context = { survey: plan.survey, request, origin, notes: [] as string[] };
  for (const part of needed) runs.push(await runSuite(context, part));
  plan.survey.sources.save();
  const results = numberRepeats(runs.flatMap(({ results }) => results));
  warnings.push(...runs.flatMap(({ shortfalls }) => shortfalls));
  const complete = warnings.length === 0 && request.args.length === 0;
  warnings.push(...context.notes);

  const stored = await withStore(repository, async (store) => {
    const repo = await repoName();
    const wholeFiles = runs.flatMap(({ wholeFiles }) => wholeFiles);
    const variant = request.variant ?? '';
    const { id } = await store.saveRun({
      ...origin,
      repo,
      source: 'run',
      baseCommit: base.commit,
      complete,
      variant,
      startedAt,
      results,
      wholeFiles,
      reportDigest: `${startedAt.toISOString()} ${process.pid}`,
    });
    for (const recording of runs.flatMap(({ recording }) => recording ?? []))
      await store
        .saveRecording(recording)
        .catch((error: unknown) => warnings.push(`The traces were not stored. ${messageOf(error)}`));
    return { id, durations: await store.fileDurations(repo) };
  }).catch((error: unknown) => void warnings.push(`The results were not stored. ${messageOf(error)}`));

  const ofFiles = selection.skipped.flatMap(({ file }) => stored?.durations.get(file) ?? []);
  const ofParts = needed.flatMap(({ parts }) => [...parts.values()].map(({ skippedMs }) => skippedMs));
  // The parts alone would make a large saving look small.
  const saved = ofFiles.length === 0 && selection.skipped.length > 0 ? [] : [...ofFiles, ...ofParts];
  const failures = results.filter(({ outcome }) => isFailure(outcome));
  const reasons = new Map(
    selection.tests.map(({ file, name = '', reason }) => [
      testId(file, name),
      `${testId(file, name)} ${reason}`,
    ]),
  );
  const report: RunReport = {
    passed: failures.length === 0 && runs.every(({ status }) => status === 0),
    selection,
    counts: countOutcomes(results),
    failures: failures.map(({ id, message }) => ({ test: id, message: message ?? null })),
    verdicts: failures.map(({ id, file = '' }) => ({
      test: id,
      verdict: 'unknown',
      confidence: 'low',
      reasons: [
        reasons.get(id) ?? reasons.get(file + functionOf(id.slice(file.length))) ?? reasons.get(file) ?? [],
      ].flat(),
    })),
    complete,
    duration_s: (Date.now() - startedAt.getTime()) / 1000,
    time_saved_s: saved.length > 0 ? Math.round(saved.reduce((sum, ms) => sum + ms)) / 1000 : null,
    run_id: stored?.id ?? null,
    warnings,
  };
  return { report, runs };
}

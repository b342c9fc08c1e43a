import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unique } from '../model/collections.ts';
import { EXIT, messageOf } from '../model/errors.ts';
import { type Counts, countOutcomes, isFailure, numberRepeats, type TestResult } from '../model/result.ts';
import { filesToRun, needsRunning, type SuiteSelection } from '../model/selection.ts';
import { suiteLabel } from '../model/suite.ts';
import { counted, listed } from '../model/wording.ts';
import { runnerOf } from '../runners/index.ts';
import type { SuiteRun } from '../runners/runner.ts';
import { checkRunnable, makePlan, type Plan, type PlanRequest } from './plan.ts';
import { readOrigin } from './record-origin.ts';
import { reportOf, type SelectionReport } from './select.ts';
import { type Workspace, withStore } from './workspace.ts';

export interface RunRequest extends PlanRequest {
  /** For every runner that is started. */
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

interface CheckedRun extends Pick<SuiteRun, 'results' | 'status'> {
  wholeFiles: string[];
  /** What keeps it from being complete. */
  shortfalls: string[];
}

export async function run(
  request: RunRequest,
  workspace: Workspace,
  onSelected: (selection: SelectionReport, skippedSteps: string[]) => void,
): Promise<RunReport> {
  const startedAt = new Date();
  const plan = await makePlan(request, workspace);
  checkRunnable(plan);
  const selection = reportOf(plan);
  const needed = plan.selection.suites.filter(needsRunning);
  const skippedSteps = needed.flatMap(({ suite }) => suite.skippedSteps ?? []);
  onSelected(selection, unique(skippedSteps));
  const { repository, checkout, base, repoName } = plan.survey;
  // Read now, since tests may leave files behind.
  const { warnings, ...origin } = await readOrigin(repository, checkout, new Set(), {});

  const runs: CheckedRun[] = [];
  for (const part of needed) runs.push(await runSuite(plan, part, request.args));
  const results = numberRepeats(runs.flatMap(({ results }) => results));
  warnings.push(...runs.flatMap(({ shortfalls }) => shortfalls));
  const complete = warnings.length === 0 && request.args.length === 0;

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
    return { id, durations: await store.fileDurations(repo) };
  }).catch((error: unknown) => void warnings.push(`The results were not stored. ${messageOf(error)}`));

  const saved = selection.skipped.flatMap(({ file }) => stored?.durations.get(file) ?? []);
  const failures = results.filter(({ outcome }) => isFailure(outcome));
  const reasons = new Map(selection.tests.map(({ file, reason }) => [file, `${file} ${reason}`]));
  return {
    passed: failures.length === 0 && runs.every(({ status }) => status === 0),
    selection,
    counts: countOutcomes(results),
    failures: failures.map(({ id, message }) => ({ test: id, message: message ?? null })),
    verdicts: failures.map(({ id, file = '' }) => ({
      test: id,
      verdict: 'unknown',
      confidence: 'low',
      reasons: [reasons.get(file) ?? []].flat(),
    })),
    complete,
    duration_s: (Date.now() - startedAt.getTime()) / 1000,
    time_saved_s: saved.length > 0 ? Math.round(saved.reduce((sum, ms) => sum + ms)) / 1000 : null,
    run_id: stored?.id ?? null,
    warnings,
  };
}

async function runSuite(
  { survey }: Plan,
  part: SuiteSelection,
  args: readonly string[],
): Promise<CheckedRun> {
  const { suite } = part;
  if (suite.unavailable)
    return {
      results: [],
      status: EXIT.noCommand,
      wholeFiles: [],
      shortfalls: [`${suiteLabel(suite)} did not run.`],
    };
  const scratchDir = mkdtempSync(join(tmpdir(), 'thresher-'));
  try {
    const request = {
      root: survey.repository.root,
      files: filesToRun(part),
      args,
      scratchDir,
      signal: survey.signal,
    };
    return check(part, await runnerOf(suite).run(suite, request), args.length > 0);
  } finally {
    rmSync(scratchDir, { recursive: true, force: true });
  }
}

/** Exit 0 proves nothing: a runner that is given a path it does not know may run nothing and succeed. */
function check({ suite, selected }: SuiteSelection, run: SuiteRun, hasOwnArguments: boolean): CheckedRun {
  const { results, status, incomplete, reportedFiles } = run;
  const label = suiteLabel(suite);
  const reported = new Set(reportedFiles);
  const missing = [...selected.keys()].filter((file) => !reported.has(file));
  const shortfalls: string[] = [];
  if (incomplete) shortfalls.push(`${label} did not finish: ${incomplete}.`);
  else if (missing.length > 0)
    shortfalls.push(
      `${label} reported nothing for ${counted(missing.length, 'selected file')}: ${listed(missing)}.`,
    );
  else if (status !== 0 && !results.some(({ outcome }) => isFailure(outcome)))
    shortfalls.push(`${label} exited with ${status}, though no test failed.`);

  // The user's own arguments may well be a filter.
  const unrun = status === 0 && !hasOwnArguments ? missing : [];
  const message = `${label} succeeded without running this file`;
  const errors = unrun.map(
    (file): TestResult => ({ id: file, file, outcome: 'errored', durationMs: 0, message }),
  );
  const wholeFiles = hasOwnArguments || incomplete ? [] : reportedFiles;
  return {
    results: [...results, ...errors],
    status: incomplete && status === 0 ? 1 : status,
    wholeFiles,
    shortfalls,
  };
}

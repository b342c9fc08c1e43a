import { resolve } from 'node:path';
import { unique } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { type Counts, countOutcomes, isFailure, numberRepeats } from '../../model/result.ts';
import { shardLabel } from '../../model/schedule.ts';
import { needsRunning } from '../../model/selection.ts';
import type { ShadowResult } from '../../model/shadow.ts';
import { writeJunit } from '../../reports/junit/write.ts';
import { mayFailByOrder, movedFiles } from '../../risk/sequence.ts';
import type { NewRun } from '../../store/store.ts';
import { runAttached } from '../../system/process.ts';
import { type Flakiness, flakinessOf } from '../../triage/repeats.ts';
import { ciRunOf } from '../ci-run.ts';
import { policyFor } from '../flaky/policy.ts';
import { keepRun } from '../record/keep-run.ts';
import { readOrigin } from '../record/origin.ts';
import { codeId, environmentId } from '../run-setting.ts';
import { makeSchedule, type Schedule } from '../schedule/index.ts';
import type { ScheduleRequest } from '../schedule/request.ts';
import { toRunSelection } from '../schedule/run-selection.ts';
import { concludeShadow } from '../schedule/shadow.ts';
import { reportOf, type SelectionReport } from '../select/index.ts';
import { checkRunnable } from '../select/plan.ts';
import { findUntested, type UntestedFunction } from '../traces/untested.ts';
import { conclude, legOf } from '../triage/conclude.ts';
import type { TriageOptions } from '../triage/options.ts';
import { countReruns, type Leg, type Reruns, type TriageReport } from '../triage/report.ts';
import { inquire, sceneOf } from '../triage/scene.ts';
import { type State, type Workspace, withStore } from '../workspace.ts';
import { runInTurn } from './in-turn.ts';
import type { CheckedRun, RunContext } from './suite.ts';

export interface RunRequest extends ScheduleRequest, TriageOptions {
  runAttempt?: number;
  /** The pull request's head, where the checkout is its merge with the base. */
  commit?: string;
  /** Where to write the results as JUnit XML. */
  junit?: string;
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
  /** The changed functions that no traced test enters. Known only where every affected test ran and passed. */
  untested_functions: UntestedFunction[];
  reruns: Reruns;
  /** Every selected test of this shard ran to its end, and no budget left any out. */
  complete: boolean;
  duration_s: number;
  /** What the skipped files took when they last ran; null where none of them ever did. */
  time_saved_s: number | null;
  /** Null for all but a shadow run in which every test ran. */
  shadow: ShadowResult | null;
  /** Null where nothing ran, or the store failed. */
  run_id: number | null;
  warnings: string[];
}

export async function run(
  request: RunRequest,
  workspace: Workspace,
  onSelected: (selection: SelectionReport, skippedSteps: string[]) => void,
): Promise<RunReport> {
  const first = await makeSchedule(request, workspace, 'run');
  const schedule = (await setUpSuites(first)) ? await makeSchedule(request, workspace, 'run') : first;
  return (await runSchedule(schedule, request, onSelected)).report;
}

/** Whether any had to be. One that fails does so again in the run, which reports it. */
async function setUpSuites({ selection, survey: { repository, signal } }: Schedule): Promise<boolean> {
  const suites = selection.suites.filter(needsRunning).flatMap(({ suite }) => (suite.setUp ? suite : []));
  for (const { setUp: argv = [], dir, env } of suites)
    await runAttached({ argv, cwd: resolve(repository.root, dir), env, signal });
  return suites.length > 0;
}

/** What running a schedule left. */
interface Execution {
  runs: CheckedRun[];
  newRun: NewRun;
  complete: boolean;
  warnings: string[];
}

/** Runs what was selected, stores the results and the traces, and judges the failures. */
export async function runSchedule(
  schedule: Schedule,
  request: RunRequest,
  onSelected?: (selection: SelectionReport, skippedSteps: string[]) => void,
): Promise<{ report: RunReport; runs: CheckedRun[] }> {
  const { survey } = schedule;
  const { repository, startedAt, head, baseConfig } = survey;
  checkRunnable(schedule);
  const selection = reportOf(schedule);
  const needed = schedule.selection.suites.filter(needsRunning);
  onSelected?.(selection, unique(needed.flatMap(({ suite }) => suite.skippedSteps ?? [])));
  const execution = await execute(schedule, selection, request);
  const { runs, newRun, complete, warnings } = execution;
  const { repo, results } = newRun;

  const failures = results.filter(({ outcome }) => isFailure(outcome));
  if (mayFailByOrder(newRun.fileOrder ?? [], new Set(failures.map(({ file }) => file))))
    warnings.push(
      'Files ran riskiest first. If a failure may come from what another test left behind, try --order path.',
    );
  const flaky = await policyFor(repository, repo, head.config.flaky);
  const repeats = Math.max(flaky.repeatNew, baseConfig.flaky.repeatNew);
  // Before this run's traces are stored, which know nothing of the tests that failed.
  const scene = failures.length + repeats > 0 ? await sceneOf(survey, request, newRun.trusted) : undefined;
  if (failures.length > 0) newRun.inquiry = await inquire(survey, scene, newRun, request);
  const { leg, trusted } = await storeExecution(repository, execution);

  const site = scene && { scene, results, args: request.args, reports: [] };
  const policy = trusted ? flaky : undefined;
  const triage = await conclude({ ...request, repository, repo, leg, site, policy, warnings });
  const setting = { ...request, survey, reports: [], warnings };
  const newFlakes =
    scene && repeats > 0
      ? await (await import('../triage/new-tests.ts')).findNewFlakes(setting, scene, results, repeats)
      : [];
  const shadow = schedule.shadow
    ? await concludeShadow(survey, schedule.shadow, { ...newRun, id: leg.id }, triage, warnings)
    : null;
  // A test that fails leaves no trace. A store that fails already has its warning.
  const isAllTraced = newRun.complete && failures.length === 0 && request.trace !== false;
  const untested = isAllTraced ? await findUntested(survey, request).catch(() => []) : [];

  const isExcused = request.respectQuarantine && triage.verdicts.every(({ quarantined }) => quarantined);
  const hasSucceeded = isExcused
    ? triage.problems.length === 0
    : failures.length === 0 && runs.every(({ status }) => status === 0);
  const report: RunReport = {
    passed: hasSucceeded && newFlakes.length === 0,
    selection,
    counts: countOutcomes(results),
    failures: failures.map(({ id, message }) => ({ test: id, message: message ?? null })),
    ...triage,
    new_flakes: newFlakes.map(({ id, outcomes }) => ({ test: id, ...flakinessOf(outcomes) })),
    untested_functions: untested,
    reruns: countReruns(leg),
    complete,
    duration_s: (Date.now() - startedAt.getTime()) / 1000,
    time_saved_s: selection.time_saved_s,
    shadow,
    run_id: leg.id ?? null,
    warnings,
  };
  return { report, runs };
}

async function execute(
  schedule: Schedule,
  selection: SelectionReport,
  request: RunRequest,
): Promise<Execution> {
  const { survey } = schedule;
  const { repository, checkout, startedAt } = survey;
  // Read now, since tests may leave files behind.
  const { warnings, ...origin } = await readOrigin(repository, checkout, {});
  const environment = await environmentId(survey, request);

  const context: RunContext = { survey, request: schedule.request, origin, notes: [] };
  const { runs, problems } = await runInTurn(context, schedule.selection.suites.filter(needsRunning));
  survey.sources.save();
  const results = numberRepeats(runs.flatMap(({ results }) => results));
  warnings.push(...runs.flatMap(({ shortfalls }) => shortfalls));
  const complete = warnings.length === 0 && request.args.length === 0 && schedule.leftOut.length === 0;
  // The rest of a budget is only a part of what the change can affect.
  const coversShare = complete && !request.rest;
  warnings.push(...context.notes);
  try {
    if (request.junit) writeJunit(resolve(survey.cwd, request.junit), results);
  } catch (error) {
    warnings.push(`${request.junit} was not written: ${messageOf(error)}`);
  }

  const newRun: NewRun = {
    ...origin,
    ...ciRunOf(request),
    repo: await survey.repoName(),
    commit: request.commit ?? origin.commit,
    source: 'run',
    baseCommit: survey.base.commit,
    complete: coversShare && !request.shard,
    shard: request.shard && shardLabel(request.shard),
    dealing: coversShare ? schedule.dealing : undefined,
    budget: budgetOf(schedule, selection),
    fileOrder: movedFiles(schedule.selection),
    selection: toRunSelection(schedule, results),
    timeSavedMs: timeSavedBy(request, selection),
    variant: request.variant ?? '',
    startedAt,
    results,
    wholeFiles: runs.flatMap(({ wholeFiles }) => wholeFiles),
    reportDigest: `${startedAt.toISOString()} ${process.pid}`,
    code: codeId(checkout),
    environment,
    problems,
  };
  return { runs, newRun, complete, warnings };
}

/** A store that fails is a warning, and the failures are then judged with no history. */
async function storeExecution(
  state: State,
  { runs, newRun, warnings }: Execution,
): Promise<{ leg: Leg; trusted: boolean }> {
  const stored = await withStore(state, async (store) => {
    const { id, trusted } = await keepRun(store, newRun, warnings);
    return { trusted, leg: await legOf(newRun, store, id) };
  }).catch((error: unknown) => void warnings.push(`The results were not stored. ${messageOf(error)}`));
  for (const recording of runs.flatMap(({ recording }) => recording ?? []))
    await withStore(state, (store) => store.saveRecording({ ...recording, shard: newRun.shard })).catch(
      (error: unknown) => stored && warnings.push(`The traces were not stored. ${messageOf(error)}`),
    );
  return stored ?? { trusted: false, leg: await legOf(newRun) };
}

/** Every shard knows what the whole selection saves, and the first speaks for them. */
function timeSavedBy({ shard }: RunRequest, { time_saved_s }: SelectionReport): number | undefined {
  return time_saved_s === null || (shard?.index ?? 1) > 1 ? undefined : time_saved_s * 1000;
}

function budgetOf({ request, isBudgetPlanned }: Schedule, { budget }: SelectionReport): NewRun['budget'] {
  if (request.rest) return 'rest';
  // All shards of a plan leave out the same tests, and the first speaks for them.
  const isEcho = isBudgetPlanned && (request.shard?.index ?? 1) > 1;
  return budget && !isEcho ? { leftOut: budget.left_out } : undefined;
}

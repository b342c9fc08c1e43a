import { existsSync } from 'node:fs';
import { unique } from '../../model/collections.ts';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { isFailure } from '../../model/result.ts';
import { isBuildError } from '../../model/triage.ts';
import { counted, listed } from '../../model/wording.ts';
import { recordRun } from '../../operations/record/index.ts';
import { readReports } from '../../operations/record/read-reports.ts';
import { findUsualReports, USUAL_REPORTS } from '../../operations/record/usual-reports.ts';
import type { Reruns } from '../../operations/triage/report.ts';
import { findAnyReports } from '../../reports/find-reports.ts';
import type { NewRun } from '../../store/store.ts';
import { type Handoff, placesOf, readEnding, readHandoff } from '../handoff.ts';
import type { Ending } from '../host.ts';
import { GAPS, type Gap, type Leg, toVerdicts } from '../leg.ts';
import { concludeStep, failsGate, handOver } from '../publish.ts';
import { openCheckout, type Stage } from '../stage.ts';
import { warnOfTwins } from '../twins.ts';

interface Evidence {
  /** Undefined where `select` did not come before. */
  handoff?: Handoff;
  ending?: Ending;
  /** The tests were run by `select`'s command. */
  isOurCommand: boolean;
}

/** Whatever goes wrong is a warning, unless there is a gate. */
export async function recordStep(stage: Stage): Promise<number> {
  const { host, inputs } = stage;
  const places = placesOf(stage);
  const noted = readEnding(places);
  const evidence = {
    handoff: readHandoff(places),
    ending: worstOf(noted, inputs.outcome ?? host.job.status),
    isOurCommand: noted !== undefined,
  };
  const { reruns, ...found } = await recordReports(stage, evidence).catch((error: unknown): Found => {
    if (stage.caller.signal.aborted) throw error;
    stage.warn(`Nothing was recorded. ${messageOf(error)}`);
    // A fork is let off the first of these, and not off tests that failed.
    return { gaps: ['unrecorded', ...gapsIn(evidence, false, [])] };
  });
  const leg = { ...stage.leg, selection: evidence.handoff?.selection, ...found };
  const failedJob = host.job.status === 'failure' || failsGate(stage, leg);
  const findings = handOver(stage, { ...leg, failed_job: failedJob }, reruns);
  const isAlone = host.job.slot.total === 1 && !host.hasSeparateJobs;
  const comments = inputs.comment !== false && (inputs.triage ?? isAlone);
  return concludeStep(stage, findings, { comments, isQuiet: inputs.triage === false });
}

function worstOf(...endings: (Ending | undefined)[]): Ending | undefined {
  return (['cancelled', 'failure', 'success'] as const).find((ending) => endings.includes(ending));
}

type Found = Partial<Leg> & { reruns?: Reruns };

async function recordReports(stage: Stage, evidence: Evidence): Promise<Found> {
  const { inputs, narrator, host, leg } = stage;
  const places = placesOf(stage);
  const { workspace, placing } = await openCheckout(stage);
  const isIdle = evidence.handoff?.isIdle === true;
  const usual = await findUsualReports(workspace, places.junit);
  if (isIdle && usual.length + findAnyReports(workspace.cwd, inputs.junit ?? []).length === 0) {
    narrator.say('No test was selected, so there is nothing to record.');
    return { counts: { passed: 0, failed: 0, skipped: 0 }, gaps: gapsIn(evidence, false, []) };
  }
  const reports = inputs.junit
    ? [...inputs.junit, ...usual.filter((path) => path.startsWith(places.junit))]
    : usual;
  if (reports.length === 0)
    throw new ThresherError(
      'bad_report',
      `There is no JUnit XML in the junit-dir or at ${USUAL_REPORTS.join(' or ')}. Have the runner write some, or give its place as \`junit\`.`,
    );
  const plan = inputs.plan ?? (existsSync(places.plan) ? places.plan : undefined);
  const request = {
    ...inputs,
    ...placing,
    shard: leg.shard,
    rerunArg: inputs.args,
    reports,
    plan,
    log: narrator.say,
  };
  const reported = await readReports(request, workspace);
  const gaps = holdToSelection(reported.run, evidence, reported.warnings);

  const endShield = host.shield?.();
  const recording = await recordRun(reported, request, workspace).finally(endShield);
  for (const warning of recording.warnings) stage.warn(warning);
  narrator.verdicts(recording);
  narrator.shadow(recording.shadow);
  narrator.say(`Recorded ${counted(reported.run.results.length, 'result')} as run ${recording.run_id}.`);
  stage.setOutputs({ trusted: recording.trusted });
  if (recording.complete && recording.trusted) await warnOfTwins(stage, workspace);
  const { counts, verdicts, problems, shadow, reruns } = recording;
  const isUnfinished = problems.length > 0 && gaps.length === 0;
  return {
    counts,
    verdicts: toVerdicts(verdicts),
    gaps: isUnfinished ? ['unfinished'] : gaps,
    shadow,
    reruns,
  };
}

/** No report shows that a runner got to its end, so the run is held against what `select` asked for. */
function holdToSelection(run: NewRun, evidence: Evidence, warnings: string[]): Gap[] {
  const { handoff, ending, isOurCommand } = evidence;
  const reported = new Set(run.results.flatMap(({ file }) => file ?? []));
  const unreported = (handoff?.files ?? []).filter((file) => !reported.has(file));
  const hasFailures = run.results.some(({ outcome }) => isFailure(outcome));
  const gaps = gapsIn(evidence, hasFailures, unreported);
  // By default pytest runs nothing once a file fails to load.
  if (!isOurCommand && gaps.length === 0 && hasFailures && run.results.every(isBuildError))
    gaps.push('unfinished');
  if (gaps.includes('unreported'))
    warnings.push(`No report holds ${listed(unreported)}, so the run may have stopped early.`);
  run.problems = [
    ...(run.problems ?? []),
    ...gaps.map((gap) => ({ suite: 'the test step', message: `${GAPS[gap]}.` })),
  ];

  if (handoff && isOurCommand) keepSelection(run, handoff);
  const leftOut = handoff?.selection.left_out_count ?? 0;
  if (leftOut > 0) run.budget = { leftOut };
  // A command of the job's own may have run only some of the tests in each file.
  const hasPassed = isOurCommand && ending === 'success' && !hasFailures && run.problems.length === 0;
  run.complete = hasPassed && leftOut === 0 && run.shard === undefined;
  run.wholeFiles = hasPassed ? unique(handoff?.wholeFiles ?? []).filter((file) => reported.has(file)) : [];
  return gaps;
}

function keepSelection(run: NewRun, { selection, changedFiles }: Handoff): void {
  const { mode, reason, selected, total, tests, test_count, time_saved_s } = selection;
  const files = { selected_files: selected, total_files: total, changed_files: changedFiles };
  run.selection = { mode, reason, is_shadow: false, ...files, costs: [], tests, test_count };
  if (time_saved_s !== null && (run.shard ?? '1/').startsWith('1/')) run.timeSavedMs = time_saved_s * 1000;
}

function gapsIn({ ending }: Evidence, hasFailures: boolean, unreported: readonly string[]): Gap[] {
  if (ending === 'cancelled') return ['cancelled'];
  if (hasFailures) return unreported.length > 0 ? ['unreported'] : [];
  return ending === 'failure' ? ['unexplained'] : [];
}

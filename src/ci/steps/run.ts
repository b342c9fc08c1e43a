import { join } from 'node:path';
import { isOnDefaultBranch } from '../../checkout/repository.ts';
import { EXIT } from '../../model/errors.ts';
import { type RunReport, run } from '../../operations/run/index.ts';
import { placesOf, portable } from '../handoff.ts';
import { type Gap, toSelected, toVerdicts } from '../leg.ts';
import { headlineOf } from '../page.ts';
import { concludeStep, failsGate, handOver, selectionOutputs } from '../publish.ts';
import { openCheckout, type Stage } from '../stage.ts';
import { warnOfTwins } from '../twins.ts';

/** Where selection or the store fails, every test runs. Where no test can run, the step fails. */
export async function runStep(stage: Stage): Promise<number> {
  const { host, inputs, narrator } = stage;
  const report = await runTests(stage).catch((error: unknown) => {
    handOver(stage, { ...stage.leg, gaps: [stage.caller.signal.aborted ? 'cancelled' : 'unfinished'] });
    throw error;
  });
  const { counts, verdicts, new_flakes, shadow, reruns } = report;
  for (const warning of report.warnings) stage.warn(warning);
  narrator.verdicts(report);
  narrator.shadow(shadow);
  const selection = toSelected(report.selection);
  const leg = {
    ...stage.leg,
    selection,
    counts,
    verdicts: toVerdicts(verdicts),
    new_flakes: new_flakes.map(({ test }) => test),
    gaps: gapsOfRun(report),
    shadow,
  };
  stage.setOutputs({ ...selectionOutputs(selection), 'junit-dir': portable(placesOf(stage).junit, stage) });
  // With a gate, a failure whose verdict it does not list is let through.
  const failedJob = inputs.failOn?.length ? failsGate(stage, leg) : !report.passed;
  const findings = handOver(stage, { ...leg, failed_job: failedJob }, reruns);
  narrator.say(`In all: ${headlineOf(findings)}.`);
  const status = await concludeStep(stage, findings, {
    comments: inputs.comment ?? host.job.slot.index === 1,
  });
  return failedJob ? status || EXIT.failed : EXIT.done;
}

async function runTests(stage: Stage): Promise<RunReport> {
  const { inputs, narrator } = stage;
  const { workspace, placing } = await openCheckout(stage);
  stage.setOutputs({ trusted: isOnDefaultBranch(workspace.branches) });
  const junit = join(placesOf(stage).junit, 'thresher.xml');
  const request = { ...inputs, ...placing, args: inputs.args ?? [], junit, log: narrator.say };
  const endShield = stage.host.shield?.();
  const report = await run(request, workspace, narrator.selection).finally(endShield);
  if (isOnDefaultBranch(workspace.branches)) await warnOfTwins(stage, workspace);
  return report;
}

function gapsOfRun({ passed, problems, verdicts, new_flakes, run_id }: RunReport): Gap[] {
  if (problems.length > 0) return ['unfinished'];
  if (verdicts.length > 0) return run_id === null ? ['no_history'] : [];
  return passed || new_flakes.length > 0 ? [] : ['unexplained'];
}

// The CI door: one set of steps, on either host.
import { EXIT } from '../model/errors.ts';
import type { Caller } from '../operations/workspace.ts';
import { openGithub } from './github.ts';
import { cachedStateDir, cacheOutputs } from './github-cache.ts';
import { openGitlab } from './gitlab.ts';
import type { StepName } from './host.ts';
import type { Inputs } from './inputs.ts';
import { type Narrator, type Stage, setStage } from './stage.ts';
import { recordStep } from './steps/record.ts';
import { rollupStep } from './steps/rollup.ts';
import { runStep } from './steps/run.ts';
import { selectStep } from './steps/select.ts';

const STEPS: Record<StepName, (stage: Stage) => Promise<number>> = {
  select: selectStep,
  record: recordStep,
  run: runStep,
  rollup: rollupStep,
};

/** `prepare` tells the action which cache to restore before the step itself. @returns the exit status */
export async function takeGithubStep(
  step: StepName | 'prepare',
  inputs: Inputs,
  caller: Caller,
  narrator: Narrator,
): Promise<number> {
  const host = openGithub(inputs);
  const stage = setStage(host, inputs, caller, narrator);
  const stateDir = cachedStateDir(host, stage.hasServer);
  if (step === 'prepare') {
    if (stateDir) host.setOutputs(cacheOutputs(host, stateDir));
    return EXIT.done;
  }
  if (stateDir) process.env.THRESHER_STATE_DIR = stateDir;
  return take(step, stage);
}

export function takeGitlabStep(
  step: StepName,
  inputs: Inputs,
  caller: Caller,
  narrator: Narrator,
): Promise<number> {
  return take(step, setStage(openGitlab(step), inputs, caller, narrator));
}

function take(step: StepName, stage: Stage): Promise<number> {
  for (const caution of stage.cautions) stage.warn(caution);
  return STEPS[step](stage);
}

import { Argument, type Command } from 'commander';
import { STEPS, type StepName } from '../../ci/host.ts';
import type { Narrator } from '../../ci/stage.ts';
import { readGithubInputs, readGitlabInputs } from '../ci-inputs.ts';
import { tellSelection } from '../selection.ts';
import { tellShadow } from '../shadow.ts';
import { tell } from '../terminal.ts';
import { tellVerdicts } from '../verdicts.ts';
import { interruptibly } from '../workspace.ts';

const NARRATOR: Narrator = {
  say: tell,
  selection: tellSelection,
  verdicts: tellVerdicts,
  shadow: tellShadow,
};

export function registerCi(program: Command): void {
  program
    .command('github')
    .description("Take a step of thresher's GitHub actions, which call this")
    .addArgument(new Argument('<step>').choices([...STEPS, 'prepare']))
    .addHelpText('after', '\nExample, as actions/run calls it:\n  thresher github run')
    .action(async (step: StepName | 'prepare') => {
      const { takeGithubStep } = await import('../../ci/index.ts');
      process.exitCode = await interruptibly((caller) =>
        takeGithubStep(step, readGithubInputs(), caller, NARRATOR),
      );
    });
  program
    .command('gitlab')
    .description('Take a step of a GitLab pipeline, with THRESHER_* variables as its inputs')
    .addArgument(new Argument('<step>').choices(STEPS))
    .addHelpText('after', '\nExample:\n  THRESHER_FAIL_ON=new_regression,unknown thresher gitlab rollup')
    .action(async (step: StepName) => {
      const { takeGitlabStep } = await import('../../ci/index.ts');
      process.exitCode = await interruptibly((caller) =>
        takeGitlabStep(step, readGitlabInputs(), caller, NARRATOR),
      );
    });
}

// Early flake detection: a test that the change adds or edits is repeated before it is merged.
import { isFailure, type TestResult } from '../../model/result.ts';
import { choiceFor } from '../../model/selection.ts';
import { counted } from '../../model/wording.ts';
import { type Repeated, tally } from '../../triage/repeats.ts';
import { runGiven } from '../run/given.ts';
import { experiment, type RerunSetting } from './experiments.ts';
import type { Scene } from './scene.ts';

/** Those that passed in the run, and then ended one way in one repeat and another way in the next. */
export async function findNewFlakes(
  rerunning: RerunSetting,
  { selection, changes = [] }: Scene,
  results: readonly TestResult[],
  times: number,
): Promise<Repeated[]> {
  const edited = new Set(changes.map(({ path }) => path));
  const isNew = (test: TestResult): boolean => {
    const choice = selection && edited.has(test.file ?? '') ? choiceFor(selection, test) : undefined;
    return typeof choice === 'object';
  };
  const tests = results.filter((test) => test.outcome === 'passed' && isNew(test));
  if (tests.length === 0) return [];
  rerunning.log?.(`Running ${counted(tests.length, 'new or edited test')} ${counted(times, 'more time')}.`);
  const rounds: TestResult[][] = [];
  const holds = await experiment(rerunning, async (survey) => {
    while (rounds.length < times) rounds.push((await runGiven(survey, tests, () => rerunning.args)).results);
  });
  const ids = new Set(tests.map(({ id }) => id));
  const unsteady = tally(holds ? rounds : []).filter(
    ({ id, outcomes }) => ids.has(id) && outcomes.some(isFailure),
  );
  // Where other tests ran beside it the first time, failing every repeat only shows that it needs them.
  const isFlaky = ({ outcomes }: Repeated): boolean =>
    tests.length === results.length || outcomes.includes('passed');
  for (const { id } of unsteady.filter((test) => !isFlaky(test)))
    rerunning.warnings.push(
      `${id} passed, but failed every repeat. It may need the tests before it, or not clean up.`,
    );
  return unsteady.filter(isFlaky).map(({ id, outcomes }) => ({ id, outcomes: ['passed', ...outcomes] }));
}

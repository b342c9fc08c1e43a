import { isFailure } from '../../model/result.ts';
import type { SuiteSelection } from '../../model/selection.ts';
import { suiteLabel } from '../../model/suite.ts';
import { inWaves } from '../../risk/sequence.ts';
import { runnerOf } from '../../runners/index.ts';
import type { NewRun } from '../../store/store.ts';
import { type CheckedRun, type RunContext, runSuite } from './suite.ts';

const STOPPED = '--fail-fast stopped the run before every selected test had run.';

/** Every suite runs whatever the others do, unless the request is to fail fast. */
export async function runInTurn(
  context: RunContext,
  needed: readonly SuiteSelection[],
): Promise<{ runs: CheckedRun[]; problems: NonNullable<NewRun['problems']> }> {
  const { failFast } = context.request;
  const turns = needed.flatMap((part) =>
    failFast && !runnerOf(part.suite).followsOrder ? inWaves(part) : part,
  );
  const runs: CheckedRun[] = [];
  const problems: NewRun['problems'] = [];
  for (const part of turns) {
    const done = await runSuite(context, part);
    runs.push(done);
    const hasFailures = done.results.some(({ outcome }) => isFailure(outcome));
    const stops = failFast && (hasFailures || done.status !== 0);
    if (stops && hasFailures && done.shortfalls.length > 0) done.shortfalls = [STOPPED];
    else if (stops && runs.length < turns.length) done.shortfalls.push(STOPPED);
    if (done.status !== 0 || stops)
      problems.push(...done.shortfalls.map((message) => ({ suite: suiteLabel(part.suite), message })));
    if (stops) break;
  }
  return { runs, problems };
}

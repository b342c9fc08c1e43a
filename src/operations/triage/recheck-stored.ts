import { clauseOf } from '../../model/errors.ts';
import type { RunSummary } from '../../store/store.ts';
import { codeId, environmentId } from '../run-setting.ts';
import { takeSurvey } from '../survey.ts';
import { type Caller, openWorkspace, withStore } from '../workspace.ts';
import { type Conclusion, conclude } from './conclude.ts';
import { sceneOf } from './scene.ts';

/** Runs a stored run's failures again, if this checkout is still what that run tested. */
export async function recheckStored(
  conclusion: Conclusion & { rerunArg?: readonly string[] },
  run: RunSummary,
  caller: Caller,
): Promise<void> {
  const { repository, repo, warnings, rerunArg: args = [] } = conclusion;
  const refuse = (why: string): void => void warnings.push(`Nothing is run again, because ${why}.`);
  const request = { repo, variant: run.variant, base: run.baseCommit, args };
  const survey = await takeSurvey(request, await openWorkspace(caller)).catch((error: unknown) => {
    if (caller.signal.aborted) throw error;
    return refuse(clauseOf(error));
  });
  if (!survey) return;
  if (run.code !== codeId(survey.checkout)) return refuse(`this checkout is not what run ${run.id} tested`);
  if (run.environment && run.environment !== (await environmentId(survey, request)))
    return refuse(
      `run ${run.id} had another runtime, other packages or other arguments. Give each argument with --rerun-arg`,
    );

  const results = await withStore(repository, (store) => store.resultsOf(repo, run.id));
  const scene = await sceneOf(survey, request, run.trusted);
  await conclude({ ...conclusion, site: { scene, results, args, reports: [] } });
}

// The change that a run tested, and all else that the checkout can tell of its failures.

import { treeId } from '../../checkout/checkout.ts';
import { askGit } from '../../checkout/git.ts';
import { resolveCommit } from '../../checkout/repository.ts';
import { clauseOf } from '../../model/errors.ts';
import { isFailure, type TestName } from '../../model/result.ts';
import { activeAmong } from '../../model/suite.ts';
import { type Link, WINDOW_DAYS } from '../../model/triage.ts';
import type { Inquiry, NewRun } from '../../store/store.ts';
import { listedAmong } from '../../triage/known-flaky.ts';
import { linkIn } from '../../triage/leads.ts';
import { type Choice, type ChoiceRequest, choose } from '../select/choose.ts';
import { type Survey, type SurveyRequest, takeSurvey } from '../survey.ts';
import type { Workspace } from '../workspace.ts';
import type { TriageOptions } from './options.ts';

export type SceneRequest = SurveyRequest & ChoiceRequest & TriageOptions;

export interface Scene extends Partial<Choice> {
  /** Its base is the one that the change is taken from. */
  survey: Survey;
  /** The base as it was given or found. */
  ownSurvey: Survey;
}

const LONGEST_BASE_LINE = 500;

/** A commit of the default branch that has no base but itself is compared with its parent. */
export async function sceneOf(ownSurvey: Survey, request: SceneRequest, trusted: boolean): Promise<Scene> {
  const look = async (survey: Survey): Promise<Scene> => {
    const suites = activeAmong(survey.suites);
    const choice = await choose(survey, suites, { ...request, reachOnly: true }, []).catch(
      (error: unknown): Partial<Choice> => {
        if (survey.signal.aborted) throw error;
        return { unguided: { reason: `selection failed: ${clauseOf(error)}`, isEmpty: false } };
      },
    );
    survey.sources.save();
    return { ...choice, survey, ownSurvey };
  };
  const scene = await look(ownSurvey);
  const hasNoBase = scene.unguided?.isEmpty || ownSurvey.base.commit === undefined;
  const parent = trusted && hasNoBase && (await resolveCommit(ownSurvey.repository, 'HEAD^'));
  return parent ? look(await takeSurvey({ ...request, base: parent }, workspaceOf(ownSurvey))) : scene;
}

export function workspaceOf(survey: Survey): Workspace {
  return { ...survey, checkout: Promise.resolve(survey.checkout) };
}

/** @param scene undefined where the checkout is not what the run tested */
export async function inquire(
  { repository, branches }: Pick<Workspace, 'repository' | 'branches'>,
  scene: Scene | undefined,
  run: NewRun,
  { windowDays = WINDOW_DAYS, knownFlakySource }: TriageOptions,
): Promise<Inquiry> {
  const { root } = repository;
  const { base, snapshot, head, baseConfig, checkout } = scene?.ownSurvey ?? {};
  const [defaultRef] = branches.defaultRefs;
  const baseCommit =
    base?.commit ??
    run.baseCommit ??
    (run.trusted
      ? run.commit
      : run.commit && defaultRef && (await askGit(root, ['merge-base', defaultRef, run.commit])));
  const line =
    baseCommit &&
    (await askGit(root, ['rev-list', '--first-parent', `--max-count=${LONGEST_BASE_LINE}`, baseCommit]));

  // A change cannot excuse itself.
  const config = knownFlakySource === 'head' || run.trusted ? head?.config : baseConfig;
  const isListed = listedAmong(config?.knownFlaky ?? [], scene?.survey.suites ?? []);
  const failures = run.results.filter(({ outcome }) => isFailure(outcome));
  return {
    baseLine: (line || baseCommit)?.split('\n') ?? [],
    baseTree: snapshot && checkout && treeId({ ...checkout, files: snapshot.files, untracked: new Set() }),
    windowDays,
    leads: new Map(
      scene && failures.map((test) => [test.id, { link: linkOf(scene, test), isListed: isListed(test) }]),
    ),
  };
}

function linkOf({ selection, unguided, changes = [] }: Scene, test: TestName): Link {
  if (unguided?.isEmpty) return { reach: 'none', reason: 'nothing has changed since the base' };
  if (unguided || !selection)
    return { reach: 'unknown', reason: `the change is not known: ${unguided?.reason}` };
  const link = linkIn(selection, test);
  const isEdited = link.reach === 'possible' && changes.some(({ path }) => path === test.file);
  return isEdited ? { reach: 'direct', reason: 'its file changed' } : link;
}

// The change that advice is wanted on: a diff that is handed in, or the checkout's own.

import { changedPaths } from '../../change/change.ts';
import { baseOfDiff, placeInCheckout } from '../../change/from-diff.ts';
import { withoutUntracked } from '../../checkout/checkout.ts';
import { git } from '../../checkout/git.ts';
import { unique } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import { parseDiff } from '../../reports/diff.ts';
import { configAt, type Survey, type SurveyRequest, takeSurvey } from '../survey.ts';
import { type Caller, fromRoot, openWorkspace } from '../workspace.ts';
import type { Changed } from './by-names.ts';

export interface Subject {
  changed: Changed[];
  /** As text, for a model. */
  diff: string;
  /** Undefined where there is no checkout that the change belongs to. Its base differs from the checkout by the change. */
  survey?: Survey;
  inexact: string[];
}

export async function subjectOfDiff(
  { text, name }: { text: string; name: string },
  request: SurveyRequest,
  caller: Caller,
  warnings: string[],
): Promise<Subject> {
  const changed = parseDiff(text, name);
  const alone = { changed, diff: text, inexact: [] };
  const workspace = await openWorkspace(caller).catch((error: unknown) => {
    if (!(error instanceof ThresherError)) throw error;
  });
  if (!workspace) return alone;
  const checkout = await workspace.checkout;
  const here = fromRoot(workspace) ?? '';
  const placed = placeInCheckout(changed, checkout, here);
  const lacking = placed.filter(({ path }) => !checkout.files.has(path));
  const stranger = lacking.find(({ status }) => status === 'edited');
  // Applied or not, a checkout has either what a diff adds or what it deletes.
  if (
    lacking.length === placed.length &&
    (stranger || unique(lacking.map(({ status }) => status)).length > 1)
  ) {
    warnings.push('Only names are compared, because this checkout has none of the files in the diff.');
    return alone;
  }
  if (stranger)
    warnings.push(
      `The diff edits ${stranger.path}, which this checkout lacks. Check out what the diff was made from.`,
    );
  const own = await takeSurvey(request, workspace);
  const snapshot = baseOfDiff(placed, checkout, workspace.repository.objectFormat);
  const baseConfig = await configAt(snapshot, checkout, own.head.config);
  const base = { commit: 'the diff', ref: 'the start of the diff' };
  return {
    ...alone,
    changed: placed,
    inexact: snapshot.inexact,
    survey: { ...own, base, snapshot, baseConfig },
  };
}

/** @param listPath the list of tests is no part of the change */
export async function subjectOfCheckout(
  request: SurveyRequest,
  caller: Caller,
  listPath?: string,
): Promise<Subject> {
  const workspace = await openWorkspace(caller);
  const { root } = workspace.repository;
  const own = [listPath && fromRoot(workspace, listPath)];
  const checkout = workspace.checkout.then((all) => withoutUntracked(all, own));
  const survey = await takeSurvey(request, { ...workspace, checkout });
  const { base, snapshot } = survey;
  if ('problem' in base && request.base)
    throw new ThresherError('git_failed', `Nothing can be compared, because ${base.problem}.`);
  const flags = [
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
    '--submodule=short',
    '--src-prefix=a/',
    '--dst-prefix=b/',
  ];
  const diff = base.commit ? (await git(root, ['diff', ...flags, base.commit, '--'])).toString() : '';
  const lines = firstLinesIn(diff);
  const statusOf = (path: string): Changed['status'] => {
    if (!snapshot?.files.has(path)) return 'added';
    return survey.checkout.files.has(path) ? 'edited' : 'deleted';
  };
  const paths = snapshot ? changedPaths(snapshot, survey.checkout) : [];
  const changed = paths.map((path) => ({ path, status: statusOf(path), line: lines.get(path) }));
  return { changed, diff, survey, inexact: [] };
}

/** They only place a finding, so the change is known without them. */
function firstLinesIn(diff: string): Map<string, number> {
  try {
    return new Map(parseDiff(diff, 'git diff').map(({ path, line }) => [path, line]));
  } catch {
    return new Map();
  }
}

// Advice from the selector, where there is a checkout.
import { withOnly } from '../../change/from-diff.ts';
import { isSetting } from '../../change/roles.ts';
import { isLink } from '../../checkout/content-id.ts';
import { isSubstantial } from '../../model/change.ts';
import { unique } from '../../model/collections.ts';
import { clauseOf } from '../../model/errors.ts';
import { type Evidence, needsRunning } from '../../model/selection.ts';
import { type Suite, suiteLabel, testsOf } from '../../model/suite.ts';
import { isTestSide } from '../../model/test-side.ts';
import { selectEverything } from '../../selection/select.ts';
import { type Choice, type ChoiceRequest, choose } from '../select/choose.ts';
import type { Survey } from '../survey.ts';
import { type Advice, raise, wordsIn } from './advice.ts';
import { adviseByNames, type Changed } from './by-names.ts';

export interface SelectorRequest extends ChoiceRequest {
  changed: readonly Changed[];
  /** Changed files of which only the name is known. */
  inexact: readonly string[];
  /** Settings changed, and the user has asked that they count for nothing. */
  hasIgnoredChanges: boolean;
  findsUntested: boolean;
}

/** These select a test that nothing ties to the change. */
const PRECAUTIONS: readonly Evidence[] = ['config', 'doubt', 'all'];
/** Each takes a selection of its own. */
const MOST_TRIED_ALONE = 30;

export async function adviseBySelector(
  survey: Survey,
  suites: Suite[],
  request: SelectorRequest,
  warnings: string[],
): Promise<Advice> {
  const { changed, inexact } = request;
  const known = unique(suites.flatMap(testsOf));
  const advice: Advice = { required: new Map(), recommended: new Map(), known, untested: [], reasoning: [] };
  if (changed.length === 0 && request.hasIgnoredChanges) return advice;
  const chooseFor = (paths: readonly string[], baseConfig = survey.baseConfig): Promise<Choice> => {
    const snapshot = survey.snapshot && withOnly(survey.snapshot, survey.checkout, paths);
    return choose({ ...survey, snapshot, baseConfig }, suites, { ...request, reuse: false }, warnings).catch(
      (error: unknown) => {
        if (survey.signal.aborted) throw error;
        return {
          selection: selectEverything(suites, `selection failed: ${clauseOf(error)}`),
          changes: [],
        };
      },
    );
  };
  const paths = changed.map(({ path }) => path);
  const { selection, changes } = await chooseFor(paths);
  // A setting or a link that selects every test hides which of them the code requires.
  const isLinkOn = (path: string): boolean =>
    [survey.checkout, survey.snapshot].some((side) => isLink(side?.files.get(path) ?? ''));
  const code = paths.filter((path) => !isSetting(path) && !isLinkOn(path));
  const sameRunners = { ...survey.baseConfig, runners: survey.head.config.runners };
  const ofCode =
    code.length > 0 && code.length < paths.length
      ? (await chooseFor(code, sameRunners)).selection.suites
      : [];
  for (const { selected } of [...ofCode, ...selection.suites])
    for (const [test, { evidence, reason }] of selected)
      raise(advice, PRECAUTIONS.includes(evidence) ? 'recommended' : 'required', test, reason);

  const setting = inexact.find(isSetting);
  if (setting) for (const test of known) raise(advice, 'recommended', test, `${setting} can affect any test`);
  const isComing = (test: string): boolean => !survey.checkout.files.has(test);
  for (const [test, reason] of adviseByNames(changed, known).required)
    if (advice.recommended.has(test) || isComing(test)) raise(advice, 'required', test, reason);
  // A diff that has not been applied may delete it.
  for (const { path, status } of changed) if (status === 'deleted') advice.required.delete(path);

  advice.reasoning.push(
    `${selection.mode === 'full' ? 'Every test is selected, because ' : ''}${selection.reason}.`,
  );
  for (const part of selection.suites.filter(
    (one) => needsRunning(one) && one.whole !== undefined && selection.mode !== 'full',
  ))
    advice.reasoning.push(`All of ${suiteLabel(part.suite)} is to run: ${part.whole}.`);

  const explained = new Set([...advice.required.values()].flatMap(wordsIn));
  const unexplained = changes.filter(
    (change) =>
      change.code &&
      change.status !== 'deleted' &&
      isSubstantial(change) &&
      !isTestSide(change.path) &&
      !explained.has(change.path),
  );
  for (const { path } of request.findsUntested ? unexplained.slice(0, MOST_TRIED_ALONE) : []) {
    const { suites: alone } = (await chooseFor([path], sameRunners)).selection;
    if (!alone.some(({ selected }) => [...selected.values()].some(({ evidence }) => evidence !== 'history')))
      advice.untested.push(path);
  }
  survey.sources.save();
  return advice;
}

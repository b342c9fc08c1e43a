import { isCi } from '../../checkout/repository.ts';
import type { FileChange } from '../../model/change.ts';
import { clauseOf, ThresherError } from '../../model/errors.ts';
import { needsRunning, type Selection } from '../../model/selection.ts';
import { activeAmong, suiteLabel } from '../../model/suite.ts';
import { listed } from '../../model/wording.ts';
import { describeIdleRules } from '../../selection/rule-patterns.ts';
import { selectEverything } from '../../selection/select.ts';
import { type Survey, type SurveyRequest, takeSurvey } from '../survey.ts';
import type { Workspace } from '../workspace.ts';
import { type ChoiceRequest, choose } from './choose.ts';

export interface PlanRequest extends SurveyRequest, ChoiceRequest {
  all?: boolean;
  /** Why `all` is set, where no flag did it. */
  allBecause?: string;
}

export interface Plan {
  survey: Survey;
  selection: Selection;
  changes: FileChange[];
  warnings: string[];
}

export async function makePlan(request: PlanRequest, workspace: Workspace): Promise<Plan> {
  const survey = await takeSurvey(request, workspace);
  const suites = activeAmong(survey.suites);
  const warnings = survey.suites.flatMap((suite) =>
    suite.leftOut ? `${suiteLabel(suite)} is left out: ${suite.leftOut}.` : [],
  );
  if (suites.length === 0) {
    const found = 'No tests were found for pytest, Jest, Vitest, node:test, Playwright, Go, Maven or Gradle.';
    throw new ThresherError(
      'no_runner',
      [
        found,
        ...warnings,
        'If there are some, name their runner in a [[runner]] table of .thresher.toml.',
      ].join(' '),
    );
  }
  warnings.push(...describeIdleRules(survey.head.config, survey.suites));
  const listedHere = survey.head.config.knownFlaky.filter(
    (test) => !survey.baseConfig.knownFlaky.includes(test),
  );
  if (listedHere.length > 0 && isCi())
    warnings.push(
      `This change adds ${listed(listedHere)} to known_flaky, which by default applies once it is merged.`,
    );
  try {
    if (!request.all) return { survey, warnings, ...(await choose(survey, suites, request, warnings)) };
    const selection = selectEverything(suites, request.allBecause ?? '--all was given');
    return { survey, warnings, selection, changes: [] };
  } catch (error) {
    if (workspace.signal.aborted) throw error;
    const reason = `selection failed: ${clauseOf(error)}`;
    return { survey, warnings, selection: selectEverything(suites, reason), changes: [] };
  } finally {
    survey.sources.save();
  }
}

/** Refuses a plan of which nothing can be started, and warns of the parts that cannot. */
export function checkRunnable({ selection, warnings }: Pick<Plan, 'selection' | 'warnings'>): void {
  const needed = selection.suites.filter(needsRunning);
  const problems = needed.flatMap(({ suite }) =>
    suite.unavailable ? `Cannot run ${suiteLabel(suite)}: ${suite.unavailable}.` : [],
  );
  if (problems.length > 0 && problems.length === needed.length)
    throw new ThresherError('no_runner', problems.join(' '));
  warnings.push(...problems);
}

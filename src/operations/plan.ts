import { changedPaths, describeChanges, doubtAbout } from '../change/change.ts';
import { buildGraphs } from '../graph/build.ts';
import { FileTree } from '../languages/file-tree.ts';
import type { FileChange } from '../model/change.ts';
import { messageOf, ThresherError } from '../model/errors.ts';
import { globMatcher } from '../model/globs.ts';
import { needsRunning, type Selection } from '../model/selection.ts';
import { type Suite, suiteLabel } from '../model/suite.ts';
import { selectEverything, selectTests } from '../selection/select.ts';
import { projectFolders, type Survey, type SurveyRequest, takeSurvey } from './survey.ts';
import { askStore, type Workspace } from './workspace.ts';

export interface PlanRequest extends SurveyRequest {
  all?: boolean;
}

export interface Plan {
  survey: Survey;
  selection: Selection;
  changes: FileChange[];
  warnings: string[];
}

export async function makePlan(request: PlanRequest, workspace: Workspace): Promise<Plan> {
  const survey = await takeSurvey(request, workspace);
  const suites = survey.suites.filter(({ leftOut }) => leftOut === undefined);
  const warnings = survey.suites.flatMap((suite) =>
    suite.leftOut ? `${suiteLabel(suite)} is left out: ${suite.leftOut}.` : [],
  );
  if (suites.length === 0) {
    const found = 'No tests were found for pytest, Jest, Vitest, node:test or Playwright.';
    throw new ThresherError(
      'no_runner',
      [
        found,
        ...warnings,
        'If there are some, name their runner in a [[runner]] table of .thresher.toml.',
      ].join(' '),
    );
  }
  try {
    const outcome = request.all ? '--all was given' : await selectByChange(survey, suites);
    return {
      survey,
      warnings,
      ...(typeof outcome === 'string'
        ? { selection: selectEverything(suites, outcome), changes: [] }
        : outcome),
    };
  } catch (error) {
    if (workspace.signal.aborted) throw error;
    const reason = `selection failed: ${messageOf(error).replace(/\.$/, '')}`;
    return { survey, warnings, selection: selectEverything(suites, reason), changes: [] };
  } finally {
    survey.sources.save();
  }
}

/** Refuses a plan of which nothing can be started, and warns of the parts that cannot. */
export function checkRunnable({ selection, warnings }: Plan): void {
  const needed = selection.suites.filter(needsRunning);
  const problems = needed.flatMap(({ suite }) =>
    suite.unavailable ? `Cannot run ${suiteLabel(suite)}: ${suite.unavailable}.` : [],
  );
  if (problems.length > 0 && problems.length === needed.length)
    throw new ThresherError('no_runner', problems.join(' '));
  warnings.push(...problems);
}

/** A string says why everything must run. */
async function selectByChange(
  survey: Survey,
  suites: Suite[],
): Promise<Pick<Plan, 'selection' | 'changes'> | string> {
  const { base, snapshot, checkout, sources, head, baseConfig } = survey;
  if (base.commit === undefined || !snapshot) return 'problem' in base ? base.problem : 'there is no base';
  const paths = changedPaths(snapshot, checkout);
  const doubt = doubtAbout(snapshot, checkout, paths);
  if (doubt) return doubt;
  if (JSON.stringify(head.config.runners) !== JSON.stringify(baseConfig.runners))
    return 'a [[runner]] table of the config changed';

  const isDeclaredGenerated = globMatcher(baseConfig.generated);
  const [changes, openFailures] = await Promise.all([
    describeChanges({ base: snapshot, checkout, sources, suites, isDeclaredGenerated }, paths),
    readOpenFailures(survey),
  ]);
  const leftovers = changes.filter(({ path, role }) => role === 'generated' && checkout.untracked.has(path));
  if (leftovers.length === paths.length)
    return `nothing has changed since ${base.ref}, which is no evidence that the tests pass`;

  const tree = new FileTree(checkout, paths);
  const selection = selectTests({
    changes,
    suites: suites.map((suite) => ({
      suite,
      graphs: suite.doubt === undefined ? buildGraphs(suite, tree, sources) : [],
    })),
    projects: projectFolders(tree, suites),
    rules: {
      widening: {
        alwaysRun: [...head.config.alwaysRun, ...(head.config === baseConfig ? [] : baseConfig.alwaysRun)],
        depends: [...head.config.depends, ...(head.config === baseConfig ? [] : baseConfig.depends)],
      },
      narrowing: baseConfig.depends,
      openFailures,
    },
    isTracked: (path) => checkout.files.has(path),
  });
  return { selection, changes };
}

async function readOpenFailures({ repository, branches, repoName }: Survey): Promise<Map<string, string>> {
  const failures = await askStore(repository, async (store) =>
    store.openFailures(await repoName(), branches.current),
  );
  return new Map(failures?.flatMap(({ file, testId }) => (file === undefined ? [] : [[file, testId]])));
}

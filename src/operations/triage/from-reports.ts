import { unique } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import { fileInId, isFailure, nameInId, type TestResult, testId } from '../../model/result.ts';
import { listed } from '../../model/wording.ts';
import { type ReportedRun, type ReportsRequest, readReports, runOfResults } from '../record/read-reports.ts';
import { runGiven } from '../run/given.ts';
import { findTest } from '../select/explain.ts';
import { takeSurvey } from '../survey.ts';
import { askStore, type Workspace } from '../workspace.ts';
import { conclude, legOf } from './conclude.ts';
import type { TriageOptions } from './options.ts';
import type { Leg } from './report.ts';
import type { Triage } from './stored.ts';

const MOST_ALIKE = 50;

/** Stores no run. Reports that were recorded are judged from the runs before that one. */
export async function triageReports(request: ReportsRequest, workspace: Workspace): Promise<Triage> {
  return judgeRun(await readReports(request, workspace), request, workspace);
}

/** Runs these tests now, for a caller who saw them fail and has no report. Stores no run either. */
export async function triageTests(
  ids: readonly string[],
  request: Omit<ReportsRequest, 'reports'>,
  workspace: Workspace,
): Promise<Triage> {
  const args = request.rerunArg ?? [];
  const survey = await takeSurvey({ ...request, args }, workspace);
  const tests = ids.map((id) => {
    const file = findTest({ survey }, id);
    return { file, id: testId(file, nameInId(id, fileInId(id))) };
  });
  const { results, shortfalls } = await runGiven(survey, tests, () => args);
  const resultsOf = (id: string): TestResult[] =>
    results.filter(
      (result) =>
        result.id === id ||
        result.id === fileInId(id) ||
        (result.id.startsWith(id) && /^(?:::|[[/ ])/.test(result.id.slice(id.length))),
    );
  const unknown = tests.flatMap(({ id }) => (resultsOf(id).length > 0 ? [] : id));
  const asked = unique(tests.flatMap(({ id }) => resultsOf(id)));
  if (unknown.length > 0 && shortfalls.length === 0)
    throw new ThresherError(
      'usage',
      `No test is called ${listed(unknown)}. Give its file alone, or its ID as \`thresher run\` prints it.`,
    );
  const reported = await runOfResults(asked, request, workspace);
  reported.run.problems = shortfalls.map((message) => ({ suite: '', message }));
  for (const { id } of tests) {
    const own = resultsOf(id);
    if (own.length === 0) reported.warnings.push(`${id} did not run.`);
    else if (!own.some(({ outcome }) => isFailure(outcome)))
      reported.warnings.push(
        `${id} does not fail now. If it did on this code, it is flaky or hangs on the order of the tests.`,
      );
  }
  return judgeRun(reported, request, workspace);
}

async function judgeRun(
  { run, site, warnings }: ReportedRun,
  request: TriageOptions,
  { repository }: Workspace,
): Promise<Triage> {
  const { repo, variant, branch, commit, ciRunId, attempt, reportsStamp, problems } = run;
  const leg = await askStore(repository, async (store): Promise<Leg> => {
    const alike = await store.recentRuns({ repo, variant, ciRunId, reportsStamp }, MOST_ALIKE);
    const own = alike.find((other) =>
      ciRunId === undefined
        ? other.branch === branch && other.commit === commit && other.tree === run.tree
        : other.attempt === attempt,
    );
    const asStored = own && { ...run, trusted: own.trusted, branch: own.branch, startedAt: own.startedAt };
    const failures = await store.investigate(asStored ?? run, own?.id);
    const stored = own && (await store.failures(repo, [own])).get(own.id);
    const rechecks = new Map(stored?.map(({ testId, dossier }) => [testId, dossier.rechecks]));
    for (const { testId, dossier } of failures) dossier.rechecks = [...(rechecks.get(testId) ?? [])];
    return { id: own?.id, variant, problems, failures };
  });
  const report = await conclude({
    ...request,
    repository,
    repo,
    leg: leg ?? (await legOf(run)),
    site,
    warnings,
  });
  return { repo, run_ids: leg?.id === undefined ? [] : [leg.id], ...report, warnings };
}

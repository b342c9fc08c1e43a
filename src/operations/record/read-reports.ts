// Turns JUnit reports, or a runner's own results, into a run.
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { withoutUntracked } from '../../checkout/checkout.ts';
import { repositoryName } from '../../checkout/repository.ts';
import { unique } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { ancestorsOf } from '../../model/paths.ts';
import { isFailure, type TestResult } from '../../model/result.ts';
import { counted } from '../../model/wording.ts';
import { findReports } from '../../reports/find-reports.ts';
import { type JunitFile, readJunit } from '../../reports/junit/read.ts';
import { createResultMapper } from '../../reports/junit/results.ts';
import { badReport } from '../../reports/report-error.ts';
import type { NewRun } from '../../store/store.ts';
import { digest } from '../../system/files.ts';
import { withWays } from '../../triage/leads.ts';
import { ciRunOf } from '../ci-run.ts';
import { codeId } from '../run-setting.ts';
import { takeSurvey } from '../survey.ts';
import type { Conclusion } from '../triage/conclude.ts';
import { type TriageOptions, wantsRechecks } from '../triage/options.ts';
import { inquire, sceneOf } from '../triage/scene.ts';
import { fromRoot, type Workspace } from '../workspace.ts';
import { type OriginRequest, readOrigin } from './origin.ts';

export interface ReportsRequest extends OriginRequest, TriageOptions {
  /** Files, folders or globs. */
  reports: readonly string[];
  repo?: string;
  ciRunId?: string;
  runAttempt?: number;
  variant?: string;
  shard?: string;
  startedAt?: Date;
  /** The caller vouches that every affected test ran to its end, in whole files. No report shows that. */
  complete?: boolean;
  /** The runner's arguments, for a re-run. */
  rerunArg?: readonly string[];
}

export interface ReportedRun extends Pick<Conclusion, 'site' | 'warnings'> {
  run: NewRun;
  paths: string[];
}

interface FoundReport extends JunitFile {
  absolute: string;
  /** Undefined outside the repository. */
  inRepository?: string;
}

interface Source {
  results: TestResult[];
  paths: string[];
  /** Equal for an upload that is repeated. */
  digestOn(occasion: unknown[] | false): string;
}

export async function readReports(request: ReportsRequest, workspace: Workspace): Promise<ReportedRun> {
  const paths = findReports(workspace.cwd, request.reports);
  const reports: FoundReport[] = [];
  for (const path of paths) reports.push(await readWhole(workspace, path));

  const listed = await workspace.checkout;
  const toResults = createResultMapper(listed);
  const here = fromRoot(workspace) ?? '';
  const results = withWays(
    reports.flatMap((report) =>
      toResults(report, [...ancestorsOf(report.inRepository ?? '').slice(0, -1), here, '']),
    ),
    listed,
  );
  const checkout = withoutUntracked(
    listed,
    reports.map(({ inRepository }) => inRepository),
  );
  const source = { results, paths, digestOn: (occasion: unknown[] | false) => digestOf(reports, occasion) };
  return toRun(source, request, { ...workspace, checkout: Promise.resolve(checkout) });
}

/** For results that a runner has only just given, with no report between. */
export async function runOfResults(
  results: readonly TestResult[],
  request: Omit<ReportsRequest, 'reports'>,
  workspace: Workspace,
): Promise<ReportedRun> {
  const id = randomUUID();
  const source = { results: withWays(results, await workspace.checkout), paths: [], digestOn: () => id };
  return toRun(source, request, workspace);
}

async function toRun(
  { results, paths, digestOn }: Source,
  request: Omit<ReportsRequest, 'reports'>,
  workspace: Workspace,
): Promise<ReportedRun> {
  const { repository } = workspace;
  const checkout = await workspace.checkout;
  const { warnings, ...origin } = await readOrigin(repository, checkout, request);

  const unmapped = results.filter(({ file }) => file === undefined).length;
  if (unmapped > 0) {
    warnings.push(
      `No file in this checkout was found for ${counted(unmapped, 'result')}, which selection cannot use. Have the reporter name each test's file.`,
    );
  }
  if (results.length === 0) warnings.push('The reports hold no tests. Check that the runner found any.');
  // A runner that was given a wrong path writes an empty report, and a shard may hold a part of a file.
  const complete = request.complete === true && results.length > 0 && request.shard === undefined;
  if (request.complete && !complete) warnings.push('--complete is ignored for one shard, or for no tests.');
  const ci = ciRunOf(request);
  const occasion = [origin.branch, origin.commit, origin.trusted, complete, request.startedAt];
  const run: NewRun = {
    ...origin,
    ...ci,
    repo: request.repo ?? (await repositoryName(repository)),
    source: 'record',
    complete,
    wholeFiles: complete ? unique(results.flatMap(({ file }) => file ?? [])) : [],
    variant: request.variant ?? '',
    shard: request.shard,
    reportDigest: digestOn(ci.ciRunId === undefined && occasion),
    reportsStamp: digestOn(ci.ciRunId === undefined && []),
    code: origin.tree && codeId(checkout),
    problems:
      results.length === 0 ? [{ suite: paths.join(', '), message: 'The reports hold no tests.' }] : [],
    startedAt: request.startedAt ?? new Date(),
    results,
  };
  if (!results.some(({ outcome }) => isFailure(outcome))) return { run, paths, warnings };

  const args = request.rerunArg ?? [];
  const asked = { ...request, args };
  const scene = origin.tree
    ? await takeSurvey(asked, workspace)
        .then((survey) => sceneOf(survey, asked, run.trusted))
        .catch((error: unknown) => {
          if (workspace.signal.aborted) throw error;
          warnings.push(`It is not known what the change reaches. ${messageOf(error)}`);
          return undefined;
        })
    : undefined;
  if (!scene && wantsRechecks(request))
    warnings.push('Nothing is run again, because this checkout is not what was tested.');
  run.inquiry = await inquire(workspace, scene, run, request);
  return { run, paths, warnings, site: scene && { scene, results, args, reports: paths } };
}

async function readWhole(workspace: Workspace, path: string): Promise<FoundReport> {
  const report = await readJunit(workspace.cwd, path);
  if (report.damage) {
    throw badReport(
      path,
      `${report.damage}, so nothing was recorded. Run the tests again for a whole report.`,
    );
  }
  return { ...report, absolute: resolve(workspace.cwd, path), inRepository: fromRoot(workspace, path) };
}

/** With no CI run to name it, equal content is the same upload only on the same occasion, and unwritten since. */
function digestOf(reports: readonly FoundReport[], occasion: unknown[] | false): string {
  // A report that is put back after a re-run keeps its time to the millisecond.
  const contents = reports.map((report) =>
    occasion ? `${report.digest} ${statSync(report.absolute).mtime.getTime()}` : report.digest,
  );
  return digest(JSON.stringify([contents.sort(), occasion]));
}

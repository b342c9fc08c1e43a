import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { readCheckout, toRepositoryPath } from '../checkout/checkout.ts';
import { openRepository, repositoryName } from '../checkout/repository.ts';
import { unique } from '../model/collections.ts';
import { ancestorsOf } from '../model/paths.ts';
import { type Counts, countOutcomes } from '../model/result.ts';
import { counted } from '../model/wording.ts';
import { findReports } from '../reports/find-reports.ts';
import { type JunitFile, readJunit } from '../reports/junit/read.ts';
import { createResultMapper } from '../reports/junit/results.ts';
import { badReport } from '../reports/report-error.ts';
import { openStore } from '../store/open.ts';
import type { NewRun, SavedRun } from '../store/store.ts';
import { digest } from '../system/files.ts';
import { type OriginRequest, readOrigin } from './record-origin.ts';

export interface RecordRequest extends OriginRequest {
  cwd: string;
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
}

export interface Recording {
  run_id: number;
  /** False where the same upload was already stored. */
  created: boolean;
  repo: string;
  branch: string | null;
  commit: string | null;
  variant: string;
  trusted: boolean;
  complete: boolean;
  reports: string[];
  counts: Counts;
  /** Results for which no file was found in the checkout. */
  unmapped: number;
  warnings: string[];
}

interface FoundReport extends JunitFile {
  absolute: string;
  /** Undefined outside the repository. */
  inRepository?: string;
}

/** Stores the reports as one run, or nothing at all. */
export async function record(request: RecordRequest): Promise<Recording> {
  const { cwd } = request;
  const repository = await openRepository(cwd);
  const paths = findReports(cwd, request.reports);
  const reports: FoundReport[] = [];
  for (const path of paths) reports.push(await readWhole(repository.root, cwd, path));

  const checkout = await readCheckout(repository);
  const toResults = createResultMapper(checkout);
  const here = toRepositoryPath(repository.root, realpathSync(cwd)) ?? '';
  const results = reports.flatMap((report) =>
    toResults(report, [...ancestorsOf(report.inRepository ?? '').slice(0, -1), here, '']),
  );
  const reportPaths = new Set(reports.flatMap(({ inRepository }) => inRepository ?? []));
  const { warnings, ...origin } = await readOrigin(repository, checkout, reportPaths, request);

  const unmapped = results.filter(({ file }) => file === undefined).length;
  if (unmapped > 0) {
    warnings.push(
      `No file in this checkout was found for ${counted(unmapped, 'result')}, which only history will use. Have the reporter name each test's file.`,
    );
  }
  if (results.length === 0) warnings.push('The reports hold no tests. Check that the runner found any.');
  // A runner that was given a wrong path writes an empty report, and a shard may hold a part of a file.
  const complete = request.complete === true && results.length > 0 && request.shard === undefined;
  if (request.complete && !complete) warnings.push('--complete is ignored for one shard, or for no tests.');
  const ci = ciRunOf(request);
  const run: NewRun = {
    ...origin,
    ...ci,
    repo: request.repo ?? (await repositoryName(repository)),
    source: 'record',
    complete,
    wholeFiles: complete ? unique(results.flatMap(({ file }) => file ?? [])) : [],
    variant: request.variant ?? '',
    shard: request.shard,
    reportDigest: digestOf(
      reports,
      ci.ciRunId === undefined && [origin.branch, origin.commit, origin.trusted, complete, request.startedAt],
    ),
    startedAt: request.startedAt ?? new Date(),
    results,
  };
  const { id, created } = await save(repository.stateDir, run);
  return {
    run_id: id,
    created,
    repo: run.repo,
    branch: run.branch ?? null,
    commit: run.commit ?? null,
    variant: run.variant,
    trusted: run.trusted,
    complete: run.complete,
    reports: paths,
    counts: countOutcomes(results),
    unmapped,
    warnings,
  };
}

async function readWhole(root: string, cwd: string, path: string): Promise<FoundReport> {
  const report = await readJunit(cwd, path);
  if (report.damage) {
    throw badReport(
      path,
      `${report.damage}, so nothing was recorded. Run the tests again for a whole report.`,
    );
  }
  const absolute = resolve(realpathSync(cwd), path);
  return { ...report, absolute, inRepository: toRepositoryPath(root, absolute) };
}

function ciRunOf({ ciRunId, runAttempt }: RecordRequest): Pick<NewRun, 'ciRunId' | 'attempt'> {
  const { env } = process;
  const id = ciRunId ?? (env.GITHUB_RUN_ID || env.CI_PIPELINE_ID || undefined);
  const attempt = runAttempt ?? (Number.parseInt(env.GITHUB_RUN_ATTEMPT ?? '', 10) || 1);
  return { ciRunId: id, attempt: id === undefined ? runAttempt : attempt };
}

/** With no CI run to name it, equal content is the same upload only on the same occasion, and unwritten since. */
function digestOf(reports: readonly FoundReport[], occasion: unknown[] | false): string {
  const contents = reports.map((report) =>
    occasion ? `${report.digest} ${statSync(report.absolute).mtimeMs}` : report.digest,
  );
  return digest(JSON.stringify([contents.sort(), occasion]));
}

async function save(stateDir: string, run: NewRun): Promise<SavedRun> {
  const store = await openStore(stateDir);
  try {
    return await store.saveRun(run);
  } finally {
    await store.close();
  }
}

// Stores past runs of GitHub Actions from their JUnit artifacts. The store itself tells a later call what is left to do.
import picomatch from 'picomatch';
import { repositoryName } from '../../checkout/repository.ts';
import { HostApi, HostError } from '../../hosts/api.ts';
import { type Artifact, GithubActions, type WorkflowRun } from '../../hosts/github-actions.ts';
import { groupBy } from '../../model/collections.ts';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { ancestorsOf } from '../../model/paths.ts';
import type { TestResult } from '../../model/result.ts';
import { counted } from '../../model/wording.ts';
import { parseJunit } from '../../reports/junit/parse.ts';
import { createResultMapper, type ResultMapper } from '../../reports/junit/results.ts';
import { badReport, NotJunit, Refusal } from '../../reports/report-error.ts';
import type { Store } from '../../store/store.ts';
import { type Workspace, withStore } from '../workspace.ts';
import { keepRun } from './keep-run.ts';

export interface BackfillRequest {
  repo?: string;
  /** Its file's name, or its ID. */
  workflow?: string;
  artifactPattern: string;
  maxRuns: number;
  branch?: string;
  log(line: string): void;
}

export interface Backfill {
  repo: string;
  /** The CI runs that were looked at. */
  runs: number;
  /** These four count artifacts. */
  stored: number;
  already_stored: number;
  expired: number;
  unreadable: number;
  results: number;
  warnings: string[];
}

interface Job {
  github: GithubActions;
  store: Store;
  toResults: ResultMapper;
  defaultBranch: string;
  /** Undefined for a name that does not fit the pattern. */
  variantOf(name: string): string | undefined;
  tally: Backfill;
}

/** A limit ends within the hour. */
const LONGEST_WAIT_MS = 61 * 60_000;
/** On any other, a run may have checked out other code than its commit. */
const TRUSTED_EVENTS = ['push', 'schedule'];
const STAMP = 'artifact ';
const MOST_UPLOADS = 10_000;

export async function backfill(request: BackfillRequest, workspace: Workspace): Promise<Backfill> {
  const { repository, signal } = workspace;
  const { env } = process;
  const repo = request.repo ?? (await repositoryName(repository));
  if (!/^[\w.-]+\/[\w.-]+$/.test(repo))
    throw new ThresherError('usage', `"${repo}" is no repository on GitHub. Give --repo OWNER/NAME.`);
  const token = (env.GITHUB_TOKEN || env.GH_TOKEN || '').trim();
  if (!token)
    throw new ThresherError(
      'usage',
      'GitHub gives artifacts only for a token. Set GITHUB_TOKEN to one that may read actions.',
    );
  const baseUrl = env.GITHUB_API_URL || 'https://api.github.com';
  const github = new GithubActions(
    new HostApi({ name: 'GitHub', baseUrl, token, signal, longestWaitMs: LONGEST_WAIT_MS, log: request.log }),
    repo,
  );

  const defaultBranch = await github.defaultBranch();
  const runs = await latestRuns(github, request);
  const tally: Backfill = {
    repo,
    runs: runs.length,
    stored: 0,
    already_stored: 0,
    expired: 0,
    unreadable: 0,
    results: 0,
    warnings: [],
  };
  const toResults = createResultMapper(await workspace.checkout);
  await withStore(repository, async (store) => {
    const job = {
      github,
      store,
      toResults,
      defaultBranch,
      variantOf: variantFinder(request.artifactPattern),
      tally,
    };
    // The oldest first, since a failure is judged by the runs that were stored before it.
    for (const [at, run] of runs.toReversed().entries()) {
      const before = tally.stored;
      await importRun(job, run);
      request.log(
        `[${at + 1}/${runs.length}] CI run ${run.id} on ${run.head_branch}: ${counted(tally.stored - before, 'artifact')} stored.`,
      );
    }
  });
  if (tally.stored + tally.already_stored + tally.expired + tally.unreadable === 0)
    tally.warnings.push(
      `No artifact that fits ${request.artifactPattern} holds a JUnit report. Check --artifact-pattern and --workflow.`,
    );
  return tally;
}

async function latestRuns(
  github: GithubActions,
  { workflow, branch, maxRuns }: BackfillRequest,
): Promise<WorkflowRun[]> {
  // By ID: a run that starts meanwhile moves the last of one page onto the next.
  const runs = new Map<number, WorkflowRun>();
  for await (const run of github.runs(workflow)) {
    if (run.status === 'completed' && (branch === undefined || run.head_branch === branch))
      runs.set(run.id, run);
    if (runs.size === maxRuns) break;
  }
  return [...runs.values()];
}

/** The variant is what the pattern's wildcards stand for, less the dashes at its ends. */
function variantFinder(pattern: string): Job['variantOf'] {
  const form = picomatch.makeRe(pattern, { capture: true, dot: true, nocase: true });
  return (name) =>
    form
      .exec(name)
      ?.slice(1)
      .map((part = '') => part.replace(/^[-_. ]+|[-_. ]+$/g, ''))
      .filter(Boolean)
      .join('-');
}

async function importRun(job: Job, run: WorkflowRun): Promise<void> {
  const { github, store, tally, variantOf } = job;
  const stored = await store.recentRuns({ repo: tally.repo, ciRunId: String(run.id) }, MOST_UPLOADS);
  const stamps = new Set(stored.map(({ reportsStamp }) => reportsStamp));
  const wasRecordedLive = [...stamps].some((stamp) => !stamp?.startsWith(STAMP));
  const wanted = (await github.artifacts(run)).filter(({ name }) => variantOf(name) !== undefined);
  // A listing has no attempt. A job that was run again left another artifact of the same name.
  for (const attempts of groupBy(wanted, ({ name }) => name).values()) {
    for (const [at, artifact] of attempts.entries()) {
      if (wasRecordedLive || stamps.has(STAMP + artifact.id)) tally.already_stored++;
      else if (artifact.expired) tally.expired++;
      else
        await importArtifact(job, run, artifact, at + 1).catch((error: unknown) =>
          noteLoss(tally, run, error),
        );
    }
  }
}

async function importArtifact(
  job: Job,
  run: WorkflowRun,
  artifact: Artifact,
  attempt: number,
): Promise<void> {
  const { github, store, tally } = job;
  const reports: TestResult[][] = [];
  for (const [name, bytes] of await github.xmlFiles(artifact))
    reports.push(await resultsIn(job, `${artifact.name}/${name}`, bytes));
  const results = reports.flat();
  if (results.length === 0) return;
  const isOwn = run.head_repository?.id === run.repository.id;
  const stamp = STAMP + artifact.id;
  await keepRun(
    store,
    {
      repo: tally.repo,
      source: 'record',
      ciRunId: String(run.id),
      attempt,
      variant: job.variantOf(artifact.name) ?? '',
      commit: run.head_sha,
      // Many pull requests come from a fork's `main`.
      branch: isOwn
        ? (run.head_branch ?? undefined)
        : `${run.head_repository?.owner?.login ?? 'fork'}:${run.head_branch}`,
      trusted: isOwn && TRUSTED_EVENTS.includes(run.event) && run.head_branch === job.defaultBranch,
      complete: false,
      wholeFiles: [],
      // Attempts share their start, and are told apart by the order in which they are stored.
      startedAt: run.created_at,
      reportDigest: stamp,
      reportsStamp: stamp,
      results,
    },
    tally.warnings,
  );
  tally.stored++;
  tally.results += results.length;
}

async function resultsIn({ toResults }: Job, path: string, bytes: Uint8Array): Promise<TestResult[]> {
  try {
    const report = await parseJunit([bytes]);
    if (report.damage) throw new Refusal(`${report.damage}.`);
    return toResults(report, ancestorsOf(path.slice(path.indexOf('/') + 1)));
  } catch (error) {
    // Coverage often lies beside the reports.
    if (error instanceof NotJunit) return [];
    throw error instanceof Refusal ? badReport(path, error.message) : error;
  }
}

function noteLoss(tally: Backfill, run: WorkflowRun, error: unknown): void {
  const status = error instanceof HostError ? error.status : 0;
  if (status === 404 || status === 410) {
    tally.expired++;
    return;
  }
  const isBadReport = error instanceof ThresherError && error.code === 'bad_report';
  if (status < 500 && !isBadReport) throw error;
  tally.unreadable++;
  tally.warnings.push(`In CI run ${run.id}, ${messageOf(error)}`);
}

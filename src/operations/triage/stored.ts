// Triage of runs that are in the store. Without re-runs it needs no checkout, and three queries.
import { openRepository, type Repository, readBranches, repositoryName } from '../../checkout/repository.ts';
import { groupBy } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import { MOST_SHARDS, shardIn, shardLabel } from '../../model/schedule.ts';
import type { Verdict } from '../../model/triage.ts';
import type { RunFilter, RunSummary, Store } from '../../store/store.ts';
import { askStore, type Caller } from '../workspace.ts';
import { type TriageOptions, wantsRechecks } from './options.ts';
import { byKey, type Leg, reportVerdicts, type TriageReport } from './report.ts';

export interface StoredRequest extends TriageOptions {
  repo?: string;
  /** A run's number in `history`. */
  run?: number;
  ciRunId?: string;
  runAttempt?: number;
  branch?: string;
  variant?: string;
  rerunArg?: readonly string[];
}

export interface Triage extends TriageReport {
  repo: string;
  /** The stored runs that were judged. */
  run_ids: number[];
  warnings: string[];
}

export interface Rollup extends Triage {
  ci_run_id: string | null;
  legs: {
    run_id: number;
    variant: string;
    shard: string | null;
    run_attempt: number | null;
    counts: RunSummary['counts'];
  }[];
  /** The shards that stored nothing, though another of their variant did. Each is among the `problems` too. */
  missing_shards: { variant: string; shard: string }[];
  /** Each failing test once, with its worst verdict and the variants that got it. */
  tests: { test: string; verdict: Verdict; variants: string[] }[];
}

const MOST_UPLOADS = 10_000;

export async function triageStored(request: StoredRequest, caller: Caller): Promise<Triage> {
  const { repository, repo, runs, legs, report } = await judgeStored(request, caller);
  if (!report) throw nothingStored(repo, request);
  const triage = { repo, run_ids: runs.map(({ id }) => id), ...report, warnings: [] as string[] };
  if (!wantsRechecks(request) || report.verdicts.length === 0) return triage;
  const failing = legs.filter(({ failures }) => failures.length > 0);
  const run = runs.find(({ id }) => id === failing[0]?.id);
  if (!run || failing.length > 1) {
    triage.warnings.push(
      'Nothing is run again, because the failures are of several runs. Name one with --run or --variant.',
    );
    return triage;
  }
  const { recheckStored } = await import('./recheck-stored.ts');
  await recheckStored(
    { ...request, repository, repo, leg: failing[0] as Leg, warnings: triage.warnings },
    run,
    caller,
  );
  const again = await judgeStored(request, caller);
  return { ...triage, ...again.report };
}

/** With nothing stored there is nothing to sum up, which only a gate takes for a failure. */
export async function rollup(request: StoredRequest, caller: Caller): Promise<Rollup> {
  const { env } = process;
  const ciRunId = request.ciRunId ?? (env.GITHUB_RUN_ID || env.CI_PIPELINE_ID || undefined);
  const { repo, runs, report: found } = await judgeStored({ ...request, ciRunId }, caller);
  const report = found ?? {
    ...reportVerdicts([], [], request),
    gate_failed: Boolean(request.failOn?.length),
  };
  const missing = missingShards(runs);
  const absences = missing.map(({ variant, shard }) => ({
    suite: `shard ${shard}`,
    variant,
    message: `Shard ${shard} is missing, so its tests may not have run.`,
  }));
  return {
    repo,
    ci_run_id: ciRunId ?? runs[0]?.ciRunId ?? null,
    run_ids: runs.map(({ id }) => id),
    legs: runs.map(({ id, variant, shard, attempt, counts }) => ({
      run_id: id,
      variant,
      shard: shard ?? null,
      run_attempt: attempt ?? null,
      counts,
    })),
    tests: [...byKey(report.verdicts, 'test')].map(([test, entries]) => {
      const worst = entries.filter(({ verdict }) => verdict === entries[0]?.verdict);
      return { test, verdict: worst[0]?.verdict ?? 'unknown', variants: worst.map(({ variant }) => variant) };
    }),
    ...report,
    missing_shards: missing,
    problems: [...report.problems, ...absences],
    gate_failed: report.gate_failed || (missing.length > 0 && Boolean(request.failOn?.length)),
    warnings: found ? [] : [nothingStored(repo, { ...request, ciRunId }).message],
  };
}

function missingShards(runs: readonly RunSummary[]): Rollup['missing_shards'] {
  const dealt = runs.flatMap(({ variant, shard }) => {
    const parsed = shardIn(shard ?? '');
    return parsed ? [{ variant, ...parsed }] : [];
  });
  return [...groupBy(dealt, ({ variant, count }) => `${count} ${variant}`).values()].flatMap((shards) => {
    const { variant, count } = shards[0] as (typeof shards)[number];
    const present = new Set(shards.map(({ index }) => index));
    const indexes = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !present.has(index));
    return indexes.map((index) => ({ variant, shard: shardLabel({ index, count }) }));
  });
}

interface Judged {
  repository: Repository;
  repo: string;
  runs: RunSummary[];
  legs: Leg[];
  /** Undefined where no run fits. */
  report?: TriageReport;
}

async function judgeStored(request: StoredRequest, { cwd }: Caller): Promise<Judged> {
  const repository = await openRepository(cwd);
  const isNamed = request.run !== undefined || request.ciRunId !== undefined;
  const [repo, branch] = await Promise.all([
    request.repo ?? repositoryName(repository),
    isNamed ? undefined : (request.branch ?? readBranches(repository).then(({ current = '' }) => current)),
  ]);
  const judged = await askStore(repository, async (store) => {
    const { run: id, ciRunId, variant } = request;
    const runs = await findRuns(store, { repo, id, ciRunId, variant, branch }, request.runAttempt);
    if (runs.length === 0) return undefined;
    const failures = await store.failures(repo, runs);
    const legs = runs.map((run) => ({ ...run, failures: failures.get(run.id) ?? [] }));
    return { runs, legs, report: reportVerdicts(legs, await store.quarantine(repo), request) };
  });
  return { repository, repo, runs: [], legs: [], ...judged };
}

/** One run, or all the uploads of a CI run. A leg that an attempt did not repeat stands as the one before left it. */
async function findRuns(store: Store, filter: RunFilter, attempt?: number): Promise<RunSummary[]> {
  const [latest] = filter.ciRunId === undefined ? await store.recentRuns(filter, 1) : [];
  const ciRunId = filter.ciRunId ?? (filter.id === undefined ? latest?.ciRunId : undefined);
  if (latest?.shard && ciRunId === undefined && filter.id === undefined)
    return shardsBeside(latest, store, filter);
  if (ciRunId === undefined) return latest ? [latest] : [];
  const all = await store.recentRuns({ ...filter, ciRunId }, MOST_UPLOADS);
  const uploads = all.filter(
    (run) => run.source !== 'detect' && (run.attempt ?? 1) <= (attempt ?? Number.POSITIVE_INFINITY),
  );
  if (attempt !== undefined && !uploads.some((run) => run.attempt === attempt)) return [];
  const legOf = ({ variant, shard }: RunSummary): string => JSON.stringify([variant, shard]);
  const lastAttempts = new Map<string, number>();
  for (const run of uploads)
    lastAttempts.set(legOf(run), Math.max(run.attempt ?? 1, lastAttempts.get(legOf(run)) ?? 1));
  return uploads
    .filter((run) => (run.attempt ?? 1) === lastAttempts.get(legOf(run)))
    .sort((one, other) => one.id - other.id);
}

/** With no CI run to tie them together: the latest upload of each shard for the same code. */
async function shardsBeside(latest: RunSummary, store: Store, filter: RunFilter): Promise<RunSummary[]> {
  const countOf = ({ shard = '' }: RunSummary): number | undefined => shardIn(shard)?.count;
  const beside = (await store.recentRuns({ ...filter, variant: latest.variant }, MOST_SHARDS)).filter(
    (run) => run.commit === latest.commit && run.code === latest.code && countOf(run) === countOf(latest),
  );
  return [...new Map(beside.toReversed().map((run) => [run.shard, run])).values()].sort(
    (one, other) => one.id - other.id,
  );
}

function nothingStored(
  repo: string,
  { run, ciRunId, runAttempt, branch, variant }: StoredRequest,
): ThresherError {
  const attempt = runAttempt === undefined ? '' : `, attempt ${runAttempt}`;
  const which = run
    ? `run ${run}`
    : ciRunId
      ? `CI run ${ciRunId}${attempt}`
      : `the branch ${branch ?? 'that is checked out'}`;
  return new ThresherError(
    'usage',
    `Nothing is stored in ${repo} for ${which}${variant ? ` in variant ${variant}` : ''}. Store a run with \`thresher run\` or \`thresher record\`.`,
  );
}

// Triage of runs that are in the store. Without re-runs it needs no checkout, and three queries.
import { readBranches } from '../../checkout/repository.ts';
import { groupBy } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import type { Verdict } from '../../model/triage.ts';
import { counted, grouped } from '../../model/wording.ts';
import type { RunFilter, RunSummary, Store } from '../../store/store.ts';
import { ciRunOf } from '../ci-run.ts';
import { askStore, type Caller, locateHistory, type State } from '../workspace.ts';
import { absencesAmong, countLeftOut, findRuns, missingShards } from './legs.ts';
import { type TriageOptions, wantsRechecks } from './options.ts';
import { type Leg, reportVerdicts, type TriageReport } from './report.ts';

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
  /** The test functions and files that budgets left out, and no `--rest` ran. */
  left_out: number;
  /** Each failing test once, with its worst verdict and the variants that got it. */
  tests: { test: string; verdict: Verdict; variants: string[] }[];
}

export async function triageStored(request: StoredRequest, caller: Caller): Promise<Triage> {
  const { state, ...judged } = await judgeStored(request, caller);
  const { repo, runs, legs } = judged;
  const triage = toTriage(judged, request);
  if (!wantsRechecks(request) || triage.verdicts.length === 0) return triage;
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
    { ...request, repository: state, repo, leg: failing[0] as Leg, warnings: triage.warnings },
    run,
    caller,
  );
  const again = await judgeStored(request, caller);
  return { ...triage, ...again.report };
}

export function toTriage({ repo, runs, report }: Judged, request: StoredRequest): Triage {
  if (!report) throw nothingStored(repo, request);
  const warnings = budgetWarnings(runs);
  const absent = request.run === undefined ? missingShards(runs).length : 0;
  if (absent > 0)
    warnings.push(
      `This leaves out ${counted(absent, 'shard')} with no run here. Only \`rollup\` fails a gate on that.`,
    );
  return { repo, run_ids: runs.map(({ id }) => id), ...report, warnings };
}

/** With nothing stored there is nothing to sum up, which only a gate takes for a failure. */
export async function rollup(request: StoredRequest, caller: Caller): Promise<Rollup> {
  const { ciRunId } = ciRunOf(request);
  return sumUp(await judgeStored({ ...request, ciRunId }, caller), { ...request, ciRunId });
}

export function sumUp({ repo, runs, report: found }: Judged, request: StoredRequest): Rollup {
  const { ciRunId } = request;
  const report = found ?? {
    ...reportVerdicts([], [], request),
    gate_failed: Boolean(request.failOn?.length),
  };
  const missing = missingShards(runs);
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
    tests: [...groupBy(report.verdicts, ({ test }) => test)].map(([test, entries]) => {
      const worst = entries.filter(({ verdict }) => verdict === entries[0]?.verdict);
      return { test, verdict: worst[0]?.verdict ?? 'unknown', variants: worst.map(({ variant }) => variant) };
    }),
    ...report,
    missing_shards: missing,
    left_out: countLeftOut(runs),
    problems: [...report.problems, ...absencesAmong(runs)],
    gate_failed: report.gate_failed || (missing.length > 0 && Boolean(request.failOn?.length)),
    warnings: found ? budgetWarnings(runs) : [nothingStored(repo, request).message],
  };
}

function budgetWarnings(runs: readonly RunSummary[]): string[] {
  const count = countLeftOut(runs);
  return count > 0
    ? [`A budget left out ${grouped(count)} selected tests or files, and no --rest has run them.`]
    : [];
}

export interface Judged {
  repo: string;
  runs: RunSummary[];
  legs: Leg[];
  /** Undefined where no run fits. */
  report?: TriageReport;
}

async function judgeStored(request: StoredRequest, { cwd }: Caller): Promise<Judged & { state: State }> {
  const { repo, state, repository } = await locateHistory(cwd, request.repo);
  const isNamed = request.run !== undefined || request.ciRunId !== undefined;
  const branch = isNamed
    ? undefined
    : (request.branch ?? (repository && ((await readBranches(repository)).current ?? '')));
  const judged = await askStore(state, async (store) => {
    // On a server, the branch's latest run may be a colleague's.
    const checkoutId = isNamed || request.branch !== undefined ? undefined : store.checkoutId;
    const own =
      checkoutId === undefined ? undefined : await judgeRuns(store, { repo, branch, checkoutId }, request);
    return own?.report ? own : judgeRuns(store, { repo, branch }, request);
  });
  return { state, repo, runs: [], legs: [], ...judged };
}

export async function judgeRuns(store: Store, filter: RunFilter, request: StoredRequest): Promise<Judged> {
  const { repo } = filter;
  const { run: id, ciRunId, variant } = request;
  const runs = await findRuns(store, { ...filter, id, ciRunId, variant }, request.runAttempt);
  if (runs.length === 0) return { repo, runs, legs: [] };
  const failures = await store.failures(repo, runs);
  const legs = runs.map((run) => ({ ...run, failures: failures.get(run.id) ?? [] }));
  return { repo, runs, legs, report: reportVerdicts(legs, await store.quarantine(repo), request) };
}

function nothingStored(
  repo: string,
  { run, ciRunId, runAttempt, branch, variant }: StoredRequest,
): ThresherError {
  const attempt = runAttempt === undefined ? '' : `, attempt ${runAttempt}`;
  const which = run
    ? `run ${run}`
    : ciRunId
      ? `CI run ${ciRunId}`
      : `the branch ${branch ?? 'that is checked out'}`;
  return new ThresherError(
    'usage',
    `Nothing is stored in ${repo} for ${which}${attempt}${variant ? ` in variant ${variant}` : ''}. Store a run with \`thresher run\` or \`thresher record\`.`,
  );
}

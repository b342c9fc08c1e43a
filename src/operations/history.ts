import { openRepository, repositoryName } from '../checkout/repository.ts';
import { ThresherError } from '../model/errors.ts';
import type { Counts, Outcome } from '../model/result.ts';
import { counted, listed } from '../model/wording.ts';
import { hasStore, openStore } from '../store/open.ts';
import {
  type PastResult,
  type RunFilter,
  type RunSummary,
  SEARCHED_RUNS,
  type Store,
} from '../store/store.ts';

export interface HistoryRequest {
  cwd: string;
  /** A test's ID, or a part of it that no other has. */
  test?: string;
  repo?: string;
  branch?: string;
  variant?: string;
  limit: number;
}

interface RunOrigin {
  run_id: number;
  started_at: string;
  source: RunSummary['source'];
  branch: string | null;
  commit: string | null;
  variant: string;
}

export interface RunEntry extends RunOrigin {
  base_commit: string | null;
  tree: string | null;
  shard: string | null;
  ci_run_id: string | null;
  run_attempt: number | null;
  trusted: boolean;
  complete: boolean;
  counts: Counts;
  time_s: number;
}

export interface ResultEntry extends RunOrigin {
  outcome: Outcome;
  passed_after_retry: boolean;
  time_s: number;
  message: string | null;
}

/** Newest first. */
export type History =
  { repo: string; runs: RunEntry[] } | { repo: string; test: string; results: ResultEntry[] };

export async function history({ cwd, test, repo, branch, variant, limit }: HistoryRequest): Promise<History> {
  const repository = await openRepository(cwd);
  const filter: RunFilter = { repo: repo ?? (await repositoryName(repository)), branch, variant };
  const store = hasStore(repository.stateDir) ? await openStore(repository.stateDir) : undefined;
  try {
    if (test === undefined) {
      return { repo: filter.repo, runs: ((await store?.recentRuns(filter, limit)) ?? []).map(toRunEntry) };
    }
    if (!store || (await store.recentRuns(filter, 1)).length === 0) {
      throw new ThresherError(
        'usage',
        `"${test}" has no history, because no run is stored for ${scopeOf(filter)}. Store one with \`thresher run\` or \`thresher record\`.`,
      );
    }
    const id = await findOneTest(store, filter, test);
    return {
      repo: filter.repo,
      test: id,
      results: (await store.testHistory(filter, id, limit)).map(toResultEntry),
    };
  } finally {
    await store?.close();
  }
}

export function scopeOf({ repo, branch, variant }: RunFilter): string {
  return `${repo}${branch === undefined ? '' : ` on ${branch}`}${variant ? ` in variant ${variant}` : ''}`;
}

async function findOneTest(store: Store, filter: RunFilter, text: string): Promise<string> {
  const ids = await store.findTests(filter, text);
  // `test_total` means that test, though `test_total_with_tax` holds the text too.
  const ending = ids.filter((id) => id.endsWith(`::${text}`));
  const [id, ...others] = ending.length === 1 ? ending : ids;
  if (id !== undefined && others.length === 0) return id;
  throw new ThresherError(
    'usage',
    id === undefined
      ? `No test matches "${text}" in the last ${SEARCHED_RUNS} runs of ${scopeOf(filter)}. Try a shorter part of its file or name.`
      : `"${text}" matches ${counted(ids.length, 'test')}: ${listed(ids, 5)}. Give more of the ID.`,
  );
}

function toRunOrigin(run: RunSummary): RunOrigin {
  return {
    run_id: run.id,
    started_at: run.startedAt.toISOString(),
    source: run.source,
    branch: run.branch ?? null,
    commit: run.commit ?? null,
    variant: run.variant,
  };
}

function toRunEntry(run: RunSummary): RunEntry {
  return {
    ...toRunOrigin(run),
    base_commit: run.baseCommit ?? null,
    tree: run.tree ?? null,
    shard: run.shard ?? null,
    ci_run_id: run.ciRunId ?? null,
    run_attempt: run.attempt ?? null,
    trusted: run.trusted,
    complete: run.complete,
    counts: run.counts,
    time_s: toSeconds(run.durationMs),
  };
}

function toResultEntry({ run, result }: PastResult): ResultEntry {
  return {
    ...toRunOrigin(run),
    outcome: result.outcome,
    passed_after_retry: result.passedAfterRetry === true,
    time_s: toSeconds(result.durationMs),
    message: result.message ?? null,
  };
}

function toSeconds(ms: number): number {
  return Math.round(ms * 10) / 10_000;
}

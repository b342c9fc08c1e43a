import type { Selectable, SelectQueryBuilder } from 'kysely';
import { isFailure, type TestResult } from '../model/result.ts';
import { digest } from '../system/files.ts';
import { unpack } from './packed.ts';
import { type PastResult, type RunFilter, type RunSummary, SEARCHED_RUNS } from './store.ts';
import type { Database, RunsTable, Tables } from './tables.ts';
import { storable } from './text.ts';

const SUMMARY_COLUMNS = [
  'id',
  'source',
  'commit_id',
  'base_commit_id',
  'tree',
  'branch',
  'trusted',
  'complete',
  'variant',
  'shard',
  'ci_run_id',
  'attempt',
  'started_at',
  'passed',
  'failed',
  'skipped',
  'duration_ms',
] as const;

/** Bounds the packed runs held in memory at once. */
const RUNS_PER_QUERY = 20;

type SummaryRow = Pick<Selectable<RunsTable>, (typeof SUMMARY_COLUMNS)[number]>;

export async function recentRuns(db: Database, filter: RunFilter, limit: number): Promise<RunSummary[]> {
  const rows = await runsMatching(db, filter)
    .select(SUMMARY_COLUMNS)
    .orderBy('started_at', 'desc')
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
  return rows.map(toSummary);
}

export async function findTests(db: Database, filter: RunFilter, text: string): Promise<string[]> {
  const wanted = storable(text);
  const fragment = wanted.toLowerCase();
  const found = new Set<string>();
  for await (const [, results] of searchedRuns(db, filter)) {
    for (const { id } of results) {
      if (id === wanted) return [id];
      if (id.toLowerCase().includes(fragment)) found.add(id);
    }
  }
  return [...found].sort();
}

export async function testHistory(
  db: Database,
  filter: RunFilter,
  testId: string,
  limit: number,
): Promise<PastResult[]> {
  const wanted = storable(testId);
  const past = new Map<number, PastResult>();
  for await (const [run, results] of searchedRuns(db, filter)) {
    if (past.size >= limit) break;
    // Two reports of one upload may both hold the test, and a failure is what matters.
    const own = results.filter(({ id }) => id === wanted);
    const result = own.find(({ outcome }) => isFailure(outcome)) ?? own[0];
    if (result) past.set(run.id, { run, result });
  }
  if (past.size === 0) return [];
  const messages = await db
    .selectFrom('non_passes')
    .select(['run_id', 'outcome', 'message'])
    .where((where) => where.and({ repo: storable(filter.repo), test_key: digest(wanted) }))
    .where('run_id', 'in', [...past.keys()])
    .orderBy('position')
    .execute();
  for (const { run_id, outcome, message } of messages) {
    const result = past.get(run_id)?.result;
    if (result?.outcome === outcome && message !== null) result.message ??= message;
  }
  return [...past.values()];
}

async function* searchedRuns(
  db: Database,
  filter: RunFilter,
): AsyncGenerator<[RunSummary, readonly TestResult[]]> {
  const runs = await recentRuns(db, filter, SEARCHED_RUNS);
  for (let start = 0; start < runs.length; start += RUNS_PER_QUERY) {
    const page = runs.slice(start, start + RUNS_PER_QUERY);
    const ids = page.map(({ id }) => id);
    const rows = await runsMatching(db, { repo: filter.repo })
      .select(['id', 'packed'])
      .where('id', 'in', ids)
      .execute();
    const packedById = new Map(rows.map(({ id, packed }) => [id, packed]));
    for (const run of page) {
      const packed = packedById.get(run.id);
      if (packed) yield [run, unpack(packed).results];
    }
  }
}

function runsMatching(
  db: Database,
  { repo, branch, variant }: RunFilter,
): SelectQueryBuilder<Tables, 'runs', object> {
  let query = db.selectFrom('runs').where('repo', '=', storable(repo));
  if (branch !== undefined) query = query.where('branch', '=', storable(branch));
  if (variant !== undefined) query = query.where('variant', '=', storable(variant));
  return query;
}

function toSummary(row: SummaryRow): RunSummary {
  return {
    id: row.id,
    source: row.source,
    commit: row.commit_id ?? undefined,
    baseCommit: row.base_commit_id ?? undefined,
    tree: row.tree ?? undefined,
    branch: row.branch || undefined,
    trusted: row.trusted === 1,
    complete: row.complete === 1,
    variant: row.variant,
    shard: row.shard ?? undefined,
    ciRunId: row.ci_run_id ?? undefined,
    attempt: row.attempt ?? undefined,
    startedAt: new Date(Number(row.started_at)),
    counts: { passed: row.passed, failed: row.failed, skipped: row.skipped },
    durationMs: row.duration_ms,
  };
}

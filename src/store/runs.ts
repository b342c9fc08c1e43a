// Reads stored runs.
import type { Selectable, SelectQueryBuilder } from 'kysely';
import { createSpeller } from './names.ts';
import { type RunContent, unpack } from './packed.ts';
import type { RunFilter, RunSummary } from './store.ts';
import { type Database, inBatches, type RunsTable, type Tables } from './tables.ts';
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
const DETAIL_COLUMNS = [
  'code',
  'environment',
  'reports_stamp',
  'problems',
  'budget',
  'coverage_pct',
  'checkout_id',
  'time_saved_ms',
] as const;

/** Bounds the packed runs held in memory at once. */
const RUNS_PER_QUERY = 20;

type SummaryRow = Pick<Selectable<RunsTable>, (typeof SUMMARY_COLUMNS)[number]> &
  Pick<Tables['run_details'], (typeof DETAIL_COLUMNS)[number]>;

export type RunQuery = SelectQueryBuilder<Tables, 'runs', object>;

export function runsMatching(db: Database, filter: RunFilter): RunQuery {
  const { repo, branch, variant, id, ids, ciRunId, reportsStamp, checkoutId, since, until, olderThan } =
    filter;
  let query = db.selectFrom('runs').where('runs.repo', '=', storable(repo));
  if (branch !== undefined) query = query.where('branch', '=', storable(branch));
  if (variant !== undefined) query = query.where('variant', '=', storable(variant));
  if (id !== undefined) query = query.where('id', '=', id);
  if (ids !== undefined) query = query.where('id', 'in', ids);
  if (filter.onlyTrusted) query = query.where('trusted', '=', 1);
  if (ciRunId !== undefined) query = query.where('ci_run_id', '=', storable(ciRunId));
  if (since !== undefined) query = query.where('started_at', '>=', since.getTime());
  if (until !== undefined) query = query.where('started_at', '<=', until.getTime());
  if (olderThan !== undefined) {
    const place = [olderThan.startedAt.getTime(), olderThan.id] as const;
    query = query.where(({ eb, refTuple, tuple }) => eb(refTuple('started_at', 'id'), '<', tuple(...place)));
  }
  if (reportsStamp === undefined && checkoutId === undefined) return query;
  const detailed = db
    .selectFrom('run_details')
    .select('run_id')
    .where((where) =>
      where.and({ repo: storable(repo), reports_stamp: reportsStamp, checkout_id: checkoutId }),
    );
  return query.where('id', 'in', detailed);
}

export function withDetails(query: RunQuery): SelectQueryBuilder<Tables, 'runs' | 'run_details', object> {
  return query.leftJoin('run_details', (join) =>
    join.onRef('run_details.repo', '=', 'runs.repo').onRef('run_details.run_id', '=', 'runs.id'),
  ) as SelectQueryBuilder<Tables, 'runs' | 'run_details', object>;
}

/** Newest first, by when they started. */
export async function summariesOf(query: RunQuery, limit: number): Promise<RunSummary[]> {
  const rows = await withDetails(query)
    .select([...SUMMARY_COLUMNS, ...DETAIL_COLUMNS])
    .orderBy('started_at', 'desc')
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
  return rows.map(toSummary);
}

/** In the order given. A run is unpacked only when it is reached. @param only the tests whose results are wanted */
export async function* unpacked(
  db: Database,
  repo: string,
  runs: readonly RunSummary[],
  only?: ReadonlySet<string>,
): AsyncGenerator<[RunSummary, RunContent]> {
  const spell = createSpeller(db, storable(repo), only);
  for (const page of inBatches(runs, RUNS_PER_QUERY)) {
    const ids = page.map(({ id }) => id);
    const rows = await runsMatching(db, { repo, ids }).select(['id', 'packed']).execute();
    const packedById = new Map(rows.map(({ id, packed }) => [id, packed]));
    for (const run of page) {
      const packed = packedById.get(run.id);
      if (!packed) continue;
      const content = unpack(packed);
      if ('test' in content) yield [run, await spell(content)];
      else if (only)
        yield [run, { results: content.results.filter(({ id }) => only.has(id)), wholeFiles: [] }];
      else yield [run, content];
    }
  }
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
    code: row.code ?? undefined,
    environment: row.environment ?? undefined,
    reportsStamp: row.reports_stamp ?? undefined,
    problems: row.problems === null ? undefined : JSON.parse(row.problems),
    budget: row.budget === null ? undefined : JSON.parse(row.budget),
    checkoutId: row.checkout_id ?? undefined,
    coveragePct: row.coverage_pct ?? undefined,
    timeSavedMs: row.time_saved_ms ?? undefined,
  };
}

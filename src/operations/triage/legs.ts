// Which stored runs make up one CI run, and what they leave untested.
import { groupBy, sumOf } from '../../model/collections.ts';
import { MOST_SHARDS, shardIn, shardLabel } from '../../model/schedule.ts';
import type { RunFilter, RunSummary, Store } from '../../store/store.ts';

const MOST_UPLOADS = 10_000;

/** One run, or all the uploads of a CI run. A leg that an attempt did not repeat stands as the one before left it. */
export async function findRuns(store: Store, filter: RunFilter, attempt?: number): Promise<RunSummary[]> {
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
  return lastAttemptsOf(uploads, store);
}

/** Of the uploads of one CI run, in the order in which they were stored. */
export function lastAttemptsOf(uploads: readonly RunSummary[], store: Pick<Store, 'isShared'>): RunSummary[] {
  // Any writer of a shared store could else put a passing attempt in the place of the default branch's.
  const legOf = ({ variant, shard, budget, trusted }: RunSummary): string =>
    JSON.stringify([variant, shard, budget === 'rest', store.isShared && trusted]);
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
  return [
    ...new Map(beside.toReversed().map((run) => [`${run.shard} ${run.budget === 'rest'}`, run])).values(),
  ].sort((one, other) => one.id - other.id);
}

export function missingShards(
  runs: readonly Pick<RunSummary, 'variant' | 'shard' | 'budget'>[],
): { variant: string; shard: string }[] {
  const dealt = runs.flatMap(({ variant, shard, budget }) => {
    const parsed = shardIn(shard ?? '');
    return parsed ? [{ variant, isRest: budget === 'rest', ...parsed }] : [];
  });
  return [
    ...groupBy(dealt, ({ variant, isRest, count }) => `${isRest} ${count} ${variant}`).values(),
  ].flatMap((shards) => {
    const { variant, count } = shards[0] as (typeof shards)[number];
    const present = new Set(shards.map(({ index }) => index));
    const indexes = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !present.has(index));
    return indexes.map((index) => ({ variant, shard: shardLabel({ index, count }) }));
  });
}

export function absencesAmong(
  runs: readonly RunSummary[],
): { suite: string; variant: string; message: string }[] {
  return missingShards(runs).map(({ variant, shard }) => ({
    suite: `shard ${shard}`,
    variant,
    message: `Shard ${shard} is missing, so its tests may not have run.`,
  }));
}

/** How many tests budgets left out that no run of the rest made up for. */
export function countLeftOut(runs: readonly RunSummary[]): number {
  const rests = runs.filter(({ budget }) => budget === 'rest');
  // Unless both are shards, one covers the other, or a shard of it is missing.
  const hasRest = ({ variant, shard }: RunSummary): boolean =>
    rests.some((rest) => rest.variant === variant && (!shard || !rest.shard || rest.shard === shard));
  return sumOf(runs, (run) => (typeof run.budget === 'object' && !hasRest(run) ? run.budget.leftOut : 0));
}

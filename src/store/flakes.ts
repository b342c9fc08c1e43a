// The failures that are known to have been chance, and what `flaky detect` found.
import { groupBy } from '../model/collections.ts';
import { digest } from '../system/files.ts';
import { inTurn } from './lock.ts';
import type { Detection, Flake, RunFilter } from './store.ts';
import { type Database, inBatches } from './tables.ts';
import { storable } from './text.ts';

/** A failure is stored as a flake once. Later proof changes it only by being the first that is trusted. */
export async function insertFlakes(
  db: Database,
  repo: string,
  flakes: readonly Flake[],
  lastRunId: number,
): Promise<void> {
  const distinct = [...groupBy(flakes, ({ runId, testId }) => `${runId} ${testId}`).values()].map(
    ([first]) => first as Flake,
  );
  for (const batch of inBatches(distinct)) {
    const rows = batch.map(({ runId, testId, seenAt, branch = '', variant, trusted, way, proof }) => ({
      repo,
      run_id: runId,
      test_key: digest(testId),
      test_id: testId,
      known_at_run_id: lastRunId,
      seen_at: seenAt.getTime(),
      branch,
      variant,
      trusted: Number(trusted),
      way: way ? JSON.stringify(way) : null,
      proof,
    }));
    await db
      .insertInto('flakes')
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .columns(['repo', 'test_key', 'run_id'])
          .doUpdateSet(({ ref }) => ({
            trusted: 1,
            known_at_run_id: lastRunId,
            branch: ref('excluded.branch'),
            way: ref('excluded.way'),
          }))
          .whereRef('flakes.trusted', '<', 'excluded.trusted'),
      )
      .execute();
  }
}

export async function readFlakes(
  db: Database,
  { repo, branch, variant, since, until }: RunFilter,
): Promise<Flake[]> {
  const rows = await db
    .selectFrom('flakes')
    .selectAll()
    .where((where) =>
      where.and({
        repo: storable(repo),
        branch: branch && storable(branch),
        variant: variant && storable(variant),
      }),
    )
    .where('seen_at', '>=', since?.getTime() ?? 0)
    .where('seen_at', '<=', until?.getTime() ?? Number.MAX_SAFE_INTEGER)
    .orderBy('seen_at', 'desc')
    .orderBy('run_id', 'desc')
    .execute();
  return rows.map((row) => ({
    testId: row.test_id,
    runId: row.run_id,
    seenAt: new Date(Number(row.seen_at)),
    branch: row.branch || undefined,
    variant: row.variant,
    trusted: row.trusted === 1,
    way: row.way === null ? undefined : JSON.parse(row.way),
    proof: row.proof,
  }));
}

export function saveDetections(
  db: Database,
  repo: string,
  variant: string,
  tested: readonly string[],
  found: readonly Detection[],
): Promise<void> {
  const scope = { repo: storable(repo), variant: storable(variant) };
  return inTurn(db, scope.repo, async (transaction) => {
    for (const keys of inBatches(tested.map((id) => digest(storable(id)))))
      await transaction
        .deleteFrom('detections')
        .where((where) => where.and(scope))
        .where('test_key', 'in', keys)
        .execute();
    for (const batch of inBatches(found)) {
      const rows = batch.map(({ testId, detectedAt, kind, outcomes, seed }) => ({
        ...scope,
        test_key: digest(storable(testId)),
        test_id: storable(testId),
        detected_at: detectedAt.getTime(),
        kind,
        outcomes: JSON.stringify(outcomes),
        seed: seed ?? null,
      }));
      await transaction
        .insertInto('detections')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  });
}

export async function readDetections(
  db: Database,
  { repo, variant, since, until }: RunFilter,
): Promise<Detection[]> {
  const rows = await db
    .selectFrom('detections')
    .selectAll()
    .where((where) => where.and({ repo: storable(repo), variant: variant && storable(variant) }))
    .where('detected_at', '>=', since?.getTime() ?? 0)
    .where('detected_at', '<=', until?.getTime() ?? Number.MAX_SAFE_INTEGER)
    .orderBy('detected_at', 'desc')
    .execute();
  return rows.map((row) => ({
    testId: row.test_id,
    variant: row.variant,
    detectedAt: new Date(Number(row.detected_at)),
    kind: row.kind,
    outcomes: JSON.parse(row.outcomes),
    seed: row.seed ?? undefined,
  }));
}

import { countOutcomes, isFailure, type TestResult } from '../model/result.ts';
import { shardIn } from '../model/schedule.ts';
import { digest } from '../system/files.ts';
import { type Findings, gather } from './dossiers.ts';
import { insertFlakes } from './flakes.ts';
import { updateOpenFailures } from './open-failures.ts';
import { pack } from './packed.ts';
import { countPasses } from './quarantine.ts';
import type { NewRun, SavedRun } from './store.ts';
import { type Database, inBatches } from './tables.ts';
import { storable, storableMessage } from './text.ts';
import { updateTrackRecords } from './track-records.ts';
import { NEXT_RUN } from './witnesses.ts';

export async function saveRun(db: Database, given: NewRun): Promise<SavedRun> {
  // Done before the transaction, so that other writers wait for the writing alone.
  const run = storableRun(given);
  const packed = pack(run);
  const uploadKey = uploadKeyOf(run, packed);
  const { repo } = run;
  const { failures, flakes } = await gather(db, { run, id: NEXT_RUN });

  return db.transaction().execute(async (transaction) => {
    const id = (await lockRepository(transaction, repo)) + 1;
    if (uploadKey !== null) {
      const earlier = await transaction
        .selectFrom('runs')
        .select('id')
        .where((where) => where.and({ repo, upload_key: uploadKey }))
        .executeTakeFirst();
      if (earlier) return { id: earlier.id, created: false };
    }
    await transaction.updateTable('repositories').set({ last_run_id: id }).where('repo', '=', repo).execute();
    await transaction
      .insertInto('runs')
      .values({
        repo,
        id,
        upload_key: uploadKey,
        source: run.source,
        commit_id: run.commit ?? null,
        base_commit_id: run.baseCommit ?? null,
        tree: run.tree ?? null,
        branch: run.branch ?? '',
        trusted: Number(run.trusted),
        complete: Number(run.complete || (await completesShards(transaction, run))),
        variant: run.variant,
        shard: run.shard ?? null,
        ci_run_id: run.ciRunId ?? null,
        attempt: run.attempt ?? null,
        started_at: run.startedAt.getTime(),
        ...countOutcomes(run.results),
        duration_ms: run.results.reduce((total, { durationMs }) => total + durationMs, 0),
        packed,
      })
      .execute();
    await transaction
      .insertInto('run_details')
      .values({
        repo,
        run_id: id,
        code: run.code ?? null,
        environment: run.environment ?? null,
        reports_stamp: run.reportsStamp ?? null,
        problems: run.problems?.length ? JSON.stringify(run.problems) : null,
        dealing: run.dealing ?? null,
        budget: run.budget ? JSON.stringify(run.budget) : null,
        file_order: run.fileOrder ? JSON.stringify(run.fileOrder) : null,
      })
      .execute();
    await insertNonPasses(transaction, run, id, failures);
    const placed = flakes.map((flake) => ({ runId: id, ...flake }));
    await insertFlakes(transaction, repo, placed, id);
    await countPasses(transaction, run);
    await updateOpenFailures(transaction, run);
    await updateFileDurations(transaction, run);
    await updateTrackRecords(transaction, run);
    return { id, created: true };
  });
}

export function storableRun(run: NewRun): NewRun {
  return {
    ...run,
    repo: storable(run.repo),
    branch: run.branch && storable(run.branch),
    variant: storable(run.variant),
    shard: run.shard && storable(run.shard),
    ciRunId: run.ciRunId && storable(run.ciRunId),
    wholeFiles: run.wholeFiles.map(storable),
    inquiry: run.inquiry && {
      ...run.inquiry,
      leads: new Map([...run.inquiry.leads].map(([id, lead]) => [storable(id), lead])),
    },
    results: run.results.map(
      (result): TestResult => ({
        ...result,
        id: storable(result.id),
        file: result.file && storable(result.file),
        durationMs: Number.isFinite(result.durationMs) ? Math.max(result.durationMs, 0) : 0,
      }),
    ),
  };
}

/** Null for a run that nothing names: two local runs are two runs, even with equal results. */
function uploadKeyOf(run: NewRun, packed: Uint8Array): string | null {
  const { ciRunId, attempt = 1, variant, shard, reportDigest } = run;
  if (ciRunId === undefined && reportDigest === undefined) return null;
  return digest(JSON.stringify([ciRunId, attempt, variant, shard, reportDigest ?? digest(packed)]));
}

/** Returns the last run's number. On PostgreSQL the row's lock makes a repository's writers take turns. */
export async function lockRepository(db: Database, repo: string): Promise<number> {
  const { last_run_id } = await db
    .insertInto('repositories')
    .values({ repo, last_run_id: 0 })
    .onConflict((conflict) =>
      conflict.column('repo').doUpdateSet(({ ref }) => ({ last_run_id: ref('repositories.last_run_id') })),
    )
    .returning('last_run_id')
    .executeTakeFirstOrThrow();
  return last_run_id;
}

/** Whether this is the last of a commit's shards to end. */
async function completesShards(db: Database, run: NewRun): Promise<boolean> {
  const { repo, variant, commit, shard = '', dealing, trusted } = run;
  if (dealing === undefined || commit === undefined || !trusted) return false;
  const others = await db
    .selectFrom('runs')
    .innerJoin('run_details', (join) =>
      join.onRef('run_details.repo', '=', 'runs.repo').onRef('run_details.run_id', '=', 'runs.id'),
    )
    .select('shard')
    .where((where) => where.and({ 'runs.repo': repo, commit_id: commit, variant, dealing, trusted: 1 }))
    .execute();
  return new Set([shard, ...others.map((other) => other.shard)]).size === shardIn(shard)?.count;
}

async function insertNonPasses(
  db: Database,
  { repo, results }: NewRun,
  runId: number,
  failures: Findings['failures'],
): Promise<void> {
  const nonPasses = [...results.entries()].filter(
    ([, { outcome, passedAfterRetry }]) => outcome !== 'passed' || passedAfterRetry,
  );
  for (const batch of inBatches(nonPasses)) {
    const rows = batch.map(([position, { id, outcome, message }]) => ({
      repo,
      run_id: runId,
      position,
      test_key: digest(id),
      test_id: id,
      outcome,
      message: message ? storableMessage(message) : null,
      dossier: failures.has(position) ? JSON.stringify(failures.get(position)?.dossier) : null,
    }));
    await db.insertInto('non_passes').values(rows).execute();
  }
}

/** Any run may set these, trusted or not: a duration never decides whether a test runs. */
async function updateFileDurations(db: Database, run: NewRun): Promise<void> {
  const whole = new Set(run.wholeFiles);
  // A file that did not load ended early, and its time says nothing of its tests.
  for (const { id, outcome } of run.results) if (isFailure(outcome)) whole.delete(id);
  const totals = new Map<string, number>();
  for (const { file, durationMs } of run.results) {
    if (file !== undefined && whole.has(file)) totals.set(file, (totals.get(file) ?? 0) + durationMs);
  }
  const measured_at = run.startedAt.getTime();
  for (const batch of inBatches([...totals])) {
    await db
      .insertInto('file_durations')
      .values(batch.map(([file, duration_ms]) => ({ repo: run.repo, file, duration_ms, measured_at })))
      .onConflict((conflict) =>
        conflict
          .columns(['repo', 'file'])
          .doUpdateSet(({ ref }) => ({ duration_ms: ref('excluded.duration_ms'), measured_at }))
          .where('file_durations.measured_at', '<=', measured_at),
      )
      .execute();
  }
}

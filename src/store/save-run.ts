import { sumOf } from '../model/collections.ts';
import { countOutcomes, isFailure, type TestResult } from '../model/result.ts';
import { shardIn } from '../model/schedule.ts';
import { digest } from '../system/files.ts';
import { type Findings, gatherFindings } from './dossiers.ts';
import { insertFlakes } from './flakes.ts';
import { inTurn } from './lock.ts';
import { numberNames } from './names.ts';
import { updateOpenFailures } from './open-failures.ts';
import { pack, packNumbered } from './packed.ts';
import { countPasses } from './quarantine.ts';
import { insertSelection } from './run-selections.ts';
import { runsMatching, withDetails } from './runs.ts';
import type { NewRun, SavedRun } from './store.ts';
import { type Database, inBatches } from './tables.ts';
import { storableMessage, storableRun } from './text.ts';
import { updateTrackRecords } from './track-records.ts';
import { NEXT_RUN } from './witnesses.ts';

export async function saveRun(db: Database, isShared: boolean, given: NewRun): Promise<SavedRun> {
  // Done before the transaction, so that other writers wait for the writing alone.
  const run = storableRun(given);
  const { repo } = run;
  const [packed, { failures, flakes }] = await Promise.all([
    isShared ? numberNames(db, repo, run).then((numberOf) => packNumbered(run, numberOf)) : pack(run),
    gatherFindings(db, { run, id: NEXT_RUN }),
  ]);
  const uploadKey = uploadKeyOf(run, packed, isShared);

  return inTurn(db, repo, async (transaction, lastRunId) => {
    const id = lastRunId + 1;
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
        duration_ms: sumOf(run.results, ({ durationMs }) => durationMs),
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
        checkout_id: run.checkoutId ?? null,
        coverage_pct: run.coveragePct ?? null,
        time_saved_ms: run.timeSavedMs ?? null,
      })
      .execute();
    if (run.selection) await insertSelection(transaction, repo, id, run.selection);
    await insertNonPasses(transaction, run, id, failures);
    const placed = flakes.map((flake) => ({ runId: id, ...flake }));
    await insertFlakes(transaction, repo, placed, id);
    await countPasses(transaction, run);
    await updateOpenFailures(transaction, run, isShared);
    await updateFileDurations(transaction, run);
    await updateTrackRecords(transaction, run, isShared);
    return { id, created: true };
  });
}

/** Null for a run that nothing names: two local runs are two runs, even with equal results. */
function uploadKeyOf(run: NewRun, packed: Uint8Array, isShared: boolean): string | null {
  const { ciRunId, attempt = 1, variant, shard, reportDigest } = run;
  if (ciRunId === undefined && reportDigest === undefined) return null;
  const key = digest(JSON.stringify([ciRunId, attempt, variant, shard, reportDigest ?? digest(packed)]));
  // Else any writer could take the key first, and the default branch's run would count as stored.
  return isShared && run.trusted ? `trusted ${key}` : key;
}

/** Whether this is the last of a commit's shards to end. */
async function completesShards(db: Database, run: NewRun): Promise<boolean> {
  const { repo, variant, commit, shard = '', dealing, trusted } = run;
  if (dealing === undefined || commit === undefined || !trusted) return false;
  const others = await withDetails(runsMatching(db, { repo, variant }))
    .select('shard')
    .where((where) => where.and({ commit_id: commit, dealing, trusted: 1 }))
    .execute();
  return new Set([shard, ...others.map((other) => other.shard)]).size === shardIn(shard)?.count;
}

async function insertNonPasses(
  db: Database,
  { repo, results }: NewRun,
  runId: number,
  failures: Findings['failures'],
): Promise<void> {
  const nonPasses: [number, TestResult][] = [];
  results.forEach((result, at) => {
    if (result.outcome !== 'passed' || result.passedAfterRetry) nonPasses.push([at, result]);
  });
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
  if (whole.size === 0) return;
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

// Drops what is older than a server keeps. Replicas may do so at the same time.
import { DAY_MS } from '../../model/triage.ts';
import { inTurn } from '../lock.ts';
import type { Database } from '../tables.ts';

/** Uploads wait for no more than this many runs to go. */
const RUNS_AT_A_TIME = 200;

/**
 * Returns how many runs went. The quarantine, the policy, tokens, coverage and the default branch's open failures
 * stay, and traces have their own limit.
 */
export async function prune(db: Database, repo: string, before: Date, signal?: AbortSignal): Promise<number> {
  const cutoff = before.getTime();
  let dropped = 0;
  while (!signal?.aborted) {
    const count = await inTurn(db, repo, async (transaction) => {
      const some = await dropRuns(transaction, repo, cutoff);
      if (some < RUNS_AT_A_TIME) await dropRest(transaction, repo, cutoff);
      return some;
    });
    dropped += count;
    if (count < RUNS_AT_A_TIME) break;
  }
  return dropped;
}

async function dropRuns(db: Database, repo: string, cutoff: number): Promise<number> {
  const old = db.selectFrom('runs').select('id').where('repo', '=', repo).where('started_at', '<', cutoff);
  const ids = (await old.limit(RUNS_AT_A_TIME).execute()).map(({ id }) => id);
  if (ids.length === 0) return 0;
  for (const table of ['non_passes', 'run_details', 'run_selections', 'shadow_runs'] as const)
    await db.deleteFrom(table).where('repo', '=', repo).where('run_id', 'in', ids).execute();
  await db.deleteFrom('runs').where('repo', '=', repo).where('id', 'in', ids).execute();
  return ids.length;
}

async function dropRest(db: Database, repo: string, cutoff: number): Promise<void> {
  const statements = [
    db.deleteFrom('flakes').where('repo', '=', repo).where('seen_at', '<', cutoff),
    db.deleteFrom('detections').where('repo', '=', repo).where('detected_at', '<', cutoff),
    db.deleteFrom('file_durations').where('repo', '=', repo).where('measured_at', '<', cutoff),
    db
      .deleteFrom('open_failures')
      .where('repo', '=', repo)
      .where('trusted', '=', 0)
      .where('failed_at', '<', cutoff),
    // A name's time lags by up to a day, and the replicas' clocks may differ.
    db
      .deleteFrom('names')
      .where('repo', '=', repo)
      .where('used_at', '<', cutoff - 2 * DAY_MS),
  ];
  for (const statement of statements) await statement.execute();
}

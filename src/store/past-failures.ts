// Reads the ways in which tests have failed.
import { signatureOf, type Way } from '../model/signature.ts';
import type { Dossier } from '../model/triage.ts';
import { digest } from '../system/files.ts';
import { runsMatching, summariesOf } from './runs.ts';
import { type PastFailure, type RunFilter, SEARCHED_RUNS } from './store.ts';
import type { Database } from './tables.ts';
import { storable } from './text.ts';

export interface FailureRow {
  run_id: number;
  position: number;
  test_id: string;
  message: string | null;
  dossier: string | null;
}

/** The newest run first, and each run's in their order. */
export async function failureRows(
  db: Database,
  repo: string,
  runIds: readonly number[],
  testId?: string,
): Promise<FailureRow[]> {
  if (runIds.length === 0) return [];
  return db
    .selectFrom('non_passes')
    .select(['run_id', 'position', 'test_id', 'message', 'dossier'])
    .where('repo', '=', storable(repo))
    .where('run_id', 'in', runIds)
    .where('outcome', 'in', ['failed', 'errored'])
    .$if(testId !== undefined, (query) => query.where('test_key', '=', digest(storable(testId ?? ''))))
    .orderBy('run_id', 'desc')
    .orderBy('position')
    .execute();
}

export function wayOfRow({ dossier, message }: FailureRow): Way {
  return dossier === null ? { signature: signatureOf(message ?? '') } : (JSON.parse(dossier) as Dossier).way;
}

export async function pastFailures(db: Database, filter: RunFilter, testId?: string): Promise<PastFailure[]> {
  const runs = await summariesOf(runsMatching(db, filter), SEARCHED_RUNS);
  const failed = runs.flatMap(({ id, counts }) => (counts.failed > 0 ? id : []));
  const rows = await failureRows(db, filter.repo, failed, testId);
  return rows.map((row) => ({ testId: row.test_id, runId: row.run_id, way: wayOfRow(row) }));
}

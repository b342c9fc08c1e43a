import type { ShadowResult } from '../model/shadow.ts';
import { runsMatching, summariesOf } from './runs.ts';
import type { RunFilter, ShadowRun } from './store.ts';
import type { Database } from './tables.ts';
import { storable } from './text.ts';

export async function saveShadowResult(
  db: Database,
  repo: string,
  runId: number,
  shadow: ShadowResult,
): Promise<void> {
  const result = JSON.stringify(shadow);
  await db
    .insertInto('shadow_runs')
    .values({ repo: storable(repo), run_id: runId, result })
    .onConflict((conflict) => conflict.columns(['repo', 'run_id']).doUpdateSet({ result }))
    .execute();
}

export async function shadowRuns(db: Database, filter: RunFilter): Promise<ShadowRun[]> {
  const ofRepo = db.selectFrom('shadow_runs').where('shadow_runs.repo', '=', storable(filter.repo));
  const matching = runsMatching(db, filter).where('id', 'in', ofRepo.select('shadow_runs.run_id'));
  const rows = await ofRepo
    .select(['run_id', 'result'])
    .where('run_id', 'in', matching.select('id'))
    .execute();
  const results = new Map(rows.map(({ run_id, result }) => [run_id, result]));
  const runs = await summariesOf(matching, Number.MAX_SAFE_INTEGER);
  return runs.reverse().flatMap((run) => {
    const result = results.get(run.id);
    return result === undefined ? [] : { run, result: JSON.parse(result) };
  });
}

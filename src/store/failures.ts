// Reads the dossiers of stored runs, and adds to them.
import { addTo } from '../model/collections.ts';
import { type Dossier, type Failure, type Recheck, WINDOW_DAYS } from '../model/triage.ts';
import { gatherFindings } from './dossiers.ts';
import { insertFlakes } from './flakes.ts';
import { inTurn } from './lock.ts';
import { type FailureRow, failureRows } from './past-failures.ts';
import { runsMatching, summariesOf, unpacked } from './runs.ts';
import type { NewRun, RunSummary } from './store.ts';
import type { Database } from './tables.ts';
import { storable, storableRun } from './text.ts';
import { NEXT_RUN } from './witnesses.ts';

export async function failuresOf(
  db: Database,
  repo: string,
  runs: readonly RunSummary[],
): Promise<Map<number, Failure[]>> {
  const rows = new Map<number, FailureRow[]>();
  const failed = runs.flatMap(({ id, counts }) => (counts.failed > 0 ? id : []));
  for (const row of await failureRows(db, repo, failed)) addTo(rows, row.run_id, row);
  const failures = new Map<number, Failure[]>();
  for (const run of runs) failures.set(run.id, await withDossiers(db, repo, run, rows.get(run.id) ?? []));
  return failures;
}

export async function investigate(db: Database, run: NewRun, id = NEXT_RUN): Promise<Failure[]> {
  const { failures } = await gatherFindings(db, { run: storableRun(run), id });
  return [...failures.values()];
}

export function addRechecks(
  db: Database,
  given: string,
  runId: number,
  byTest: ReadonlyMap<string, readonly Recheck[]>,
): Promise<void> {
  const repo = storable(given);
  const added = new Map([...byTest].map(([id, rechecks]) => [storable(id), rechecks]));
  return inTurn(db, repo, async (transaction, lastRunId) => {
    const [run] = await summariesOf(runsMatching(transaction, { repo, id: runId }), 1);
    if (!run) return;
    const rows = await failureRows(transaction, repo, [runId]);
    for (const [at, { testId, dossier }] of (await withDossiers(transaction, repo, run, rows)).entries()) {
      const rechecks = added.get(testId) ?? [];
      if (rechecks.length === 0) continue;
      await transaction
        .updateTable('non_passes')
        .set({ dossier: JSON.stringify({ ...dossier, rechecks: [...dossier.rechecks, ...rechecks] }) })
        .where((where) => where.and({ repo, run_id: runId, position: (rows[at] as FailureRow).position }))
        .execute();
      if (
        dossier.bar ||
        !rechecks.some(({ setting, outcome }) => setting === 'in order' && outcome === 'passed')
      )
        continue;
      const flake = {
        ...run,
        runId,
        testId,
        seenAt: run.startedAt,
        way: dossier.way,
        proof: 're-run' as const,
      };
      await insertFlakes(transaction, repo, [flake], lastRunId);
    }
  });
}

/** A run from before schema 3 has no dossiers, and gets what the runs before it can give. */
async function withDossiers(
  db: Database,
  repo: string,
  run: RunSummary,
  rows: readonly FailureRow[],
): Promise<Failure[]> {
  let gathered = new Map<number, Failure>();
  const messages = new Map(rows.map(({ position, message }) => [position, message ?? undefined]));
  const lacksDossiers = rows.some(({ dossier }) => dossier === null);
  for await (const [, content] of unpacked(db, repo, lacksDossiers ? [run] : [])) {
    const results = content.results.map((result, at) => ({ ...result, message: messages.get(at) }));
    const inquiry = {
      baseLine: run.baseCommit ? [run.baseCommit] : [],
      windowDays: WINDOW_DAYS,
      leads: new Map(),
    };
    const subject = { run: { ...run, ...content, repo: storable(repo), results, inquiry }, id: run.id };
    gathered = (await gatherFindings(db, subject)).failures;
  }
  return rows.map(({ test_id, position, dossier }) => ({
    testId: test_id,
    message: messages.get(position),
    dossier: dossier === null ? (gathered.get(position)?.dossier as Dossier) : JSON.parse(dossier),
  }));
}

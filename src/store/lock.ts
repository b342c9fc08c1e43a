import type { Database } from './tables.ts';

/** Returns the last run's number. On PostgreSQL the row's lock makes a repository's writers take turns. */
async function lockRepository(db: Database, repo: string): Promise<number> {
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

/** Runs the work in a transaction, while no other writer of the repository does. */
export function inTurn<Value>(
  db: Database,
  repo: string,
  work: (transaction: Database, lastRunId: number) => Promise<Value>,
): Promise<Value> {
  return db
    .transaction()
    .execute(async (transaction) => work(transaction, await lockRepository(transaction, repo)));
}

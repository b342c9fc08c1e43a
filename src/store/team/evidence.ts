import { groupBy } from '../../model/collections.ts';
import type { Database } from '../tables.ts';
import { storable } from '../text.ts';

/** One list for each suite and environment, newest first. With a commit, only those that were made on it. */
export async function trustedRecordings(
  db: Database,
  repo: string,
  commit?: string,
): Promise<Uint8Array[][]> {
  const trusted = { repo: storable(repo), trusted: 1 };
  const trees = db
    .selectFrom('runs')
    .select('tree')
    .where((where) => where.and({ ...trusted, commit_id: commit }));
  const rows = await db
    .selectFrom('recordings')
    .select(['suite', 'environment', 'packed'])
    .where((where) => where.and(trusted))
    .$if(commit !== undefined, (query) => query.where('tree', 'in', trees))
    .orderBy('recorded_at', 'desc')
    .execute();
  return [...groupBy(rows, ({ suite, environment }) => `${suite} ${environment}`).values()].map((own) =>
    own.map(({ packed }) => packed),
  );
}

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

const MOST_SEARCHED = 32;

/** The first answer that one of the latest recordings gives, the default branch's before the others. */
export async function askRecordings<Answer>(
  db: Database,
  repo: string,
  ask: (packed: Uint8Array) => Answer | undefined,
): Promise<Answer | undefined> {
  const ofRepo = db.selectFrom('recordings').where('repo', '=', storable(repo));
  const latest = ofRepo
    .select('id')
    .orderBy('trusted', 'desc')
    .orderBy('recorded_at', 'desc')
    .limit(MOST_SEARCHED);
  for (const { id } of await latest.execute()) {
    const row = await ofRepo.select('packed').where('id', '=', id).executeTakeFirst();
    const answer = row && ask(row.packed);
    if (answer) return answer;
  }
  return undefined;
}

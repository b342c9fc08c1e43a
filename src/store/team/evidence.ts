// What a server knows of the files that each test uses: uploaded coverage, and the default branch's traces.
import { addTo, groupBy, sumOf } from '../../model/collections.ts';
import { type TestCoverage, type Users, usersOf } from '../../model/trace.ts';
import { inTurn } from '../lock.ts';
import { packRecording, unpackRecording } from '../packed-traces.ts';
import type { Database } from '../tables.ts';
import { storable } from '../text.ts';

export interface NewCoverage {
  repo: string;
  suite: string;
  commit: string;
  /** By test. */
  files: ReadonlyMap<string, readonly string[]>;
  /** Forget the suite's other tests. */
  replace: boolean;
}

/** Replaces what was known of each of its tests, and returns how many the suite then has. */
export function saveCoverage(db: Database, upload: NewCoverage): Promise<number> {
  const key = { repo: upload.repo, suite: upload.suite };
  return inTurn(db, upload.repo, async (transaction) => {
    const stored = transaction.selectFrom('coverage').select('packed');
    const row = upload.replace ? undefined : await stored.where((where) => where.and(key)).executeTakeFirst();
    const coverage = merge(row && unpackRecording<TestCoverage>(row.packed), upload);
    const packed = packRecording(coverage);
    await transaction
      .insertInto('coverage')
      .values({ ...key, packed })
      .onConflict((conflict) => conflict.columns(['repo', 'suite']).doUpdateSet({ packed }))
      .execute();
    return coverage.tests.length;
  });
}

function merge(before: TestCoverage | undefined, { files, commit }: NewCoverage): TestCoverage {
  const tests = [...(before?.tests ?? [])];
  const commits = [...(before?.commits ?? [])];
  const places = new Map(tests.map((test, at) => [test, at]));
  const byFile = new Map<string, number[]>();
  const users = before?.users();
  for (const [node, file] of before?.inputs.entries() ?? []) {
    const kept = usersOf(users as Users, node).filter((at) => !files.has(tests[at] as string));
    if (kept.length > 0) byFile.set(file, kept);
  }
  for (const [test, own] of files) {
    const at = places.get(test) ?? tests.push(test) - 1;
    commits[at] = commit;
    for (const file of new Set(own)) addTo(byFile, file, at);
  }
  return { inputs: [...byFile.keys()], tests, commits, users: () => toUsers([...byFile.values()]) };
}

function toUsers(lists: readonly number[][]): Users {
  const starts = new Uint32Array(lists.length + 1);
  const steps = new Int32Array(sumOf(lists, ({ length }) => length));
  lists.forEach((list, node) => {
    const start = starts[node] as number;
    steps.set(
      list.map((user, at) => user - (list[at - 1] ?? 0)),
      start,
    );
    starts[node + 1] = start + list.length;
  });
  return { starts, steps };
}

export async function readCoverage(db: Database, repo: string): Promise<TestCoverage[]> {
  const rows = await db.selectFrom('coverage').select('packed').where('repo', '=', storable(repo)).execute();
  return rows.map(({ packed }) => unpackRecording<TestCoverage>(packed));
}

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

// Which files each test ran, as other tools measured it.
import { addTo, sumOf } from '../model/collections.ts';
import { type TestCoverage, type Users, usersOf } from '../model/trace.ts';
import { inTurn } from './lock.ts';
import { packRecording, unpackRecording } from './packed-traces.ts';
import type { NewCoverage } from './store.ts';
import type { Database } from './tables.ts';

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

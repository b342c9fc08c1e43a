// Many clients upload to two replicas, while one is killed and PostgreSQL crashes. Then everything is counted again.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { groupBy, sumOf } from '../../src/model/collections.ts';
import type { TestResult } from '../../src/model/result.ts';
import { createRemoteStore } from '../../src/store/remote/remote-store.ts';
import type { NewRun } from '../../src/store/store.ts';
import type { Cluster } from './postgres.ts';
import { ADMIN_TOKEN, type Replica, request, startReplica } from './replica.ts';

export interface StormSize {
  /** Every fifth repeats the one before it, so that both are under way at once. */
  uploads: number;
  clients: number;
  testsPerUpload: number;
}

export interface StormOutcome {
  distinct: number;
  stored: number;
  /** Requests that got no acknowledgement, and were sent again. */
  repeated: number;
  /** Each way in which the database differs from what was acknowledged. */
  faults: string[];
}

/** Few enough runs to a repository that its sums cover all of them. */
const REPOS = ['a', 'b', 'c', 'd'];

function runOf(number: number, tests: number): NewRun {
  const results = Array.from({ length: tests }, (_, at): TestResult => {
    // The set of tests drifts, so that replicas race to number new names.
    const test = at + (number >> 3);
    const file = `tests/test_${test % 10}.py`;
    return {
      id: `${file}::test_${test}`,
      file,
      outcome: (number + test) % 37 ? 'passed' : 'failed',
      durationMs: test,
    };
  });
  return {
    repo: REPOS[number % REPOS.length] as string,
    source: 'record',
    ciRunId: String(number),
    commit: `c${number}`,
    branch: 'main',
    trusted: true,
    complete: false,
    variant: '',
    startedAt: new Date(),
    wholeFiles: [],
    results,
  };
}

export async function storm(cli: string, cluster: Cluster, size: StormSize): Promise<StormOutcome> {
  const databaseUrl = await cluster.createDatabase();
  const replicas = await Promise.all([0, 1].map(() => startReplica(cli, databaseUrl)));
  try {
    const numbers = Array.from({ length: size.uploads }, (_, at) => at - Math.floor((at + 1) / 5));
    const acknowledged: { number: number; id: number }[] = [];
    let [next, repeated] = [0, 0];
    const upload = async (number: number, at: number): Promise<void> => {
      const { repo, ...run } = runOf(number, size.testsPerUpload);
      for (let tries = 0; ; tries++) {
        try {
          const url = `${replicas[(at + tries) % 2]?.url}/v1/projects/${repo}/store/saveRun`;
          return void acknowledged.push({ number, id: (await request<{ id: number }>(url, { run })).id });
        } catch (error) {
          if (tries === 300) throw error;
          repeated++;
          await sleep(100);
        }
      }
    };
    const client = async (): Promise<void> => {
      while (next < numbers.length) await upload(numbers[next] as number, next++);
    };
    const reach = async (share: number): Promise<void> => {
      while (next < numbers.length * share) await sleep(2);
    };
    const havoc = async (): Promise<void> => {
      await reach(0.25);
      await replicas[0]?.stop('SIGKILL');
      await reach(0.5);
      await cluster.crashAndRestart();
      replicas[0] = await startReplica(cli, databaseUrl);
    };
    await Promise.all([havoc(), ...Array.from({ length: size.clients }, client)]);
    return { repeated, ...(await recount(replicas[1] as Replica, acknowledged, size.testsPerUpload)) };
  } finally {
    await Promise.all(replicas.map((replica) => replica.stop()));
  }
}

async function recount(
  { url }: Replica,
  acknowledged: readonly { number: number; id: number }[],
  tests: number,
): Promise<Omit<StormOutcome, 'repeated'>> {
  const store = createRemoteStore({ url, token: ADMIN_TOKEN });
  const idsByNumber = groupBy(acknowledged, ({ number }) => number);
  const faults: string[] = [];
  const check = (what: string, found: unknown, expected: unknown): unknown =>
    isDeepStrictEqual(found, expected) || faults.push(what);
  let stored = 0;
  for (const [repo, sent] of groupBy(
    [...idsByNumber.keys()].map((number) => runOf(number, tests)),
    (run) => run.repo,
  )) {
    const runs = await store.recentRuns({ repo }, 10_000);
    stored += runs.length;
    const idsOf = ({ ciRunId }: NewRun): string[] =>
      [...new Set(idsByNumber.get(Number(ciRunId))?.map(({ id }) => id))].map((id) => `${ciRunId} ${id}`);
    check(
      `the runs of ${repo}`,
      runs.map(({ ciRunId, id }) => `${ciRunId} ${id}`).sort(),
      sent.flatMap(idsOf).sort(),
    );

    const results = sent.flatMap((run) => run.results);
    const failures = (own: readonly TestResult[]): number =>
      sumOf(own, ({ outcome }) => Number(outcome === 'failed'));
    check(`the failure rows of ${repo}`, (await store.pastFailures({ repo })).length, failures(results));
    check(
      `the sums by test of ${repo}`,
      new Map((await store.testTallies({ repo })).map((one) => [one.testId, [one.runs, one.failures]])),
      new Map([...groupBy(results, ({ id }) => id)].map(([id, own]) => [id, [own.length, failures(own)]])),
    );
    for (const onlyTrusted of [false, true]) {
      const { records } = await store.past(repo, '', onlyTrusted);
      for (const file of new Set(results.map((result) => result.file ?? ''))) {
        const failing = sent.filter(
          (run) => failures(run.results.filter((result) => result.file === file)) > 0,
        );
        const { runs: count, failures: failed } = records.get(file) ?? {};
        check(`the track record of ${file} in ${repo}`, [count, failed], [sent.length, failing.length]);
      }
    }
  }
  return { distinct: idsByNumber.size, stored, faults };
}

// Uploads and selections beside siftwise's server, on one PostgreSQL. Give the path of its `siftwise` program.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRemoteStore } from '../src/store/remote/remote-store.ts';
import { CLI, printHeader, printRow, raceRequests, type Timed } from './measure.ts';
import { freePort, query, startPostgres } from './team/postgres.ts';
import { ADMIN_TOKEN, encode, formOf, request, startReplica } from './team/replica.ts';
import { junitOf, moduleOf, resultsOf, runOf } from './team/suite.ts';

const ROUNDS = 15;
const [UPLOADED, SELECTED_FROM] = [10_000, 18_000];
const FILES_PER_TEST = 30;

const [program] = process.argv.slice(2);
if (!program) throw new Error('Usage: server.ts PATH_OF_SIFTWISE');

const cluster = await startPostgres();
const ourDatabase = await cluster.createDatabase();
const ours = await startReplica(CLI, ourDatabase);
const port = await freePort();
const theirs = `http://127.0.0.1:${port}`;
const theirDatabase = await cluster.createDatabase();
const peer = spawn(program, ['server', 'start', '--port', String(port)], {
  stdio: 'ignore',
  env: {
    SIFTWISE_API_TOKEN: ADMIN_TOKEN,
    SIFTWISE_DATABASE_URL: theirDatabase.replace(':', '+psycopg:'),
  },
});
const commitOf = (round: number): string => String(round).padStart(40, 'a');

/** Without statistics, which a database in use would have, the peer's uploads take ten times as long. */
async function analyze(): Promise<void> {
  for (const database of [ourDatabase, theirDatabase]) await query(database, 'analyze');
}

async function uploadToPeer(repo: string, round: number, tests: number): Promise<Timed> {
  await analyze();
  const metadata = {
    repo,
    commit_sha: commitOf(round),
    branch: 'main',
    is_main: true,
    ci_run_id: String(round),
  };
  const form = await encode(
    formOf({ metadata: JSON.stringify(metadata) }, junitOf(resultsOf(round, tests)), 'files'),
  );
  return () => request(`${theirs}/runs`, form);
}

async function compareUploads(): Promise<void> {
  const store = createRemoteStore({ url: ours.url, token: ADMIN_TOKEN });
  const [asJunit = 0, asClient = 0, byPeer = 0] = await raceRequests(
    ROUNDS,
    async (round) => {
      const fields = { run_id: String(round), branch: 'main', sha: commitOf(round), main: 'true' };
      const form = await encode(formOf(fields, junitOf(resultsOf(round, UPLOADED))));
      return () => request(`${ours.url}/v1/projects/junit/test-runs`, form);
    },
    (round) => {
      const run = runOf('client', round, UPLOADED);
      return () => store.saveRun(run);
    },
    (round) => uploadToPeer('uploads', round, UPLOADED),
  );
  printRow('Upload of 10,000 results as JUnit', asJunit, byPeer, (byPeer / asJunit).toFixed(1));
  printRow(
    "The same from thresher's client, its own work included",
    asClient,
    byPeer,
    (byPeer / asClient).toFixed(1),
  );
}

/** Each module's tests use it and the next ones. The peer is told that, as its client would tell it from imports. */
async function compareSelections(): Promise<void> {
  const modules = moduleOf(SELECTED_FROM - 1, SELECTED_FROM) + 1;
  const sourceOf = (module: number): string => `src/module_${module % modules}.py`;
  const tests = resultsOf(0, SELECTED_FROM).map(({ id, file = '' }) => {
    const module = Number(/\d+/.exec(file)?.[0]);
    return {
      id,
      file,
      files: [file, ...Array.from({ length: FILES_PER_TEST }, (_, at) => sourceOf(module + at))],
    };
  });
  const project = `${ours.url}/v1/projects/selections`;
  await request(`${project}/tia/coverage`, {
    sha: commitOf(0),
    tests: tests.map(({ id, files }) => ({ id, files })),
  });
  await (await uploadToPeer('selections', 0, SELECTED_FROM))();
  await analyze();
  const picked = { own: 0, peer: 0 };
  const [own = 0, byPeer = 0] = await raceRequests(
    ROUNDS,
    (round) => async () => {
      picked.own = (
        await request<{ run: string[] }>(`${project}/tia/select`, { changed_files: [sourceOf(round)] })
      ).run.length;
    },
    (round) => {
      const changed_files = [sourceOf(round)];
      const users = tests.filter(({ files }) => files.includes(sourceOf(round)));
      const body = {
        repo: 'selections',
        changed_files,
        affected_files: Object.fromEntries(users.map(({ file }) => [file, changed_files])),
      };
      return async () => {
        picked.peer = (await request<{ selected_count: number }>(`${theirs}/select`, body)).selected_count;
      };
    },
  );
  printRow(
    `Selection from 18,000 tests (${picked.own} picked, ${picked.peer} by the peer)`,
    own,
    byPeer,
    (byPeer / own).toFixed(1),
  );
}

try {
  while (peer.exitCode === null && !(await request(`${theirs}/healthz`).catch(() => false))) await sleep(200);
  printHeader('Request', 'Thresher, ms', 'siftwise, ms', 'Times as fast');
  await compareUploads();
  await compareSelections();
} finally {
  peer.kill();
  await ours.stop();
  await cluster.remove();
}

// Writes a database of today's format with one of everything in it, and says how to read all of it back.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packRecording, unpackRecording } from '../../../src/store/packed-traces.ts';
import { toJson } from '../../../src/store/remote/shapes.ts';
import { connect } from '../../../src/store/sqlite.ts';
import { SCHEMA_VERSION } from '../../../src/store/tables.ts';
import { openLocalDatabase, openTeamDatabase, type TeamDatabase } from '../../../src/store/team/index.ts';

const repo = 'acme/shop';
const key = { repo, suite: 'pytest', environment: 'linux' };
const [TOTAL, COIN] = ['tests/test_cart.py::test_total[é]', 'tests/test_cart.py::test_coin'];
const at = (day: number) => new Date(Date.UTC(2025, 0, day));

export function open(kind: string, file: string) {
  return kind === 'local'
    ? openLocalDatabase(file)
    : openTeamDatabase({ databaseUrl: `sqlite:${file}`, connections: 1 });
}

export async function readAll(database: TeamDatabase) {
  const { store } = database;
  const runs = await store.recentRuns({ repo }, 10);
  const unpack = (packed: Uint8Array) => {
    const { users, ...rest } = unpackRecording(packed);
    return { ...rest, starts: [...users().starts], steps: [...users().steps] };
  };
  const all = {
    runs,
    results: await Promise.all(runs.map(({ id }) => store.resultsOf(repo, id))),
    selections: await Promise.all(runs.map(({ id }) => database.selectionOf(repo, id))),
    failures: await store.failures(repo, runs),
    openFailures: await store.openFailures(repo, 'main'),
    completed: await store.completedCommits(repo, '', 10),
    past: await store.past(repo, ''),
    flakes: await store.flakes({ repo }),
    detections: await store.detections({ repo }),
    shadows: (await store.shadowRuns({ repo })).map(({ result }) => result),
    quarantine: await store.quarantine(repo),
    policy: await store.flakyPolicy(repo),
    recordings: (await store.recordings(key, [''])).recordings.map(({ packed }) => unpack(packed)),
    coverage: (await store.coverage(repo)).map(unpack),
    tokens: await database.listTokens(undefined),
  };
  return JSON.parse(toJson(all));
}

async function fill(database: TeamDatabase) {
  const { store } = database;
  const file = 'tests/test_cart.py';
  for (const [day, failing] of [
    [1, COIN],
    [2, ''],
    [3, TOTAL],
  ] as const) {
    const commit = day < 3 ? 'a1' : 'b2';
    await store.saveRun({
      ...{
        repo,
        source: 'run',
        branch: 'main',
        trusted: true,
        complete: true,
        variant: '',
        startedAt: at(day),
      },
      ...{
        commit,
        tree: commit,
        code: commit,
        ciRunId: `${day}`,
        attempt: 1,
        wholeFiles: [file],
        timeSavedMs: 1500,
      },
      results: [TOTAL, COIN].map((id) => ({
        id,
        file,
        durationMs: 12.5,
        ...(id === failing ? { outcome: 'failed', message: 'assert 4 == 3' } : { outcome: 'passed' }),
      })),
      inquiry: { baseLine: day < 3 ? [] : ['a1'], windowDays: 90, leads: new Map() },
      selection: {
        ...{
          mode: 'selective',
          reason: '1 changed file',
          is_shadow: false,
          selected_files: 1,
          total_files: 2,
          test_count: 1,
        },
        changed_files: ['cart.py'],
        costs: [{ file: 'cart.py', kind: 'function bodies', time_s: 0.025 }],
        tests: [{ test: file, reason: 'ran total in cart.py, which changed' }],
      },
    });
  }
  await store.saveShadowResult(repo, 3, {
    ...{
      selective: true,
      tests: 2,
      selected: 1,
      test_time_s: 1,
      time_saved_s: 0.5,
      caught: 0,
      flaky: 0,
      pre_existing: 0,
    },
    misses: [{ test: TOTAL, cause: 'no_link', verdict: 'unknown', rule: null }],
  });
  await store.saveDetections(
    repo,
    '',
    [COIN],
    [{ testId: COIN, variant: '', detectedAt: at(4), kind: 'flaky', outcomes: ['passed', 'failed'] }],
  );
  await store.saveQuarantine(repo, [
    {
      testId: COIN,
      ticket: 'T-1',
      source: 'manual',
      addedAt: at(4),
      expiresAt: at(18),
      ways: [{ signature: 'assert # == #' }],
      passes: 1,
    },
  ]);
  await store.saveFlakyPolicy(repo, {
    quarantineAfter: 2,
    quarantineDays: 14,
    releaseAfter: 20,
    repeatNew: 0,
  });
  await store.saveCoverage({
    repo,
    suite: '',
    commit: 'a1',
    files: new Map([[TOTAL, ['cart.py']]]),
    replace: false,
  });
  const packed = packRecording({
    tree: { commit: 'a1', edits: [['cart.py', 'c3']] },
    ignored: [['.env', null]],
    variables: [['TZ', 'd4']],
    surroundings: 'e5',
    inputs: [
      ['function', 'cart.py', 'total'],
      ['file', file, ''],
    ],
    files: [{ path: file, node: 1, names: ['test_total[é]', 'test_coin'], states: 'p-', ms: [12, 13] }],
    users: () => ({ starts: Uint32Array.of(0, 1, 3), steps: Int32Array.of(2, 2, 1) }),
  });
  await store.saveRecording({
    ...key,
    id: 'r1',
    scope: '',
    trusted: true,
    tree: 'a1',
    recordedAt: at(2),
    worth: new Map(),
    packed,
  });
  if (store.isShared) await database.createToken({ repo, access: 'read', name: 'dashboard' });
}

if (process.argv[1] === import.meta.filename) {
  const folder = mkdtempSync(join(tmpdir(), 'thresher-sample-'));
  for (const kind of ['local', 'server']) {
    const [file, name] = [join(folder, kind), join(import.meta.dirname, `${kind}-${SCHEMA_VERSION}`)];
    const database = await open(kind, file);
    await fill(database);
    writeFileSync(`${name}.json`, `${JSON.stringify(await readAll(database))}\n`, { flag: 'wx' });
    await database.store.close();
    connect(file).exec(`vacuum into '${file}.whole'`);
    writeFileSync(`${name}.db.gz`, gzipSync(readFileSync(`${file}.whole`)));
  }
  rmSync(folder, { recursive: true });
}

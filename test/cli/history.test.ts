import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasStore, openStore } from '../../src/store/open.ts';
import { REPO, result, run } from '../store/runs.ts';
import { repository } from '../support/project.ts';

async function withHistory() {
  const project = await repository({});
  project.env.THRESHER_REPO = REPO;
  const store = await openStore(join(project.root, '.git', 'thresher'));
  const failure = result('cart.py::total', 'failed', {
    durationMs: 1500,
    message: '1 != \x1b[2J2\nat line 3',
  });
  await store.saveRun(
    run(1, [failure, result('cart.py::total_with_tax', 'passed')], { commit: 'abcdef012345' }),
  );
  await store.saveRun(run(2, [result('cart.py::total', 'passed')], { branch: 'fix' }));
  await store.close();
  return project;
}

test('lists runs, newest first', async () => {
  const project = await withHistory();
  expect((await project.thresher('history')).stdout).toBe(
    `RUN  STARTED (UTC)     BRANCH  COMMIT    TIME   RESULT
2    2025-01-01 00:02  fix               1 ms   1 passed
1    2025-01-01 00:01  main    abcdef01  1.5 s  1 passed, 1 failed
`,
  );
  expect(await project.json('history', '--limit', '1')).toEqual({
    repo: REPO,
    runs: [
      {
        run_id: 2,
        started_at: '2025-01-01T00:02:00.000Z',
        source: 'run',
        branch: 'fix',
        commit: null,
        variant: '',
        base_commit: null,
        tree: null,
        shard: null,
        ci_run_id: null,
        run_attempt: null,
        trusted: false,
        complete: false,
        counts: { passed: 1, failed: 0, skipped: 0 },
        time_s: 0.001,
        time_saved_s: null,
        coverage_pct: null,
        unfinished: false,
      },
    ],
  });
});

test("lists a test's results, with escape sequences disarmed", async () => {
  const project = await withHistory();
  expect((await project.thresher('history', 'total')).stdout).toBe(
    `cart.py::total
RUN  STARTED (UTC)     BRANCH  COMMIT    TIME   RESULT  MESSAGE
2    2025-01-01 00:02  fix               1 ms   passed
1    2025-01-01 00:01  main    abcdef01  1.5 s  failed  1 != \\u001b[2J2
`,
  );
  expect(await project.json('history', 'TAX', '--branch', 'main')).toMatchObject({
    test: 'cart.py::total_with_tax',
    results: [{ run_id: 1, outcome: 'passed', passed_after_retry: false, time_s: 0.001, message: null }],
  });
});

test.each([
  ['cart', '"cart" matches 2 tests: cart.py::total, cart.py::total_with_tax. Give more of the ID.'],
  ['.*', 'No test matches ".*" in the last 500 runs of acme/shop. Try a shorter part of its file or name.'],
])('says why "%s" names no one test', async (text, message) => {
  expect(await (await withHistory()).thresher('history', text)).toEqual({
    status: 2,
    stdout: '',
    stderr: `thresher: ${message}\n`,
  });
});

test('says how to get a history, and creates no store', async () => {
  const project = await repository({});
  expect(await project.thresher('history', '--repo', 'shop')).toEqual({
    status: 0,
    stdout: '',
    stderr: 'thresher: No run is stored for shop. Store one with `thresher run` or `thresher record`.\n',
  });
  expect(hasStore(join(project.root, '.git', 'thresher'))).toBe(false);
});

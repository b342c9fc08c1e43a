import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { repository } from '../support/project.ts';
import { GITHUB_TOKEN, github } from './github.ts';

const TOTAL = 'tests/test_cart.py::test_total';
const report = (inner = '') =>
  `<testsuite name="pytest"><testcase classname="tests.test_cart" name="test_total">${inner}</testcase></testsuite>`;
const zip = (files: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
const PASSED = zip({ 'out/junit.xml': report(), 'coverage.xml': '<coverage/>', 'log.txt': 'text' });
const FAILED = zip({ 'junit.xml': report('<failure message="timed out"/>') });

const artifact = (id: number, name: string, content, more = {}) => {
  return {
    id,
    name,
    content,
    expired: false,
    size_in_bytes: content.length,
    created_at: `2025-01-01T00:${id}:00Z`,
    ...more,
  };
};
const ciRun = (id: number, artifacts: object[], more = {}) => ({
  id,
  artifacts,
  event: 'push',
  status: 'completed',
  head_branch: 'main',
  head_sha: `c${id}`,
  created_at: `2025-01-0${id}T00:00:00Z`,
  repository: { id: 1 },
  head_repository: { id: 1 },
  ...more,
});

async function checkoutOf(runs: object[]) {
  const host = await github(runs);
  const project = await repository({ 'tests/test_cart.py': 'def test_total(): pass\n' });
  Object.assign(project.env, { GITHUB_API_URL: host.url, GITHUB_TOKEN, THRESHER_REPO: 'acme/shop' });
  const backfill = async (...args: string[]) => {
    const { status, stdout, stderr } = await project.thresher(
      'backfill',
      '--json',
      '--workflow',
      'ci.yml',
      ...args,
    );
    return { status, stderr, ...JSON.parse(stdout) };
  };
  return { host, project, backfill };
}

test('stores each artifact as a leg, oldest first, and trusts only pushes to the default branch', async () => {
  const { host, project, backfill } = await checkoutOf([
    ciRun(5, [artifact(50, 'junit-linux', PASSED)], { status: 'in_progress' }),
    ciRun(4, [artifact(40, 'junit-linux', report())], {
      event: 'pull_request',
      head_repository: { id: 2, owner: { login: 'fork' } },
    }),
    ciRun(3, [
      artifact(30, 'junit-linux', zip({ 'a.xml': report(), 'b.xml': '<testsuite>' })),
      artifact(31, 'junit-mac', PASSED, { expired: true }),
      artifact(32, 'junit-win', PASSED.subarray(0, 40)),
    ]),
    ciRun(2, [
      artifact(20, 'junit-linux', FAILED),
      artifact(21, 'wheels', PASSED),
      artifact(22, 'junit-linux', PASSED),
    ]),
    ciRun(1, [artifact(10, 'junit-linux', PASSED)]),
  ]);
  expect(await backfill('--max-runs', '3')).toMatchObject({
    runs: 3,
    stored: 3,
    expired: 1,
    unreadable: 2,
    warnings: [
      expect.stringContaining('In CI run 3, junit-linux/b.xml is cut off'),
      expect.stringContaining('junit-win is a damaged archive'),
    ],
  });
  expect((await project.json('history')).runs).toMatchObject([
    { run_id: 3, ci_run_id: '4', trusted: false, branch: 'fork:main' },
    { run_id: 2, ci_run_id: '2', run_attempt: 2, variant: 'linux', trusted: true, complete: false },
    { run_id: 1, ci_run_id: '2', run_attempt: 1, counts: { failed: 1 } },
  ]);
  expect(
    JSON.parse((await project.thresher('flaky', 'list', '--json', '--window-days', '0')).stdout).tests,
  ).toMatchObject([{ test: TOTAL }]);
  expect(host.leakedToken).toBe(false);
});

test('waits out rate limits and failures, and goes on where it stopped without downloading twice', async () => {
  const { host, backfill } = await checkoutOf(
    [3, 2, 1].map((id) => ciRun(id, [artifact(id * 10, 'junit', PASSED)])),
  );
  const limited = {
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': '1000',
    date: new Date(1_000_000).toUTCString(),
  };
  host.faults
    .set('/acme/shop', [429, {}, { 'retry-after': '0' }])
    .set('/ci.yml/runs', [403, {}, limited])
    .set('/10/zip', [502]);
  host.faults.set('/20/zip', [403, { message: 'Resource not accessible' }]);
  const stopped = await backfill();
  expect(stopped).toMatchObject({ status: 1, error: { message: expect.stringContaining('answered 403') } });
  expect(stopped.stderr).toMatch(
    /Waiting 0 ms for GitHub's rate limit.*Waiting 1\.0 s.*\[1\/3\] CI run 1 on main: 1 artifact stored/s,
  );

  host.asked.length = 0;
  host.faults.set('/30/zip', [410]);
  expect(await backfill()).toMatchObject({ status: 0, stored: 1, already_stored: 1, expired: 1 });
  expect(host.asked.filter((path) => path.endsWith('/10/zip'))).toEqual([]);
});

test('leaves a run that was recorded as it ran, and never prints the token', async () => {
  const { project, backfill } = await checkoutOf([ciRun(1, [artifact(10, 'junit', PASSED)])]);
  await project.write({ 'junit.xml': report() }).json('record', 'junit.xml', '--ci-run-id', '1');
  expect(await backfill()).toMatchObject({ stored: 0, already_stored: 1 });
  project.env.GITHUB_TOKEN = 'ghs_wrong';
  expect((await backfill()).stderr).toBe(
    'thresher: GitHub answered 401 for /repos/acme/shop: Bad credentials: Bearer ***.\n',
  );
});

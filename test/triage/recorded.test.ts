// Triage, quarantine and history from uploaded reports.
import { expect, test } from 'vitest';
import { repository } from '../support/project.ts';
import { verdictsOf } from './support.ts';

const NAMES = ['price', 'broken', 'flake', 'a', 'b', 'c', 'd'];

async function shop(files = {}) {
  const project = await repository({
    '.gitignore': '*.xml\n',
    'tests/test_shop.py': NAMES.map((name) => `def test_${name}():\n    pass\n`).join('\n'),
    ...files,
  });
  const record = (failures: Record<string, string>, ...args: string[]) => {
    const cases = NAMES.map((name, at) => {
      const failure = name in failures ? `<failure message="${failures[name]}"/>` : '';
      return `<testcase classname="tests.test_shop" name="test_${name}" time="${at}">${failure}</testcase>`;
    });
    project.write({ 'junit.xml': `<testsuite name="pytest">${cases.join('')}</testsuite>` });
    return project
      .thresher('record', 'junit.xml', '--json', ...args)
      .then((done) => ({ ...done, ...JSON.parse(done.stdout) }));
  };
  const json = async (...args: string[]) => JSON.parse((await project.thresher(...args, '--json')).stdout);
  return { project, record, json };
}

test('rollup judges each variant by its own history, and counts a test once', async () => {
  const { project, record, json } = await shop();
  await record({ broken: 'port 8001 is taken' }, '--variant', 'linux');
  await record({}, '--variant', 'windows');
  await project.sh('git checkout -qb change');
  await project.commit({ 'notes.txt': 'x' });
  await record({ broken: 'port 9344 is taken', flake: 'late' }, '--variant', 'linux', '--ci-run-id', '7');
  await record({ broken: 'port 1 is taken' }, '--variant', 'windows', '--ci-run-id', '7');

  const summary = await json('rollup', '--ci-run-id', '7');
  expect(
    summary.verdicts.map(({ test, variant, verdict }) => [test.split('_').at(-1), variant, verdict]),
  ).toEqual([
    ['flake', 'linux', 'unknown'],
    ['broken', 'windows', 'unknown'],
    ['broken', 'linux', 'pre_existing'],
  ]);
  expect(summary.verdict_counts).toEqual({ new_regression: 0, unknown: 2, flaky: 0, pre_existing: 0 });
  expect((await project.thresher('rollup', '--fail-on', 'unknown')).status).toBe(4);
  expect((await project.thresher('rollup', '--fail-on', '')).status).toBe(2);

  // A second attempt repeats one leg. The other stands, and so does what was said of the first attempt.
  await record({ broken: 'port 2 is taken' }, '--variant', 'linux', '--ci-run-id', '7', '--run-attempt', '2');
  expect((await json('rollup', '--ci-run-id', '7')).run_ids).toEqual([4, 5]);
  expect((await json('rollup', '--ci-run-id', '7', '--run-attempt', '1')).verdicts).toEqual(summary.verdicts);
});

test('a gate with nothing stored fails closed', async () => {
  const { project } = await shop();
  expect((await project.thresher('rollup', '--ci-run-id', '1')).status).toBe(0);
  expect((await project.thresher('rollup', '--ci-run-id', '1', '--fail-on', 'unknown')).status).toBe(4);
  expect(await project.thresher('triage')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Nothing is stored'),
  });
});

test('a broken test that fails in a new way is not excused, nor is a run in which most tests fail', async () => {
  const { project, record } = await shop();
  await record({ broken: 'no route' });
  await project.commit({ 'notes.txt': 'x' });
  await record({ broken: 'no route' });
  const mass = await record({ price: 'x', a: 'x', b: 'x', c: 'x' });
  expect(mass.verdicts.map(({ verdict }) => verdict)).not.toContain('flaky');

  await project.sh('git checkout -qb change');
  await project.commit({ 'notes.txt': 'y' });
  const { verdicts } = await record({ broken: 'KeyError' });
  expect(verdicts).toMatchObject([{ verdict: 'unknown' }]);
});

test("a pull request's flakes and failures excuse nothing on another branch", async () => {
  const { project, record } = await shop();
  await project.sh('git checkout -qb one');
  await project.commit({ 'notes.txt': 'x' });
  await record({});
  expect(verdictsOf(await record({ flake: 'late' }))).toEqual({ flake: 'flaky high' });
  await project.sh('git checkout -qb other');
  expect(verdictsOf(await record({ flake: 'late' }))).toEqual({ flake: 'unknown low' });
});

test('the policy quarantines a test that flakes on the default branch, and releases it', async () => {
  const { record, json } = await shop({
    '.thresher.toml': '[flaky]\nquarantine_after = 2\nrelease_after = 2\n',
  });
  await record({});
  expect((await record({ flake: 'late by 1 s' }, '--respect-quarantine')).status).toBe(1);
  await record({ flake: 'late by 2 s' });
  expect((await json('quarantine', 'list')).tests).toMatchObject([
    { source: 'policy', signatures: ['late by <time>'] },
  ]);
  expect((await record({ flake: 'late by 3 s' }, '--respect-quarantine')).status).toBe(0);
  expect((await record({ flake: 'KeyError' }, '--respect-quarantine')).status).toBe(1);
  await record({});
  expect((await record({})).stderr).toContain(
    'Released tests/test_shop.py::test_flake from quarantine after 2 passes.',
  );
  expect((await json('quarantine', 'list', '--all')).tests).toMatchObject([{ status: 'released' }]);
});

test('quarantine takes a ticket and an expiry, and keeps their text inert', async () => {
  const { project, record, json } = await shop();
  await record({ flake: 'late' });
  const add = (...args: string[]) => project.thresher('quarantine', 'add', ...args);
  for (const [args, message] of [
    [['test_flake'], '--ticket'],
    [['test_flake', '--ticket', 'T', '--expires', '01/02/2099'], 'with the year first'],
    [['test_flake', '--ticket', 'T', '--expires', '2020-01-01'], 'ends in the future'],
    [['test_', '--ticket', 'T'], 'matches 7 tests'],
  ])
    expect(await add(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });

  const tomorrow = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  await add('FLAKE', '--ticket', "T'; --\u001b[2J", '--expires', tomorrow);
  expect((await project.thresher('quarantine', 'list')).stdout).toContain(
    `T'; --\\u001b[2J  ${tomorrow} 23:59`,
  );
  expect((await json('quarantine', 'remove', 'flake')).status).toBe('released');
  expect((await record({ flake: 'late' }, '--respect-quarantine')).status).toBe(1);
});

test('history sums up by test, file, branch and signature, within the window', async () => {
  const { project, record, json } = await shop();
  await record({ price: 'old' }, '--started-at', '2020-01-01T00:00Z', '--branch', 'old');
  await record({ flake: 'waited 10 ms', a: 'waited 2 s' });
  await record({});

  expect((await json('history', '--failures')).groups).toEqual([
    {
      signature: 'waited <time>',
      failures: 2,
      tests: ['tests/test_shop.py::test_flake', 'tests/test_shop.py::test_a'],
      first_run_id: 2,
      last_run_id: 2,
    },
  ]);
  expect((await json('history', '--failures', '--window-days', '0')).groups).toHaveLength(2);
  expect((await json('history', '--slowest', '--limit', '1')).tests).toMatchObject([
    { test: 'tests/test_shop.py::test_d', mean_s: 6, runs: 2 },
  ]);
  expect((await json('history', '--file', './tests/')).tests[0]).toMatchObject({ failures: 1, flakes: 1 });
  expect((await json('history', '--branches')).branches).toMatchObject([
    { branch: 'main', runs: 2, failed_runs: 1 },
  ]);
  expect(await json('history', 'test_price')).toMatchObject({
    results: [{}, {}, {}],
    stats: { runs: 2, failures: 0 },
  });
  project.env.THRESHER_STATS_WINDOW_DAYS = '0';
  expect((await json('history', 'test_price')).stats).toMatchObject({ runs: 3, failures: 1 });
});

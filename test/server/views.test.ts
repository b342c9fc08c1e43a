import { expect, test } from 'vitest';
import { result, run } from '../store/runs.ts';
import { SHOP, testServer } from '../support/server.ts';

const ALL_TIME = '?from=2020-01-01T00:00:00Z';
const [passes, fails] = [
  [result('a.py::x', 'passed')],
  [result('a.py::x', 'failed', { message: 'Timeout' })],
];

test.each([
  ['a run of some of the tests', [{}]],
  ['a report in which no test ran', [{ source: 'record', results: [result('a.py::x', 'skipped')] }]],
  ['one shard of two', [{ ciRunId: '3', shard: '1/2' }]],
  ['a budget with no rest', [{ budget: { leftOut: 1 } }]],
  ['an older CI run that is started again', [{ ciRunId: '1', attempt: 2, complete: true }]],
  ['the other leg of its CI run', [{ ciRunId: '2', variant: 'mac', complete: true }]],
  ['uncommitted work', [{ trusted: false, complete: true }]],
])('a red branch does not turn green on %s', async (_what, [later]) => {
  const server = await testServer();
  const save = (minute: number, results, more) =>
    server.store().saveRun(run(minute, results, { trusted: true, ...more }));
  await save(1, passes, { ciRunId: '1', attempt: 1, complete: true });
  await save(2, fails, { ciRunId: '2', complete: true });
  await save(3, passes, later);
  expect((await server.get(`/overview${ALL_TIME}`)).health).toMatchObject({
    is_green: false,
    last_run_id: 2,
  });
  await save(4, passes, { ciRunId: '4', complete: true });
  expect((await server.get(`/overview${ALL_TIME}`)).health).toMatchObject({
    is_green: true,
    since_run_id: 4,
  });
});

test('a run whose runner broke counts as failed, for its branch as in the overview', async () => {
  const server = await testServer();
  await server.store().saveRun(run(1, [], { problems: [{ suite: 'pytest', message: 'It crashed.' }] }));
  expect((await server.get(`/overview${ALL_TIME}`)).failed_runs).toBe(1);
  expect((await server.get(`/branches${ALL_TIME}`)).branches).toMatchObject([{ failed_runs: 1 }]);
});

test('a new ticket leaves a quarantine covering the failures that it did', async () => {
  const server = await testServer();
  const save = (results) => server.store().saveRun(run(0, results, { trusted: true, startedAt: new Date() }));
  const quarantine = (ticket: string) =>
    server.ok('POST', `${SHOP}/tests/a.py%3A%3Ax/quarantine`, { ticket });
  await save(fails);
  await quarantine('T-1');
  await save([result('a.py::x', 'failed', { message: 'TypeError' })]);
  expect(await quarantine('T-2')).toMatchObject({ ticket: 'T-2', signatures: ['Timeout'] });
});

test('every view keeps to its schema, and the tests are summed as history sums them', async () => {
  const server = await testServer();
  const outcomes = ['passed', 'failed', 'errored', 'skipped'] as const;
  for (let minute = 0; minute < 6; minute++) {
    const results = [1, 2, 3].map((at) =>
      result(`a.py::t${at}`, outcomes[(at * minute) % 4], { durationMs: 10 * at + minute }),
    );
    await server.store().saveRun(run(minute, results.slice(minute % 2)));
  }
  const tallies = await server.store().testTallies({ repo: 'acme/shop' });
  const { tests } = await server.get(`/tests${ALL_TIME}&sort=test`);
  expect(tests).toMatchObject(
    tallies
      .sort((one, other) => one.testId.localeCompare(other.testId))
      .map(({ testId, runs, failures, meanMs, lastOutcome }) => ({
        test: testId,
        runs,
        failures,
        mean_s: expect.closeTo(meanMs / 1000, 3),
        last_outcome: lastOutcome,
      })),
  );
  expect((await server.get(`/tests/a.py%3A%3At1/summary${ALL_TIME}`)).results).toHaveLength(3);
  expect((await server.get('/test-runs/2')).verdict_counts.unknown).toBe(1);
  expect(await server.get(`/hot-spots${ALL_TIME}`)).toMatchObject({ runs: 0 });
  expect((await server.send('GET', `${SHOP}/test-runs/99`)).status).toBe(404);
});

import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formOf } from '../../bench/team/replica.ts';
import { BodyBudget, parseJson } from '../../src/server/body.ts';
import { REPO, recording, run } from '../store/runs.ts';
import { junit, SHOP, testServer } from '../support/server.ts';

const LIMIT = 200_000;
const FIELDS = { run_id: '1', branch: 'main', sha: 'c1' };
const GZIP = { 'content-encoding': 'gzip' };
const FORM = { 'content-type': 'multipart/form-data; boundary=b' };

async function* endless() {
  for (let sent = 0; sent < 10 * LIMIT; sent += 10_000) yield Buffer.alloc(10_000, ' ');
}

const withResults = (results: string) =>
  JSON.stringify({ run: run(1, []) }).replace('"results":[]', `"results":${results}`);
const named = (length: number, tests: number) =>
  `<testsuite name="${'s'.repeat(length)}">${'<testcase name="a"/>'.repeat(tests)}</testsuite>`;
const two = formOf(FIELDS, junit({ good: 1 }));
two.set('second', new Blob(['<testsuite><testcase name="a">']), 'cut.xml');

test('a bad body gets a 4xx that names the cause, and nothing is stored', async () => {
  const server = await testServer({ maxBytes: LIMIT });
  const cases = [
    ['store/saveRun', ' '.repeat(LIMIT + 1), {}, 413, 'has more than 200,000 bytes'],
    ['store/saveRun', endless(), {}, 413, 'has more than 200,000 bytes'],
    ['store/saveRun', gzipSync(Buffer.alloc(100 * LIMIT)), GZIP, 413, 'unpacks to more than'],
    ['store/saveRun', gzipSync('{}').subarray(0, 12), GZIP, 400, 'is cut short, or is not the gzip'],
    ['store/saveRun', '{}', { 'content-encoding': 'br' }, 415, 'gzip'],
    ['store/saveRun', '['.repeat(100_000), {}, 400, 'nested more than 32 deep'],
    ['store/saveRun', withResults(`[${'{},'.repeat(50_000)}{}]`), {}, 413, 'too many values'],
    [
      'store/saveRun',
      `{${Array.from({ length: 300 }, (_, at) => `"k${at}":0`)}}`,
      {},
      400,
      'more than 200 keys',
    ],
    ['store/saveRun', '{"run":', {}, 400, 'is not JSON'],
    ['store/saveRun', 'null', {}, 400, 'The body: '],
    [
      'store/saveRun',
      withResults('[{"id":"a","durationMs":1,"outcome":"won"}]'),
      {},
      400,
      'run.results[0].outcome: ',
    ],
    [
      'store/saveRun',
      JSON.stringify({ run: run(1, [], { branch: 'b'.repeat(501) }) }),
      {},
      400,
      'run.branch: Expected at most 500 bytes',
    ],
    [
      'tia/coverage',
      '{"sha":"c","tests":[{"id":"a","files":["/home/a.py"]}]}',
      {},
      400,
      "not a path from the repository's root",
    ],
    ['tia/select', '{"changed_file":["a.py"]}', {}, 400, 'does not know changed_file'],
    ['test-runs', junit({ a: 1 }), {}, 415, 'multipart/form-data'],
    ['test-runs', '--b\r\nContent-Disposition: form-data; name="a"\r\n\r\ncut', FORM, 400, 'is cut short'],
    ['test-runs', '--b\r\n'.repeat(6000), FORM, 413, 'more than 5,000 parts'],
    ['test-runs', formOf({ ...FIELDS, sha: '' }, junit({ a: 1 })), {}, 400, 'sha is missing'],
    ['test-runs', formOf({ ...FIELDS, coverage_pct: '140' }, junit({ a: 1 })), {}, 400, 'coverage_pct: '],
    ['test-runs', formOf(FIELDS, 'PASSED'), {}, 400, 'junit.xml is not XML'],
    ['test-runs', formOf(FIELDS, '<testsuite>'.repeat(200)), {}, 400, 'nests more than 100 elements deep'],
    [
      'test-runs',
      formOf(FIELDS, '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>'),
      {},
      400,
      'declares XML entities',
    ],
    ['test-runs', formOf(FIELDS, named(20_000, 300)), {}, 400, 'more than 200 IDs of over 16,000 characters'],
    ['test-runs', formOf(FIELDS, named(10_000, 30)), {}, 400, 'longer IDs, than one upload may'],
    [
      'test-runs',
      formOf({ ...FIELDS, started_at: '0000-01-01T00:00:00+10:00' }, junit({ a: 1 })),
      {},
      400,
      'a year from 1 to 9999',
    ],
    ['test-runs', two, {}, 400, 'cut.xml is cut off inside <testcase>'],
  ] as const;
  for (const [path, body, headers, status, cause] of cases)
    expect(await server.send('POST', `${SHOP}/${path}`, body, { headers })).toMatchObject({
      status,
      message: expect.stringContaining(cause),
    });
  expect((await server.ok('GET', '/v1/projects')).projects).toEqual([]);
});

test.each([
  ['from=yesterday', 'from: Expected a time with its zone'],
  ['from=2025-03-01T10:00:00', 'from: Expected a time with its zone'],
  ['from=2025-03-02T00:00:00Z&to=2025-03-01T00:00:00Z', 'from is later than to'],
  ['limit=0', 'limit: '],
  ['cursor=3', 'cursor is not a next_cursor of this route'],
  ['branch=%00', 'branch: '],
  ['brnch=main', 'does not know brnch'],
])('the query %s is refused', async (query, cause) => {
  const { send } = await testServer();
  expect(await send('GET', `${SHOP}/test-runs?${query}`)).toMatchObject({
    status: 400,
    message: expect.stringContaining(cause),
  });
});

test('a recording that is damaged or over-compressed is refused', async () => {
  const store = (await testServer({ maxBytes: LIMIT })).store();
  const good = recording('r', 1);
  const bomb = Buffer.concat([good.packed, gzipSync(Buffer.alloc(11 * LIMIT))]);
  await expect(store.saveRecording({ ...good, packed: bomb })).rejects.toThrow('unpacks to more than');
  await expect(store.saveRecording({ ...good, packed: good.packed.subarray(0, 30) })).rejects.toThrow(
    'recording.packed cannot be used',
  );
  expect((await store.recordings({ repo: REPO, suite: 's', environment: 'e' }, [''])).recordings).toEqual([]);
});

test('bodies in memory are bounded together, and give their room back', async () => {
  const budget = new BodyBudget(10);
  await budget.lend(async (take) => {
    take(35);
    await expect(budget.lend(async (more) => more(10))).rejects.toMatchObject({ status: 503 });
  });
  expect(await budget.lend(async (take) => take(40) ?? 'served')).toBe('served');
});

test('the check of nesting takes any JSON that is within it, whatever its strings hold', () => {
  const tricky = fc.string({
    unit: fc.constantFrom('"', '\\', '[', '{', ',', 'é'),
    maxLength: 80,
    size: 'max',
  });
  const property = fc.property(fc.jsonValue({ maxDepth: 5 }), tricky, (value, text) => {
    const json = JSON.stringify([text, value, text]);
    expect(parseJson(Buffer.from(json), LIMIT)).toEqual(JSON.parse(json));
    expect(() => parseJson(Buffer.from(`[${json},${'['.repeat(32)}`), LIMIT)).toThrow('nested');
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { timeToFirst } from '../../src/audit/trial.ts';
import { Project, repository } from '../support/project.ts';
import { CART, selected, shop, source, testOf, USERS } from '../support/shop.ts';
import { describeWithPython, IS_THOROUGH } from '../support/toolchains.ts';
import { BY_NAME, outcomesOf } from './support.ts';

const PACKAGE = { 'package.json': { type: 'module', scripts: { test: 'node --test' } } };

/** The prices have no test of their own name, and only the cart's test can see them. */
const pricedCart = () =>
  repository({
    ...PACKAGE,
    'src/prices.js': 'export const PRICE = 1;\n',
    'test/cart.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { PRICE } from '../src/prices.js';
test('<b>costs</b> | @one', () => assert.equal(PRICE, 1));
`,
  });

test('catches each fault that breaks a test, and plants the same again from the same seed', async () => {
  const project = await shop({ 'src/unused.js': source('unused') });
  const { status, stdout, stderr } = await project.thresher('audit', '--faults', '4', '--json');
  const report = JSON.parse(stdout);
  expect(status).toBe(0);
  expect(report).toMatchObject({ faults: 4, caught: 4, missed: 0, recall_lower_bound_pct: 47.2, misses: [] });
  expect(report.skipping.faults).toBe(4);
  expect(report.order).toMatchObject({ faults: 4, budget_pct: 10 });
  expect(report.time_skipped_pct).toBeGreaterThan(0);
  for (const { place, outcome, caught_by } of report.planted) {
    if (place.startsWith('src/unused.js')) expect(outcome).toBe('harmless');
    if (outcome === 'caught') expect(caught_by).toContain(place.startsWith('src/cart.js') ? CART : USERS);
  }
  expect(stderr).toMatch(/\[1\/4, about .* left\] Caught: src\//);
  if (!IS_THOROUGH) return;
  expect(outcomesOf(await project.json('audit', '--faults', '4', '--seed', report.seed))).toEqual(
    outcomesOf(report),
  );
});

test('reports the misses of an unsafe selector, each with a patch, a cause and a rule that mends it', async () => {
  const project = await pricedCart();
  const { status, stdout } = await project.thresher(
    'audit',
    '--faults',
    '3',
    '--selector',
    BY_NAME,
    '--json',
  );
  const report = JSON.parse(stdout);
  expect(status).toBe(4);
  expect(report).toMatchObject({ faults: 3, caught: 0, missed: 3, recall_lower_bound_pct: 0 });
  const [{ patch, tests, rule }] = report.misses;
  expect(tests).toEqual([
    { test: expect.stringContaining(CART), cause: 'it was skipped because the selector did not name it' },
  ]);
  expect(rule).toBe(`[[depends]]\ntests = ["${CART}"]\non = ["src/prices.js"]`);
  await (await project.commit({ '.thresher.toml': rule }))
    .write({ '.git/fault': patch })
    .sh('git apply .git/fault');
  expect((await project.exec(['node', '--test'])).status).toBe(1);
  expect(await selected(project)).toEqual([CART]);
});

test.runIf(IS_THOROUGH)(
  'finds a miss of its own selector, where the config hides a file that a test needs',
  async () => {
    const project = await repository({
      ...PACKAGE,
      '.thresher.toml': 'generated = ["data/**"]\n',
      'data/limit.txt': '3',
      'src/limit.js': `import { readFileSync } from 'node:fs';
export const limit = () => readFileSync(atob('ZGF0YS9saW1pdC50eHQ='), 'utf8') / 3;
`,
      'test/limit.test.js': testOf('limit'),
    });
    const { misses } = await project.json('audit', '--faults', '6', '--seed', '1', '--no-trace');
    expect(new Set(misses.map(({ place }) => place))).toEqual(new Set(['data/limit.txt']));
    expect(misses[0].tests[0].cause).toBe(
      'it was skipped because nothing that it imports or can read has changed',
    );
  },
);

test('--thorough counts the failing tests that were not selected, though the fault was caught', async () => {
  const project = await repository({
    ...PACKAGE,
    'src/cart.js': source('cart'),
    [CART]: testOf('cart'),
    'test/till.test.js': testOf('cart'),
  });
  const { missed, failing_tests } = await project.json(
    'audit',
    '--faults',
    '1',
    '--thorough',
    '--selector',
    BY_NAME,
  );
  expect(missed).toBe(0);
  expect(failing_tests).toMatchObject({ total: 2, selected: 1, selected_pct: 50 });
  expect(failing_tests.escapes[0].tests[0].test).toContain('test/till.test.js');
});

test('a test that always fails, or fails now and then, is evidence of nothing', async () => {
  const counter = JSON.stringify(join(new Project().root, 'runs'));
  const project = await repository({
    ...PACKAGE,
    'src/cart.js': 'export const UNUSED = 1;\nexport const ALSO_UNUSED = 2;\n',
    [CART]: `import { appendFileSync, statSync } from 'node:fs';
import { test } from 'node:test';
import '../src/cart.js';
test('passes', () => {});
test('fails', () => { throw new Error('always'); });
test('flakes', () => {
  appendFileSync(${counter}, '.');
  if (statSync(${counter}).size > 2) throw new Error('from the third run on');
});
`,
  });
  const { planted, left_out, warnings } = await project.json('audit', '--faults', '9', '--seed', '1');
  expect(left_out).toEqual([`${CART}::fails`, `${CART}::flakes`]);
  expect(planted.filter(({ kind }) => kind === 'constant').map(({ outcome }) => outcome)).toEqual([
    'harmless',
    'harmless',
  ]);
  expect(warnings).toEqual(['Of 4 faults that could be tried, 2 broke a test; 9 were asked for.']);
});

test.each([
  ['catch', []],
  ['miss', ['--selector', BY_NAME]],
])('a flake that fails with a fault and passes most runs without it makes no %s', async (_, selector) => {
  const counter = JSON.stringify(join(new Project().root, 'runs'));
  const project = await repository({
    ...PACKAGE,
    'src/limit.js': 'export const LIMIT = 1;\n',
    'test/race.test.js': `import { appendFileSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { LIMIT } from '../src/limit.js';
test('passes', () => {});
test('races', () => {
  if (LIMIT !== 1) throw new Error('as it happens');
  appendFileSync(${counter}, '.');
  if (statSync(${counter}).size % 5 === 0) throw new Error('one run in five');
});
`,
  });
  const { stdout } = await project.thresher('audit', '--faults', '1', '--seed', '1', '--json', ...selector);
  const { planted, left_out } = JSON.parse(stdout);
  expect(left_out).toEqual(['test/race.test.js::races']);
  expect(planted[0]).toMatchObject({ kind: 'constant', outcome: 'harmless' });
});

test('a fault that hangs is ended, and counts as caught', async () => {
  const project = await repository({
    ...PACKAGE,
    'src/done.js': 'export const DONE = true;\n',
    'test/done.test.js': `import { test } from 'node:test';
import { DONE } from '../src/done.js';
test('ends', () => { while (!DONE); });
`,
  });
  const { planted } = await project.json('audit', '--faults', '3', '--timeout', '5');
  expect(planted.find(({ kind }) => kind === 'constant')).toMatchObject({
    outcome: 'caught',
    caught_by: null,
  });
});

test('undoes the source half of a past fix, and keeps the line ends and the mark of a file', async () => {
  const saved = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const project = await repository({ ...PACKAGE, 'src/cart.js': saved(`// Cart\n${source('cart', 0)}`) });
  await project
    .write({ 'src/cart.js': saved(`// Cart\n${source('cart')}`), [CART]: testOf('cart') })
    .sh('git add -A && git commit -qm "Fix the cart"');
  const { planted } = await project.json('audit', '--faults', '4');
  const [fix, body] = ['past_fix', 'body'].map((kind) => planted.find((fault) => fault.kind === kind));
  expect(fix).toMatchObject({
    outcome: 'caught',
    place: 'src/cart.js',
    what: expect.stringContaining('"Fix the cart"'),
  });
  expect(fix.patch).toContain('+export function cart() { return 0; }\r\n');
  expect(body.patch).toMatch(/\n \uFEFF\/\/ Cart\r\n-export.*\r\n\+export.*\r\n$/);
});

test.runIf(IS_THOROUGH)('the terminal and Markdown reports keep names as text', async () => {
  const project = await pricedCart();
  const report = (...args: string[]) =>
    project.thresher('audit', '--faults', '3', '--selector', 'true', '--thorough', ...args);
  const [terminal, markdown] = [(await report()).stdout, (await report('--markdown')).stdout];
  expect(terminal).toContain('Missed: src/prices.js:1 changes `1` to `2`');
  expect(terminal).toMatch(/\nall +3 +0 +3 +0% +100%\n/);
  expect(markdown).toContain('\\<b\\>costs\\</b\\> \\| @\u2060one: it was skipped');
  expect(markdown).toContain('```diff\ndiff --git a/src/prices.js');
  expect(markdown).toContain('| all | 3 | 0 | 3 | 0% | 100% |');
});

test.for([
  [['--faults', '0'], 'whole number from 1'],
  [['--faults', '3', '--commits', '3'], 'cannot be used with'],
  [['--source-only'], 'needs --commits'],
  [['--selector', 'echo no good >&2; exit 7'], '--selector exited with 7. no good'],
] as const)('%j is refused', async ([args, message]) => {
  const { status, stderr } = await (await shop()).thresher('audit', ...args);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a suite in which nothing passes is refused', async () => {
  const project = await shop({ 'src/cart.js': source('cart', 2), 'src/users.js': source('users', 2) });
  expect((await project.json('audit')).error).toMatchObject({
    code: 'audit_failed',
    message: expect.stringContaining('No test passes'),
  });
});

test('the time to a catch is that of the selected tests which come before it', () => {
  const baseline = Object.entries({
    'a::1': 1,
    'a::2': 2,
    'b::1': 10,
    'b::2': 20,
    'b::3': 40,
    'c::1': 100,
  }).map(([id, durationMs]) => ({ id, file: id[0], durationMs }));
  const timeTo = (...ids: string[]) =>
    timeToFirst(
      ids.map((id) => ({ id, file: id[0] })),
      { order: ['c', 'b', 'a'], skipped: { 'b::1': 'spared' } },
      baseline,
    );
  expect([timeTo('a::1', 'b::2'), timeTo('a::1'), timeTo('b'), timeTo('maven')]).toEqual([120, 161, 100, 0]);
});

describeWithPython('tests that lean on the order of their files', () => {
  test.runIf(IS_THOROUGH)('catch no fault by failing in risk order', async () => {
    // Named after the source, the polluter is ranked first.
    const project = await repository({
      'pytest.ini': '[pytest]\n',
      'zone.py': 'def name():\n    return 1\n',
      'test_after.py':
        "import os\nimport zone\n\ndef test_clean():\n    zone.name()\n    assert 'DIRTY' not in os.environ\n",
      'test_zone.py':
        "import os\nimport zone\n\ndef test_dirties():\n    zone.name()\n    os.environ['DIRTY'] = '1'\n",
    });
    const { planted } = await project.json('audit', '--faults', '3', '--seed', '1');
    const inBody = planted.filter(({ kind }) => kind === 'body').map(({ outcome }) => outcome);
    expect(new Set(inBody)).toEqual(new Set(['harmless']));
  });
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { cliPath, Project, repository } from '../support/project.ts';
import { CART, selected, shop, source, testOf, USERS } from '../support/shop.ts';

const brokenCart = { 'src/cart.js': source('cart', 2) };

describe('run', () => {
  test('runs the affected tests, stores the results, and leaves the checkout as it was', async () => {
    const project = (await shop()).write(brokenCart);
    const { status, stdout, stderr } = await project.thresher('run');
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toContain(`failed: ${CART}::cart is one`);
    expect(stderr).toMatch(/1 failed in .*\. Skipped 1 test file that the change cannot affect.*\n$/);
    expect((await project.json('history')).runs).toMatchObject([{ counts: { passed: 0, failed: 1 } }]);
    expect(await project.sh('git status --short --ignored')).toBe(' M src/cart.js\n');
  });

  test('knows the time saved once the skipped tests have run', async () => {
    const project = await shop();
    expect(await project.json('run', '--all')).toMatchObject({ passed: true, counts: { passed: 2 } });
    expect((await project.write(brokenCart).json('run')).time_saved_s).toBeTypeOf('number');
  });

  test('a failing test is selected until it passes', async () => {
    const project = await shop({ [USERS]: testOf('users').replace(', 1)', ', Number(process.env.USERS))') });
    await project.thresher('run', '--all');
    project.write({ 'README.md': '# Shop' });
    expect((await project.json('select')).tests).toMatchObject([{ file: USERS, evidence: 'history' }]);
    project.env.USERS = '1';
    expect((await project.json('run')).counts).toEqual({ passed: 1, failed: 0, skipped: 0 });
    expect(await selected(project)).toEqual([]);
  });

  test('arguments after -- go to the runner', async () => {
    const project = (await shop()).write(brokenCart);
    const report = await project.json('run', '--all', '--', '--test-name-pattern=users');
    // From Node 22 on, a file with no test of that name counts as one pass.
    const passed = Number.parseInt(process.versions.node, 10) >= 22 ? 2 : 1;
    expect(report).toMatchObject({ passed: true, complete: false, counts: { passed, failed: 0 } });
  });

  test('a store that is damaged never keeps the tests from running', async () => {
    const project = (await shop()).write({
      ...brokenCart,
      '.git/thresher/results.db': 'no database'.repeat(99),
    });
    const { counts, run_id, warnings } = await project.json('run');
    expect({ counts, run_id }).toEqual({ counts: { passed: 1, failed: 1, skipped: 0 }, run_id: null });
    expect(warnings).toEqual([expect.stringContaining('The results were not stored')]);
  });

  test('damaged caches give the same selection', async () => {
    const project = (await shop()).write(brokenCart);
    const cold = await project.json('select');
    expect(await project.json('select')).toEqual(cold);
    await project.sh('for log in .git/thresher/cache/*/*.log; do truncate -s -7 "$log"; done');
    expect(await project.json('select')).toEqual(cold);
  });

  test('Ctrl-C stops the tests and what they started, and stores nothing', async () => {
    const project = await shop({
      [CART]: `import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
const child = spawn(process.execPath, ['-e', 'process.on("SIGINT", () => {}); setInterval(() => {}, 1000)']);
writeFileSync('pid', String(child.pid));`,
    });
    const thresher = spawn(process.execPath, [cliPath(), 'run', '--all'], {
      cwd: project.root,
      env: project.env,
      stdio: 'ignore',
    });
    const pidFile = join(project.root, 'pid');
    await vi.waitUntil(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'), 60_000);
    thresher.kill('SIGINT');
    expect(await once(thresher, 'exit')).toEqual([130, null]);
    // A process that nothing has reaped yet shows as Z.
    const state = () => project.exec(['ps', '-o', 'stat=', '-p', readFileSync(pidFile, 'utf8')]);
    await vi.waitFor(async () => expect((await state()).stdout).toMatch(/^\s*(?:Z|$)/), 10_000);
    expect((await project.json('history')).runs).toEqual([]);
  });
});

describe('bad input', () => {
  test('outside a repository', async () => {
    const { status, stderr } = await new Project().thresher('run');
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/^thresher: .* is not inside a git checkout.*\n$/),
    ]);
  });

  test('with no tests', async () => {
    const project = await repository({ 'README.md': '# Empty' });
    const { status, stdout } = await project.thresher('run', '--json');
    expect([status, JSON.parse(stdout).error.code]).toEqual([3, 'no_runner']);
  });

  test('with a runner that is not installed', async () => {
    const project = await shop({
      'package.json': { scripts: { test: 'jest' }, devDependencies: { jest: '30' } },
    });
    const { status, stderr } = await project.thresher('run');
    expect([status, stderr]).toEqual([
      3,
      expect.stringMatching(/^thresher: Cannot run jest: .*npm install.*\n$/),
    ]);
  });
});

describe('explain', () => {
  const layered = {
    'src/cart.js': "import { tax } from './tax.js';\nexport function cart() { return tax(); }",
    'src/tax.js': source('tax'),
  };

  test('gives the chain from the change to the test', async () => {
    const project = (await shop(layered)).write({ 'src/tax.js': source('tax', 2) });
    expect((await project.thresher('explain', 'cart')).stdout).toBe(
      `${CART} is selected: it uses tax in src/tax.js, which changed.
  tax in src/tax.js
  → cart in src/cart.js
  → ${CART}
`,
    );
  });

  test('says what changed for a test that is skipped', async () => {
    const project = (await shop(layered)).write({ 'src/tax.js': source('tax', 2) });
    expect(await project.json('explain', `${USERS}::users is one`)).toMatchObject({
      selected: false,
      changes: [{ file: 'src/tax.js', summary: 'changed in tax' }],
    });
  });

  test.each([
    ['orders', /is no test file/],
    ['test', /fits 2 test files/],
  ])('refuses %s', async (name, message) => {
    const { status, stderr } = await (await shop()).thresher('explain', name);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

test('doctor names the suites, what forces full runs, and a rule that would help', async () => {
  const project = await shop({
    '.nvmrc': '22',
    'native/fast.c': '',
    'src/users.js': 'export function users(name) { return import(name); }',
  });
  expect(await project.json('doctor')).toMatchObject({
    suites: [{ runner: 'node', command: 'node --test', test_files: 2 }],
    problems: [],
    full_run_files: expect.arrayContaining([{ file: '.nvmrc', selects: 'every test', why: 'tooling' }]),
    blind_spots: [{ where: 'users in src/users.js', test_files: 1 }],
    suggestions: [{ rule: expect.stringContaining('generated = ["native/**/*.c"]') }],
  });
});

test('names that mean something to a shell stay names in the script', async () => {
  const file = "test/it's $(touch pwned) `x`; a.test.js";
  const project = (await shop({ [file]: testOf('cart') })).write(brokenCart);
  const { stdout } = await project.exec(['sh', '-c', (await project.json('select')).command]);
  expect(stdout).toMatch(/fail 2/);
  expect(await project.sh('git status --short')).toBe(' M src/cart.js\n');
});

test('an argument that has the runner load other code runs the whole suite', async () => {
  const project = await shop({
    'check.js': "import { cart } from './src/cart.js';\nif (cart() !== 1) throw new Error();\n",
  });
  project.write({ 'src/cart.js': source('cart', 2) });
  const { selection } = await project.json('run', '--', '--import=./check.js');
  expect(selection.suites).toMatchObject([
    { selected: 2, whole: expect.stringContaining('--import changes how') },
  ]);
});

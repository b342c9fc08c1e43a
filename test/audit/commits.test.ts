import { expect, test } from 'vitest';
import { JUNIT_4, source as javaSource, parentPom, pom, testClass } from '../support/jvm.ts';
import { repository } from '../support/project.ts';
import { shop, source, testOf, USERS } from '../support/shop.ts';
import { describeWithMaven, describeWithPython } from '../support/toolchains.ts';
import { BY_NAME } from './support.ts';

const slow = (name: string) =>
  testOf(name).replace(
    '() => assert',
    'async () => void (await new Promise((done) => setTimeout(done, 100))) ?? assert',
  );

async function history() {
  const project = await shop({ 'test/cart.test.js': slow('cart'), [USERS]: slow('users') });
  await project.commit({ 'src/cart.js': source('cart', '2 - 1') });
  await project.commit({ 'README.md': '# Shop' });
  await project.commit({ Makefile: 'test:\n\tnode --test\n' });
  return project.commit({ 'src/users.js': source('users', '3 - 2') });
}

const kindsOf = ({ replayed }) => replayed.map(({ costs }) => costs.map(({ kind }) => kind));

test('replays commits in order, and says what each skipped and why the rest ran', async () => {
  const project = (await history()).write({ 'src/cart.js': 'work in progress' });
  const report = await project.json('audit', '--commits', '9');
  expect(report.replayed.map(({ commit }) => commit)).toEqual(
    (await project.sh('git rev-list --reverse -4 HEAD')).trim().split('\n'),
  );
  expect(kindsOf(report)).toEqual([
    ['function bodies'],
    [],
    ['build, CI and runner settings'],
    ['function bodies'],
  ]);
  const [cart, readme, makefile, users] = report.replayed.map(({ time_skipped_pct }) => time_skipped_pct);
  expect([readme, makefile]).toEqual([100, 0]);
  expect(report.time_skipped_pct).toBeCloseTo((cart + users + 100) / 4, 0);
  expect(report.source).toMatchObject({
    commits: 2,
    time_skipped_pct: expect.closeTo((cart + users) / 2, 0),
  });
  expect(report.costs.find(({ kind }) => kind.startsWith('build'))).toMatchObject({
    time_pct: 25,
    example: expect.stringContaining('Makefile'),
  });
  expect(report.warnings).toEqual(['The history holds only 4 commits to replay.']);
  expect(await project.sh('git status --short && cat src/cart.js')).toBe(' M src/cart.js\nwork in progress');
});

test('--source-only catches up with the commits between, so that their changes cost nothing', async () => {
  const report = await (await history()).json('audit', '--commits', '2', '--source-only');
  expect(kindsOf(report)).toEqual([['function bodies'], ['function bodies']]);
});

test("old commits run with today's config", async () => {
  const project = await shop();
  await project.commit({ 'README.md': '# Shop' });
  project.write({ '.thresher.toml': `always_run = ["${USERS}"]\n` });
  const { replayed } = await project.json('audit', '--commits', '1');
  expect(replayed).toMatchObject([{ costs: [{ example: expect.stringContaining('always_run') }] }]);
});

test('a commit whose tests do not run here is named, and left out', async () => {
  const gone = "import 'no-longer-installed';\n";
  const project = await shop({ 'src/cart.js': gone, 'src/users.js': gone });
  await project.commit({ 'src/cart.js': source('cart'), 'src/users.js': source('users') });
  await project.commit({ 'src/cart.js': source('cart', '2 - 1') });
  expect(await project.json('audit', '--commits', '2')).toMatchObject({
    commits: 1,
    not_run: [{ problem: 'before it, most of its tests fail with the packages installed now' }],
  });
});

test('--thorough reports a commit that broke a skipped test', async () => {
  const project = await shop({
    'test/till.test.js': testOf('cart').replace('cart(), 1', "typeof cart(), 'number'"),
  });
  await project.commit({ 'src/cart.js': source('cart', "'1'") });
  const { status, stdout } = await project.thresher(
    'audit',
    '--commits',
    '1',
    '--thorough',
    '--selector',
    BY_NAME,
  );
  expect(status).toBe(4);
  expect(stdout).toContain(
    'test/till.test.js::cart is one: it was skipped because the selector did not name it',
  );
});

test('a shallow clone, or one commit alone, is refused', async () => {
  const project = await shop();
  expect((await project.json('audit', '--commits', '3')).error.message).toContain('no commit to replay');
  const clone = await repository({});
  await clone.sh(`git pull -q --depth=1 --rebase file://${(await project.commit()).root} main`);
  expect((await clone.json('audit', '--commits', '3')).error.message).toContain('git fetch --unshallow');
});

describeWithPython('a function that only a hook calls, after the last test', () => {
  test('selects every test, and is named as the cost', async () => {
    const project = await repository({
      'pytest.ini': '[pytest]\n',
      'summary.py': 'def write():\n    return 1\n',
      'conftest.py': 'import summary\n\ndef pytest_sessionfinish():\n    summary.write()\n',
      'test_wait.py': 'import time\n\ndef test_wait():\n    time.sleep(0.01)\n',
    });
    await project.commit({ 'summary.py': 'def write():\n    return 2\n' });
    const { costs } = await project.json('audit', '--commits', '1');
    expect(costs).toMatchObject([{ kind: "functions that the runner's hooks call", time_pct: 100 }]);
  });
});

describeWithMaven('a build whose last module does not compile', () => {
  test('is still seen to use the sources in the copy', async () => {
    const project = await repository({
      '.gitignore': 'target/\n',
      'pom.xml': parentPom('core', 'web'),
      'core/pom.xml': pom('core', [JUNIT_4]),
      'web/pom.xml': pom('web', ['core']),
      ...javaSource('core', 'Cart', 'class Cart {}'),
      ...javaSource('web', 'Page', 'class Page extends Gone {}'),
      ...testClass('core', 'CartTest', 'new Cart() != null', 4),
      ...testClass('core', 'OtherTest', 'true', 4),
    });
    await project.commit({ 'README.md': '# Shop' });
    expect(await project.json('audit', '--commits', '1')).toMatchObject({ commits: 1 });
  });
});

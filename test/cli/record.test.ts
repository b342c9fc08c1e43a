import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasStore, openStore } from '../../src/store/open.ts';
import { Project, repository } from '../support/project.ts';

const report = (name: string, body = '') =>
  `<testsuite name="pytest"><testcase classname="tests.test_cart" name="${name}" time="2">${body}</testcase></testsuite>`;

async function shop() {
  const project = await repository({ 'tests/test_cart.py': '', '.gitignore': 'out\n' });
  project.env.THRESHER_REPO = 'shop';
  return project.write({ 'results.xml': report('test_total', '<failure/>') });
}

const stateDirOf = ({ root }: Project) => join(root, '.git', 'thresher');
const headOf = async (project: Project) => (await project.sh('git rev-parse HEAD')).trim();

async function storeOf(project: Project) {
  const store = await openStore(stateDirOf(project));
  onTestFinished(() => store.close());
  return store;
}

test('stores a report once, under the IDs of the checkout', async () => {
  const project = await shop();
  const { status, stdout, stderr } = await project.thresher('record', 'results.xml', '--json');
  expect([status, stderr]).toEqual([
    0,
    `thresher: failed: tests/test_cart.py::test_total
thresher:   unknown (low): the default branch has no result for it at or before the base
thresher: 1 failing test: 1 unknown.
thresher: Recorded run 1 of shop on main from 1 report: 0 passed, 1 failed, 0 skipped.
`,
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    run_id: 1,
    created: true,
    repo: 'shop',
    branch: 'main',
    commit: await headOf(project),
    variant: '',
    trusted: true,
    complete: false,
    reports: ['results.xml'],
    counts: { passed: 0, failed: 1, skipped: 0 },
    unmapped: 0,
    warnings: [],
  });
  expect((await project.thresher('record', 'results.xml')).stderr).toContain(
    'thresher: Already recorded as run 1 of shop; nothing new was stored.\n',
  );
  expect(await (await storeOf(project)).openFailures('shop', 'main')).toEqual([
    { testId: 'tests/test_cart.py::test_total', file: 'tests/test_cart.py' },
  ]);
  project.write({ 'results.xml': report('test_total', '<failure/>') });
  expect(await project.json('record', 'results.xml')).toMatchObject({ run_id: 2, created: true });
});

test('stores what the flags say', async () => {
  const project = await shop();
  const baseCommit = await headOf(project);
  await project.sh('git switch -qc topic && git commit -q --allow-empty -m next');
  const flags =
    '--repo a/b --branch fix --ci-run-id 12 --run-attempt 2 --base main --variant mac --shard 1/3';
  const args = [
    'results.xml',
    ...flags.split(' '),
    '--defer-rollup',
    '--started-at',
    '2025-03-01 14:30:00+0200',
  ];
  await project.json('record', ...args);
  project.write({ 'results.xml': report('test_total', '<failure/>') });
  expect(await project.json('record', ...args)).toMatchObject({ run_id: 1, created: false });
  expect(await (await storeOf(project)).recentRuns({ repo: 'a/b' }, 5)).toMatchObject([
    {
      source: 'record',
      branch: 'fix',
      commit: await headOf(project),
      baseCommit,
      tree: expect.any(String),
      ciRunId: '12',
      attempt: 2,
      variant: 'mac',
      shard: '1/3',
      trusted: false,
      startedAt: new Date('2025-03-01T12:30Z'),
    },
  ]);
});

test('only --complete closes a failure that is not reported again, and completes the commit', async () => {
  const project = (await shop()).write({ 'out/next.xml': report('test_renamed') });
  await project.json('record', 'results.xml');
  await project.json('record', 'out/next.xml', '--main');
  const store = await storeOf(project);
  expect(await store.openFailures('shop', 'main')).toHaveLength(1);
  expect(await store.completedCommits('shop', '', 5)).toEqual([]);
  await project.json('record', 'out/next.xml', '--main', '--complete');
  expect(await store.openFailures('shop', 'main')).toEqual([]);
  expect(await store.completedCommits('shop', '', 5)).toEqual([await headOf(project)]);
  expect((await store.past('shop', '')).fileDurations).toEqual(new Map([['tests/test_cart.py', 2000]]));
});

describe('trust', () => {
  test('is withheld from an edited tree, unless --main vouches for it', async () => {
    const project = (await shop()).write({ 'tests/test_cart.py': '# edited' });
    expect(await project.json('record', 'results.xml')).toMatchObject({ trusted: false });
    expect(await project.json('record', 'results.xml', '--main')).toMatchObject({
      trusted: true,
      created: true,
    });
  });

  test('is withheld from a pull request, whatever it says', async () => {
    const project = await shop();
    project.env.GITHUB_HEAD_REF = 'main';
    expect(await project.json('record', 'results.xml', '--main')).toMatchObject({
      trusted: false,
      warnings: ['--main is ignored, because this job tests a pull request.'],
    });
  });
});

test('expands globs and folders, ignored ones too, and reads each file once', async () => {
  const project = (await shop()).write({
    'out/a/junit-1.xml': report('test_a'),
    'out/b/junit[2].XML': report('test_b'),
    'node_modules/pkg/junit.xml': 'a fixture',
  });
  expect(await project.json('record', '**/junit*.xml', 'out', 'out/b/junit[2].XML')).toMatchObject({
    reports: [join('out/a/junit-1.xml'), join('out/b/junit[2].XML')],
    counts: { passed: 2, failed: 0, skipped: 0 },
  });
});

test.each([
  [['cut.xml'], 'cut.xml is cut off inside <testsuite>, so nothing was recorded.'],
  [['pom.xml'], 'pom.xml is not a JUnit report: its root is <project>'],
  [['none/*.xml'], 'none/*.xml matches no file.'],
  [['--commit', 'nope'], '--commit "nope" is no commit in this repository.'],
  [['--started-at', '2025-03-01T14:30:00'], 'Write a time with its zone'],
  [['--started-at', '2025-02-30T14:30:00Z'], 'Write a time with its zone'],
  [['--started-at', '2999-01-01T00:00Z'], 'It is in the future.'],
  [['--shard', '3/2'], 'such as 2/8'],
  [['--ci-run-id', ''], 'It is empty.'],
])('a good report with %j stores nothing', async (args, message) => {
  const project = (await shop()).write({ 'cut.xml': report('test_a').slice(0, -3), 'pom.xml': '<project/>' });
  const { status, stderr } = await project.thresher('record', 'results.xml', ...args);
  expect([status, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(message)]]);
  expect(hasStore(stateDirOf(project))).toBe(false);
});

test('needs a repository', async () => {
  const project = new Project().write({ 'results.xml': report('test_a') });
  expect((await project.json('record', 'results.xml')).error.code).toBe('no_repository');
});

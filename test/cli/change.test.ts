// Which change thresher sees, for each state that git can be in.
import { describe, expect, test } from 'vitest';
import { cliPath, Project, repository } from '../support/project.ts';
import { CART, selected, shop, source, testOf, USERS } from '../support/shop.ts';

const brokenCart = { 'src/cart.js': source('cart', 2) };

describe('the working tree', () => {
  test.each([
    ['unstaged', 'true'],
    ['staged', 'git add -A'],
    ['committed on a branch', 'git checkout -qb work && git commit -qam edit'],
    ['on a detached head', 'git checkout -q --detach && git commit -qam edit'],
    ['hidden by assume-unchanged', 'git update-index --assume-unchanged src/cart.js'],
    ['hidden by skip-worktree', 'git update-index --skip-worktree src/cart.js'],
  ])('an edit counts when it is %s', async (_, line) => {
    const project = (await shop()).write(brokenCart);
    await project.sh(line);
    expect(await selected(project)).toEqual([CART]);
  });

  test.each(['rm src/cart.js', 'git mv src/cart.js src/basket.js'])(
    '`%s` selects the importers',
    async (line) => {
      const project = await shop();
      await project.sh(line);
      expect(await selected(project)).toEqual([CART]);
    },
  );

  test('an untracked test is selected', async () => {
    const project = (await shop()).write({ 'test/new.test.js': testOf('cart') });
    expect((await project.json('select')).tests).toMatchObject([
      { file: 'test/new.test.js', reason: 'was added' },
    ]);
  });

  test('comments, layout, line endings and a BOM are no change, and the script then succeeds', async () => {
    const project = (await shop()).write({
      'src/cart.js': '\uFEFF// The cart.\r\nexport function cart() {\r\n  return 1;\r\n}\r\n',
    });
    const { mode, tests, command } = await project.json('select');
    expect({ mode, tests }).toEqual({ mode: 'selective', tests: [] });
    await project.sh(command);
  });

  test('what editors and test runs leave behind selects nothing', async () => {
    const leftovers = { '.vscode/settings.json': {}, 'junit.xml': '<a/>', 'debug.log': '', '.DS_Store': '' };
    expect(await selected((await shop()).write({ ...brokenCart, ...leftovers }))).toEqual([CART]);
  });

  test('an empty change is no evidence', async () => {
    const project = (await shop()).write({ 'debug.log': '' });
    expect(await project.json('select')).toMatchObject({
      mode: 'full',
      reason: 'nothing has changed since main, which is no evidence that the tests pass',
    });
  });

  test('a file that does not parse selects all its importers', async () => {
    const project = (await shop()).write({ 'src/cart.js': `${source('cart')}function other( {` });
    expect((await project.json('select')).tests).toMatchObject([
      { file: CART, reason: expect.stringMatching(/parse/) },
    ]);
  });

  test('an edit inside a submodule counts, committed there or not', async () => {
    const library = await repository({ 'cart.js': source('cart') });
    const project = await shop({ 'src/cart.js': "export { cart } from '../lib/cart.js';" });
    await project.sh(`git -c protocol.file.allow=always submodule add -q ${library.root} lib`);
    await project.commit();
    project.write({ 'lib/cart.js': source('cart', 2) });
    expect(await selected(project)).toEqual([CART]);
    await project.sh('git -C lib commit -qam edit');
    expect(await selected(project)).toEqual([CART]);
  });

  test('a worktree has its own change and shares the history', async () => {
    const project = await shop();
    const worktree = new Project();
    await project.sh(`git worktree add -q -b work ${worktree.root}`);
    expect((await worktree.write(brokenCart).json('run')).selection.tests).toMatchObject([{ file: CART }]);
    expect((await project.json('history')).runs).toMatchObject([{ branch: 'work' }]);
  });

  test('from a folder below the root, the script runs from there', async () => {
    const project = (await shop()).write(brokenCart);
    const { stdout } = await project.exec([process.execPath, cliPath(), 'select'], 'src');
    const run = await project.exec(['sh', '-c', stdout], 'src');
    expect([run.status, run.stdout]).toEqual([1, expect.stringContaining('cart is one')]);
  });
});

describe('the base', () => {
  test('what the default branch gained since the fork is no part of the change', async () => {
    const project = await shop();
    await project.sh('git branch work');
    await project.commit({ 'src/users.js': source('users', '2 - 1') });
    await project.sh('git checkout -q work');
    expect(await selected(project.write(brokenCart))).toEqual([CART]);
  });

  test('--base names another', async () => {
    const project = await (await shop()).commit({ 'src/users.js': source('users', 2) });
    expect(await selected(project, '--base', 'HEAD~1')).toEqual([USERS]);
  });

  test.each([
    ['release', /the base release is not in this clone.*git fetch origin/],
    ['--output=x', /is not in this clone/],
  ])('the unknown base %s means the full suite', async (base, message) => {
    const project = (await shop()).write(brokenCart);
    const { status, stdout, stderr } = await project.thresher('select', `--base=${base}`);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^node --test\n$/)]);
    expect(stderr).toMatch(message);
  });

  test('a shallow clone selects only where its history proves the base', async () => {
    const origin = await (await shop()).commit();
    await origin.sh('git checkout -q -b work');
    await (await origin.commit(brokenCart)).commit();
    await origin.sh('git checkout -q main && git commit -q --allow-empty -m later');
    const clone = new Project();
    await clone.sh(`git clone -q --depth 1 --no-single-branch --branch work file://${origin.root} .`);
    expect(await clone.json('select')).toMatchObject({
      mode: 'full',
      reason: expect.stringContaining('git fetch --unshallow'),
    });
    await clone.sh('git fetch -q --deepen 2');
    expect(await clone.sh('git rev-parse --is-shallow-repository')).toBe('true\n');
    expect(await selected(clone)).toEqual([CART]);
  });

  test('a merge base is not believed while a later one may lie behind a cut', async () => {
    // The branch undoes a fix that it merged in by a long way round.
    const origin = await shop(brokenCart);
    await origin.sh('git branch work');
    await origin.commit({ 'src/cart.js': source('cart') });
    await origin.sh(
      'git checkout -q -b detour && for n in 1 2 3 4 5; do git commit -q --allow-empty -m $n; done',
    );
    await origin.sh('git checkout -q work && git merge -q --no-ff detour -m merge');
    await origin.commit({ ...brokenCart, 'src/users.js': source('users', '2 - 1') });
    const clone = new Project();
    await clone.sh(`git clone -q --depth 3 --branch work file://${origin.root} .`);
    await clone.sh('git fetch -q --depth 2 origin main:refs/remotes/origin/main');
    expect(await clone.sh('git merge-base origin/main HEAD')).toBe(await origin.sh('git rev-parse main^'));
    expect(await selected(clone)).toBe('full');
  });

  test('a repository with no commit runs everything', async () => {
    const project = await shop();
    await project.sh('rm -rf .git && git init -q');
    expect((await project.json('run')).counts).toEqual({ passed: 2, failed: 0, skipped: 0 });
  });

  test('in CI the default branch starts from the last commit whose tests completed', async () => {
    const project = await shop();
    project.env.CI = 'true';
    expect((await project.json('run')).selection.mode).toBe('full');
    await project.commit(brokenCart);
    await project.commit({ 'README.md': 'The run of the commit before this one was cancelled.' });
    expect(await selected(project)).toEqual([CART]);
  });
});

test('a pull request that has since been merged is still compared with the branch that it went into', async () => {
  const project = await shop();
  await project.sh('git branch work');
  await project.commit({ 'src/users.js': source('users', '2 - 1') });
  await project.sh('git checkout -q work && sleep 1');
  await project.commit({ 'src/cart.js': source('cart', 2) });
  await project.sh(
    'git checkout -q --detach main && git merge -q --no-ff work -m tested && git branch tested',
  );
  await project.sh('git checkout -q main && git merge -q --no-ff work -m merged && git checkout -q tested');
  expect(await selected(project)).toEqual([CART]);
});

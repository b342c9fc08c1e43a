import './built-probes.ts';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testsOf } from '../../src/model/suite.ts';
import { lastOutput } from './built-probes.ts';
import {
  AWKWARD,
  commandsOf,
  describeWithRunners,
  each,
  LOOKALIKES,
  logging,
  overview,
  project,
  ranBy,
  run,
  suiteOf,
  suitesOf,
  withScript,
} from './js-support.ts';

const LOAD = `import { beforeAll, describe, expect, test } from 'vitest';`;
const PASSES = `${LOAD} test('works', () => {});`;

describeWithRunners('Vitest', () => {
  test('is described by its resolved config, and leaves nothing behind', async () => {
    const repo = await project({
      ...withScript('vitest --watch', { type: 'module' }),
      'vitest.config.js': `export default { test: { projects: ['kit', 'site'], globalSetup: 'up.js', forceRerunTriggers: ['**/*.sql'] } };`,
      'kit/package.json': { name: 'kit', type: 'module', scripts: { test: 'vitest' } },
      'kit/vite.config.js': `export default { plugins: [{ name: 'virtual', resolveId() {} }],
        test: { typecheck: { enabled: true, ignoreSourceErrors: true } } };`,
      'site/vitest.config.js': `const here = import.meta.dirname;
        export default {
          oxc: { jsx: { importSource: './jsx' } },
          plugins: [{ name: 'vite-tsconfig-paths', resolveId() {} }],
          resolve: { extensions: ['.js'], alias: [
            { find: '@', replacement: here + '/src' }, { find: '~', replacement: here + '/..' },
            { find: /^old-(.*)/i, replacement: 'new-$1' }, { find: 'top', replacement: '/src' } ] },
          test: { setupFiles: 'setup.js' } };`,
      ...each('', 'up.js', 'schema.sql', 'site/setup.js', 'site/src/x.js', 'kit/types.test-d.ts'),
      ...each(PASSES, 'kit/a.test.js', 'site/b.test.js', 'outside.test.js'),
    });
    await repo.commit();
    const suites = await suitesOf(repo);
    expect(overview(suites)).toEqual(['vitest in .: kit/a.test.js kit/types.test-d.ts site/b.test.js']);
    const [{ groups, command, configFiles }] = suites;
    expect(command).toEqual(['node_modules/.bin/vitest', 'run']);
    expect(groups[0].imports.doubt).toBe('the Vite plugin virtual may resolve or add imports');
    expect(groups.map(({ imports }) => imports.checksTypes)).toEqual([undefined, true, undefined]);
    expect(groups[2]).toEqual({
      tests: ['site/b.test.js'],
      setupFiles: ['site/setup.js'],
      untracedFiles: [],
      imports: {
        roots: ['site'],
        extensions: ['.js'],
        jsxImportSources: ['/site/jsx'],
        aliases: [
          { pattern: '^@(?=/|$)', targets: ['/site/src'], replaces: 'match' },
          { pattern: '^~(?:/|$)', targets: ['/'], replaces: 'match' },
          { pattern: '^old-(.*)', flags: 'i', targets: ['new-$1'], replaces: 'match' },
          { pattern: '^top(?=/|$)', targets: ['/site/src'], replaces: 'match' },
        ],
      },
    });
    expect(configFiles.filter((file) => existsSync(join(repo.root, file))).sort()).toEqual([
      'kit/vite.config.js',
      'schema.sql',
      'site/vitest.config.js',
      'up.js',
      'vitest.config.js',
    ]);
    expect(await repo.sh('git status --porcelain --ignored')).toBe('!! node_modules/\n');
  });

  test('finds a test that is added to a source file, without being asked again', async () => {
    const repo = await project({
      ...withScript('vitest'),
      'vitest.config.mjs': `export default { test: { includeSource: ['src/*.js'] } };`,
      'src/a.js': 'if (import.meta.vitest) {}',
      'src/b.js': '',
    });
    const answers = new Map();
    expect(overview(await suitesOf(repo, [], answers))).toEqual(['vitest in .: src/a.js']);
    repo.write({ 'src/a.js': '', 'src/b.js': 'if (import.meta.vitest) {}' });
    expect(overview(await suitesOf(repo, [], answers))).toEqual(['vitest in .: src/b.js']);
    expect(answers.size).toBe(1);
  });

  test('is doubted when its config does not load, and judged by its exit status', async () => {
    const repo = await project({
      ...withScript('vitest'),
      'vitest.config.mjs': 'throw new Error("no config");',
    });
    const suite = await suiteOf(repo);
    expect(suite.doubt).toBe('it could not list its tests: Error: no config');
    expect(await run(repo, suite)).toMatchObject({
      status: 1,
      outcomes: { 'package.json::vitest': 'failed' },
    });
  });

  test("runs exactly the files asked, without the script's filter", async () => {
    const others = [...LOOKALIKES, 'a.test.jsx', 'deep/[x]/A.test.js'];
    const repo = await project({
      ...withScript('vitest .test --silent'),
      ...logging(LOAD, [...AWKWARD, ...others]),
    });
    const suite = await suiteOf(repo);
    expect(await ranBy(repo, suite, AWKWARD)).toEqual(AWKWARD);
    expect(await run(repo, suite, AWKWARD)).toMatchObject({ status: 0, reportedFiles: AWKWARD });
    expect(commandsOf(suite, testsOf(suite))).toEqual([
      ['node_modules/.bin/vitest', 'run', '.test', '--silent'],
    ]);
  });

  test('turns coverage off in a partial command that thresholds would fail', async () => {
    const repo = await project({
      ...withScript('vitest --coverage --coverage.thresholds.lines 90'),
      ...each(PASSES, 'a.test.js', 'b.test.js'),
    });
    expect(commandsOf(await suiteOf(repo), ['a.test.js'])).toEqual([
      ['node_modules/.bin/vitest', 'run', 'a.test.js', '--coverage.enabled=false'],
    ]);
  });

  test("reports every outcome, beside the user's reporters", async () => {
    const repo = await project({
      ...withScript('vitest'),
      'vitest.config.mjs': `export default { test: {
        reporters: ['default', { onInit() { console.log('inline reporter'); } }],
        projects: [{ test: { name: 'web' } }, { test: { name: 'server', include: ['both.test.js'] } }] } };`,
      'both.test.js': PASSES,
      'broken.test.js': 'throw new Error("no");',
      'cart.test.js': `${LOAD} describe('cart', () => { test('adds', () => {}); test('adds', () => expect(1).toBe(2)); });
        describe('db', () => { beforeAll(() => { throw new Error('down'); }); test('reads', () => {}); }); test.todo('later');`,
      'flaky.test.js': `${LOAD} let tries = 0; test('wobbles', { retry: 1 }, () => expect(++tries).toBe(2));`,
      'leaks.test.js': `${LOAD} test('leaks', async () => { Promise.reject(new Error('late')); await new Promise((go) => setTimeout(go, 50)); });`,
    });
    await repo.commit();
    const { outcomes, results, status, incomplete } = await run(repo, await suiteOf(repo));
    expect(outcomes).toEqual({
      'both.test.js::works [web]': 'passed',
      'both.test.js::works [server]': 'passed',
      'broken.test.js': 'errored',
      'cart.test.js::cart > adds': 'passed',
      'cart.test.js::cart > adds #2': 'failed',
      'cart.test.js::db > reads': 'skipped',
      'cart.test.js::db': 'errored',
      'cart.test.js::later': 'skipped',
      'flaky.test.js::wobbles': 'passed',
      'leaks.test.js::leaks': 'passed',
      'leaks.test.js': 'errored',
    });
    expect(results.filter((result) => result.passedAfterRetry).map(({ id }) => id)).toEqual([
      'flaky.test.js::wobbles',
    ]);
    expect([status, incomplete]).toEqual([1, undefined]);
    expect(lastOutput()).toContain('inline reporter');
    expect(lastOutput()).toContain('Test Files');
    expect(await repo.sh('git status --porcelain')).toBe('');
  });

  test("tells a crash and a bail from a finished run, and takes the user's arguments", async () => {
    const repo = await project({
      ...withScript('vitest --no-file-parallelism'),
      'a.test.js': PASSES,
      'crash.test.js': `${LOAD} test('dies', () => { process.kill(process.pid, 'SIGKILL'); });`,
      ...each(`${LOAD} test('fails', () => expect(1).toBe(2));`, 'f1.test.js', 'f2.test.js'),
    });
    const suite = await suiteOf(repo);
    const crashed = await run(repo, suite, ['a.test.js', 'crash.test.js']);
    expect(crashed).toMatchObject({
      status: 1,
      outcomes: { 'a.test.js::works': 'passed', 'crash.test.js': 'errored' },
    });
    const bailed = await run(repo, suite, ['f1.test.js', 'f2.test.js'], ['--bail=1']);
    expect(bailed.incomplete).toBe('vitest stopped at the limit that bail sets');
    expect(bailed.reportedFiles).toEqual(bailed.results.map(({ file }) => file));
    expect(await run(repo, suite, ['a.test.js'], ['nothing'])).toEqual({
      status: 0,
      results: [],
      outcomes: {},
      reportedFiles: ['a.test.js'],
    });
  });
});

import './built-probes.ts';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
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

const PASSES = `test('works', () => {});`;

describeWithRunners('Jest', () => {
  test('is described by its resolved config, and leaves nothing behind', async () => {
    const repo = await project({
      ...withScript('jest --watch --config tools/jest.js'),
      'tools/jest.js': `console.log('{ noise');
        module.exports = { rootDir: '..', projects: ['<rootDir>/kit', '<rootDir>/site'], globalSetup: '<rootDir>/tools/up.js' };`,
      'tools/up.js': 'module.exports = () => {};',
      'tools/jest-preset.js': `module.exports = { setupFiles: ['<rootDir>/setup.js'], automock: true };`,
      'kit/jest.config.js': `module.exports = { preset: '../tools/jest-preset.js', resolver: './resolver.js', cacheDirectory: '<rootDir>/cache' };`,
      'kit/resolver.js': 'module.exports = (path, options) => options.defaultResolver(path, options);',
      'site/jest.config.js': `module.exports = { modulePaths: ['<rootDir>/lib'], moduleDirectories: ['node_modules', 'shared'],
        moduleFileExtensions: ['js', 'vue'], moduleNameMapper: { '^~kit/(.*)$': ['<rootDir>/../kit/$1', 'other/$1'] } };`,
      ...each('', 'kit/setup.js', 'site/deep/shared/x.js'),
      ...each(PASSES, 'kit/a.test.js', 'site/b.test.js', 'outside.test.js'),
    });
    await repo.commit();
    const suites = await suitesOf(repo);
    expect(overview(suites)).toEqual(['jest in .: kit/a.test.js site/b.test.js']);
    const [{ groups, command, configFiles, toolPackages }] = suites;
    expect(command).toEqual(['node_modules/.bin/jest', '--config', 'tools/jest.js']);
    expect(groups[0]).toMatchObject({
      setupFiles: ['kit/setup.js', 'kit/resolver.js'],
      imports: { automock: true, doubt: 'Jest resolves imports with kit/resolver.js' },
    });
    expect(groups[1].imports).toEqual({
      roots: ['site/lib', 'site/shared', 'site/deep/shared'],
      aliases: [{ pattern: '^~kit/(.*)$', targets: ['/kit/$1', 'other/$1'], replaces: 'whole' }],
      extensions: ['.js', '.vue'],
    });
    expect(configFiles.filter((file) => existsSync(join(repo.root, file))).sort()).toEqual([
      'kit/jest.config.js',
      'kit/resolver.js',
      'site/jest.config.js',
      'tools/jest-preset.js',
      'tools/jest.js',
      'tools/up.js',
    ]);
    expect(toolPackages).toEqual(expect.arrayContaining(['jest', 'babel-jest', 'jest-environment-node']));
    expect(await repo.sh('git status --porcelain')).toBe('');
  });

  test('knows when ts-jest checks types', async () => {
    const using = (name: string, options: object) => ({
      testMatch: [`**/${name}.test.ts`],
      transform: { ts$: ['ts-jest', options] },
    });
    const projects = [
      using('a', {}),
      using('b', { diagnostics: false }),
      using('c', { tsconfig: 'fast.json' }),
    ];
    const repo = await project({
      ...withScript('jest', { jest: { projects } }),
      'tsconfig.json': {},
      'fast.json': { extends: './base.json' },
      'base.json': { compilerOptions: { isolatedModules: true } },
      ...each(PASSES, 'a.test.ts', 'b.test.ts', 'c.test.ts'),
    });
    const { groups, configFiles } = await suiteOf(repo);
    expect(groups.map(({ imports }) => imports.checksTypes)).toEqual([true, undefined, undefined]);
    expect(configFiles).toContain('base.json');
    expect(configFiles).not.toContain('package.json');
  });

  test('is doubted when its config does not load', async () => {
    const repo = await project({ ...withScript('jest'), 'jest.config.js': 'throw new Error("no config");' });
    const suite = await suiteOf(repo);
    expect(suite.doubt).toMatch(/^it could not list its tests: .*Error/);
    expect(commandsOf(suite, [])).toEqual([['node_modules/.bin/jest']]);
    expect(await run(repo, suite)).toMatchObject({
      status: 1,
      incomplete: 'jest exited with 1 before it finished',
    });
  });

  test("runs exactly the files asked, without the script's filter or thresholds", async () => {
    const repo = await project({
      ...withScript('jest --coverage test --testPathIgnorePatterns none', {
        jest: {
          coverageThreshold: { global: { lines: 100 } },
          collectCoverageFrom: ['lib.js'],
          coverageReporters: ['text'],
        },
      }),
      'lib.js': 'exports.x = 1;',
      ...logging('', [...AWKWARD, ...LOOKALIKES]),
    });
    const suite = await suiteOf(repo);
    expect(await ranBy(repo, suite, AWKWARD)).toEqual(AWKWARD);
    expect(await run(repo, suite, AWKWARD)).toMatchObject({ status: 0, reportedFiles: AWKWARD });
    expect(commandsOf(suite, testsOf(suite))).toEqual([
      ['node_modules/.bin/jest', '--coverage', 'test', '--testPathIgnorePatterns', 'none'],
    ]);

    const many = Array.from({ length: 20_000 }, (_, index) => `src/module-${index}/index.test.js`);
    const commands = commandsOf(suite, many);
    expect(commands.flat().filter((word) => word.startsWith('src/'))).toEqual(many);
    expect(Math.max(...commands.map((words) => words.join(' ').length))).toBeLessThan(100_000);
  });

  test("reports every outcome, beside the user's reporters", async () => {
    const projects = [{ displayName: 'web' }, { displayName: 'server', testMatch: ['**/both.test.js'] }];
    const repo = await project({
      ...withScript('jest -i', {
        jest: { projects, reporters: ['default', ['./mine.js', { word: 'kept' }]] },
      }),
      'mine.js': `module.exports = class { constructor(_, options) { console.log('option', options.word); } };`,
      'both.test.js': PASSES,
      'broken.test.js': 'require("./absent");',
      'cart.test.js': `describe('cart', () => { test('adds', () => {}); test('adds', () => expect(1).toBe(2)); });
        test.skip('skips', () => {}); test.todo('later');`,
      'flaky.test.js': `jest.retryTimes(1); let tries = 0; test('wobbles', () => expect(++tries).toBe(2));`,
    });
    await repo.commit();
    const { outcomes, results, status, incomplete } = await run(repo, await suiteOf(repo));
    expect(outcomes).toEqual({
      'both.test.js::works [web]': 'passed',
      'both.test.js::works [server]': 'passed',
      'broken.test.js': 'errored',
      'cart.test.js::cart adds': 'passed',
      'cart.test.js::cart adds #2': 'failed',
      'cart.test.js::skips': 'skipped',
      'cart.test.js::later': 'skipped',
      'flaky.test.js::wobbles': 'passed',
    });
    expect(results.filter((result) => result.passedAfterRetry).map(({ id }) => id)).toEqual([
      'flaky.test.js::wobbles',
    ]);
    expect([status, incomplete]).toEqual([1, undefined]);
    expect(lastOutput()).toContain('option kept');
    expect(lastOutput()).toContain('Test Suites:');
    expect(await repo.sh('git status --porcelain')).toBe('');
  });

  test('is not believed when it exits 0 early or drops a file', async () => {
    const repo = await project({
      ...withScript('jest -i'),
      'a.test.js': PASSES,
      'exits.test.js': `test('leaves', () => { process.exit(0); });`,
      'helper.js': '',
    });
    const suite = await suiteOf(repo);
    expect(await run(repo, suite, ['exits.test.js'])).toMatchObject({
      status: 0,
      outcomes: { 'exits.test.js': 'errored' },
      incomplete: 'jest exited with 0 before it finished',
    });
    expect(await run(repo, suite, ['a.test.js', 'helper.js'], ['-t', 'other'])).toMatchObject({
      outcomes: { 'a.test.js::works': 'skipped' },
      reportedFiles: ['a.test.js'],
      incomplete: 'jest did not run helper.js',
    });
  });

  test('stops when the run is aborted', async () => {
    const repo = await project({
      ...withScript('jest'),
      'a.test.js': `test('hangs', () => { require('fs').writeFileSync('pid', String(process.pid)); return new Promise(() => {}); }, 1e6);`,
    });
    const controller = new AbortController();
    const running = run(repo, await suiteOf(repo), undefined, [], controller.signal);
    const pid = await vi.waitFor(() => repo.sh('grep . pid'), { timeout: 60_000, interval: 100 });
    controller.abort();
    await expect(running).rejects.toThrow('Interrupted.');
    expect(() => process.kill(Number(pid), 0)).toThrow('ESRCH');
  });
});

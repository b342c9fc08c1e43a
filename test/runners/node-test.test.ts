import './built-probes.ts';
import { describe, expect, test } from 'vitest';
import { testsOf } from '../../src/model/suite.ts';
import { lastOutput } from './built-probes.ts';
import {
  AWKWARD,
  commandsOf,
  each,
  LOOKALIKES,
  logging,
  project,
  ranBy,
  run,
  suiteOf,
  withScript,
} from './js-support.ts';

const LOAD = `const { describe, test } = require('node:test');`;
const PASSES = `${LOAD} test('works', () => {});`;
const TAKES_GLOBS = Number.parseInt(process.versions.node, 10) >= 21;

describe('node:test', () => {
  test.each([
    'node --test',
    'node --test test/*.js lib/**/*.js',
    TAKES_GLOBS ? `node --test 'lib/**/*.js'` : 'node --test lib test',
  ])('lists the files that `%s` runs', async (script) => {
    const paths = [
      'test.js',
      'test-a.cjs',
      'a_test.js',
      'a.spec.js',
      'contest.js',
      'test/a.js',
      'test/deep/b.js',
      'test/c.ts',
      '.hidden/a.test.js',
      'lib/a.test.js',
      'lib/x/b.js',
      'lib/x/test/c.js',
    ];
    const repo = await project({ ...withScript(script), ...logging(LOAD, paths) });
    const ran = await repo.sh(`${script} >/dev/null && cat ran.log`);
    expect(testsOf(await suiteOf(repo))).toEqual(ran.trim().split('\n').sort());
  });

  test('depends on what is loaded first', async () => {
    const repo = await project({
      ...withScript(
        `NODE_OPTIONS='--require ./early' node --import tsx --import ./hooks.mjs --env-file=.env.test --test`,
      ),
      'early.js': '',
      'hooks.mjs': `import { register } from 'node:module'; register('./mine.mjs');`,
      'a.test.js': PASSES,
    });
    expect(await suiteOf(repo)).toMatchObject({
      env: { NODE_OPTIONS: '--require ./early' },
      configFiles: ['tsconfig.json', 'early.js', 'hooks.mjs', '.env.test'],
      toolPackages: ['tsx'],
      groups: [{ imports: { doubt: 'hooks.mjs may change how Node resolves imports' } }],
    });
  });

  test.each([
    ['node -r ts-node/register --test', true],
    ['node -r ts-node/register/transpile-only --test', undefined],
    ['TS_NODE_TRANSPILE_ONLY=true node --loader ts-node/esm --test', undefined],
  ])('`%s` checks types: %s', async (script, checksTypes) => {
    const { groups } = await suiteOf(await project({ ...withScript(script), 'a.test.js': PASSES }));
    expect(groups[0].imports).toEqual({ roots: [], checksTypes });
  });

  test('runs exactly the files asked', async () => {
    const repo = await project({
      ...withScript('node --test'),
      ...logging(LOAD, [...AWKWARD, ...LOOKALIKES]),
    });
    const suite = await suiteOf(repo);
    // From 21 on, Node itself takes such a name for an option, even in a whole run.
    const files = AWKWARD.filter((file) => !(TAKES_GLOBS && file.startsWith('-')));
    expect(await ranBy(repo, suite, files)).toEqual(files);
    expect(await run(repo, suite, files)).toMatchObject({ status: 0, reportedFiles: files });
  });

  test('leaves thresholds out of a partial command', async () => {
    const repo = await project({
      ...withScript('node --test --test-coverage-lines 90'),
      ...each(PASSES, 'a.test.js', 'b.test.js'),
    });
    expect(commandsOf(await suiteOf(repo), ['a.test.js'])).toEqual([['node', '--test', 'a.test.js']]);
  });

  test('builds first, and runs the tests that the build makes', async () => {
    const repo = await project({
      'package.json': { scripts: { pretest: 'cp -r src dist', test: 'node --test dist/*.test.js' } },
      '.gitignore': 'dist',
      'src/a.test.js': PASSES,
    });
    const suite = await suiteOf(repo);
    expect(suite.doubt).toBe('git knows no file that matches dist/*.test.js');
    expect(commandsOf(suite)).toEqual([
      ['npm', 'run', 'pretest'],
      ['sh', '-c', 'exec "$@" dist/*.test.js', 'sh', 'node', '--test'],
    ]);
    expect(await run(repo, suite)).toMatchObject({
      status: 0,
      outcomes: { 'dist/a.test.js::works': 'passed' },
    });
  });

  test("reports every outcome, beside the user's reporter", async () => {
    const repo = await project({
      ...withScript('node --test --test-reporter tap'),
      'broken.test.js': 'throw new Error("does not load");',
      'cart.test.js': `${LOAD} describe('cart', () => { test('adds', () => {}); test('adds', () => { throw new Error('no'); }); });
        test('outer', async (t) => { await t.test('inner', () => {}); });
        test.skip('skips', () => {}); test.todo('later', () => { throw new Error('no'); });`,
      'exits.test.js': `${LOAD} test('leaves', async () => { await new Promise((go) => setTimeout(go, 200)); process.exit(0); });`,
      'hangs.test.js': `${LOAD} describe('slow', { timeout: 50 }, () => test('waits', () => new Promise((go) => setTimeout(go, 500))));`,
      'plain.test.js': '',
    });
    const { outcomes, results, status, incomplete } = await run(repo, await suiteOf(repo));
    expect(outcomes).toEqual({
      'broken.test.js': 'errored',
      'cart.test.js::cart > adds': 'passed',
      'cart.test.js::cart > adds #2': 'failed',
      'cart.test.js::outer > inner': 'passed',
      'cart.test.js::skips': 'skipped',
      'cart.test.js::later': 'skipped',
      'exits.test.js': 'errored',
      'hangs.test.js::slow > waits': 'errored',
      'hangs.test.js::slow': 'failed',
      'plain.test.js': 'passed',
    });
    expect(results[0].message).toContain('does not load');
    expect([status, incomplete]).toEqual([1, undefined]);
    expect(lastOutput()).toContain('TAP version');
  });

  test('blames the test file for a test that a helper declares', async () => {
    const repo = await project({
      ...withScript('node --test'),
      'helper.js': `${LOAD} module.exports = () => test('shared', () => { throw new Error('no'); });`,
      'a.test.js': `require('./helper')();`,
    });
    const { results } = await run(repo, await suiteOf(repo));
    expect(results.filter(({ outcome }) => outcome !== 'passed').map(({ file }) => file)).toContain(
      'a.test.js',
    );
  });
});

test.runIf(Number.parseInt(process.versions.node, 10) >= 22)(
  'node:test can run all files in one process',
  async () => {
    const repo = await project({
      ...withScript('node --test --experimental-test-isolation=none'),
      'a.test.js': `require('node:test')('works', () => {});`,
      'b.test.js': 'throw new Error("no load");',
    });
    const { outcomes, reportedFiles, incomplete } = await run(repo, await suiteOf(repo));
    expect({ outcomes, reportedFiles, incomplete }).toEqual({
      outcomes: { 'a.test.js::works': 'passed', 'b.test.js': 'errored' },
      reportedFiles: ['a.test.js', 'b.test.js'],
    });
  },
);

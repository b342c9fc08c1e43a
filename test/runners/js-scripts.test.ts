import './built-probes.ts';
import { describe, expect, test } from 'vitest';
import { type Files, Project } from '../support/project.ts';
import {
  commandsOf,
  describeWithRunners,
  each,
  overview,
  project,
  run,
  suiteOf,
  suitesOf,
  withScript,
} from './js-support.ts';

const NODE_TEST = `require('node:test')('works', () => {});`;

/** With nothing installed no runner is asked, so only the reading of scripts is at work. */
async function bare(files: Files) {
  return (await new Project().init()).write(files);
}

async function linesOf(files: Files, ...overrides: object[]) {
  const suites = await suitesOf(await bare(files), overrides);
  return suites.map((suite) => {
    const env = Object.entries(suite.env).map(([name, value]) => `${name}=${value} `);
    const commands = commandsOf(suite).map((words) => words.join(' '));
    return `${suite.runner}${suite.dir && ` in ${suite.dir}`}${suite.leftOut ? ' (left out)' : ''}: ${env.join('')}${commands.join('; ')}`;
  });
}

describe('a test script', () => {
  test.each([
    [{ test: 'cross-env "TZ=UTC" npx jest --watchAll -o --shard 1/2' }, ['jest: TZ=UTC jest']],
    [
      { test: 'A=1 npm run -s unit --loglevel=warn -- --ci', unit: 'export B=$A && jest' },
      ['jest: A=1 B=1 jest --ci'],
    ],
    [{ test: 'yarn vitest watch --ui --config a.ts' }, ['vitest: vitest run --config a.ts']],
    [{ test: 'pnpm unit --bail 1', unit: 'pnpm exec vitest --run' }, ['vitest: vitest run --bail 1']],
    [
      { test: 'node --experimental-vm-modules node_modules/jest/bin/jest.js' },
      ['jest: node --experimental-vm-modules node_modules/jest/bin/jest.js'],
    ],
    [{ test: 'react-scripts test --env=jsdom' }, ['jest: react-scripts test --env=jsdom --watchAll=false']],
    [{ test: 'dotenv -e .env.test -- c8 --100 jest' }, ['jest: dotenv -e .env.test -- jest']],
    [{ test: 'jest -c a.js && jest -c b.js' }, ['jest: jest -c a.js', 'jest: jest -c b.js']],
    [
      { test: 'run-s build test:*', build: 'tsc', 'test:a': 'jest', 'test:b': 'eslint .' },
      ['jest: npm run build; jest'],
    ],
    [
      { test: 'X=1 prisma generate && tsc --noEmit && cd web && jest' },
      ['jest in web: sh -c cd ./.. && env X=1 prisma generate; jest'],
    ],
    [
      { test: 'jest && mocha && node smoke.js' },
      ['jest: jest', 'script: CI=true mocha', 'script: CI=true node smoke.js'],
    ],
    [{ test: 'run-p serve unit', serve: 'vite', unit: 'jest' }, ['script: CI=true npm run test']],
    [{ test: 'jest | tee out.txt' }, ['script: CI=true npm run test']],
    [{ test: 'npm run test:unit -- -w 2', 'test:unit': 'jest' }, ['jest: jest -w 2']],
    [{ test: 'npm test' }, ['script: CI=true npm run test']],
    [{ test: 'ng test' }, ['script: CI=true npm run test -- --watch=false']],
    [{ test: 'eslint .', 'test:unit': 'vitest -c unit.ts' }, ['vitest: vitest run -c unit.ts']],
    [{ test: 'echo "Error: no test specified" && exit 1' }, []],
    [{ test: 'uv run pytest' }, []],
  ])('%j', async (scripts, lines) => {
    expect(await linesOf({ 'package.json': { scripts } })).toEqual(lines);
  });

  test('has its build step run and its checks named', async () => {
    const repo = await project({
      'package.json': {
        scripts: { test: 'npm run lint && tsc -p spec.json && node gen.js && node --test', lint: 'xo' },
      },
      'spec.json': '{ "extends": "./base" } // types only',
      'base.json': { extends: '@shop/settings/types' },
      'settings/package.json': { name: '@shop/settings' },
      'settings/types.json': { compilerOptions: { noEmit: true } },
      'gen.js': 'process.exit(3);',
      'a.test.js': NODE_TEST,
    });
    const suite = await suiteOf(repo);
    expect(suite).toMatchObject({
      skippedSteps: ['npm run lint', 'tsc -p spec.json'],
      reachesEverything: 'the test script runs `node gen.js` first, and imports do not show what that reads',
    });
    expect(await run(repo, suite)).toMatchObject({
      status: 3,
      results: [],
      incomplete: '`node gen.js`, which the test script runs first, exited with 3',
    });
  });

  test('that starts another runner is judged by its exit status', async () => {
    const repo = await project({
      ...withScript('node check.js'),
      'check.js': 'process.exit(Number(process.argv[2] ?? 0));',
    });
    const suite = await suiteOf(repo);
    expect(suite.doubt).toMatch(/^thresher cannot tell which tests `npm run test` runs/);
    expect(await run(repo, suite)).toMatchObject({ status: 0, outcomes: { 'package.json::test': 'passed' } });
    expect(await run(repo, suite, undefined, ['2'])).toMatchObject({
      status: 2,
      outcomes: { 'package.json::test': 'failed' },
    });
  });
});

describe('a runner that cannot start', () => {
  test.each([
    [{ ...withScript('jest'), 'pnpm-lock.yaml': '' }, 'jest is not installed: run `pnpm install`'],
    [
      { 'web/vitest.config.ts': '', 'web/yarn.lock': '' },
      'vitest is not installed: run `yarn install` in web',
    ],
    [
      withScript('mocha', { devDependencies: { mocha: '*' } }),
      'its packages are not installed: run `npm install`',
    ],
    [{ 'package.json': '{ "scripts": ' }, 'package.json is not valid JSON: mend it'],
    [withScript('mocha --watch'), expect.stringMatching(/^its test script watches/)],
  ])('%j', async (files, unavailable) => {
    expect((await suiteOf(await bare(files))).unavailable).toEqual(unavailable);
  });
});

describe('without a script that says so', () => {
  test.each([
    [{ 'package.json': { jest: {} } }, ['jest: jest']],
    [{ 'package.json': { devDependencies: { vitest: '*' } }, 'a.spec.ts': '' }, ['vitest: vitest run']],
    [{ 'package.json': { devDependencies: { vitest: '*' } } }, []],
    [{ 'package.json': {}, 'a.test.js': NODE_TEST }, ['node: node --test']],
    [{ 'playwright.config.ts': '' }, ['playwright: PLAYWRIGHT_HTML_OPEN=never playwright test']],
    [{ ...withScript('vitest'), 'jest.config.js': '' }, ['jest (left out): jest', 'vitest: vitest run']],
    [{ 'test_it.py': '' }, []],
  ])('%j', async (files, lines) => {
    expect(await linesOf(files)).toEqual(lines);
  });
});

describe('a [[runner]] table', () => {
  const files = {
    ...withScript('jest --ci'),
    'web/package.json': { scripts: { test: 'node tools/test.js', unit: 'vitest' } },
  };
  test.each([
    [
      { name: 'jest', command: 'TZ=UTC jest -i' },
      ['jest: TZ=UTC jest -i', 'script in web: CI=true npm run test'],
    ],
    [{ name: 'jest', enabled: false }, ['script in web: CI=true npm run test']],
    [{ name: 'script', dir: 'web', enabled: false }, ['jest: jest --ci']],
    [{ name: 'vitest', dir: 'web' }, ['jest: jest --ci', 'vitest in web: vitest run']],
    [
      { name: 'script', dir: 'web', command: 'a | b' },
      ['jest: jest --ci', 'script in web: CI=true sh -c a | b'],
    ],
  ])('%j', async (override, lines) => {
    expect(await linesOf(files, override)).toEqual(lines);
  });
});

describe('in a monorepo', () => {
  test("each package's script runs under what the root's hands down; samples stay out", async () => {
    const lines = await linesOf({
      'package.json': { scripts: { test: 'node gen.js && TZ=UTC pnpm -r test:unit' } },
      'pnpm-workspace.yaml': 'packages: [api, web, examples/shop]',
      'api/package.json': { scripts: { test: 'mocha', 'test:unit': 'jest' } },
      'api/test/fixtures/app/package.json': { scripts: { test: 'jest' } },
      'examples/blog/package.json': { scripts: { test: 'jest' } },
      'examples/shop/package.json': { scripts: { test: 'vitest' } },
    });
    expect(lines).toEqual([
      'jest in api: TZ=UTC sh -c cd ./.. && node gen.js; jest',
      'vitest in examples/shop: TZ=UTC sh -c cd ./../.. && node gen.js; vitest run',
    ]);
  });

  test('a sample that the test script names is run', async () => {
    const sample = { 'examples/shop/package.json': { scripts: { test: 'vitest' } } };
    expect(await linesOf({ ...withScript('jest && npm --prefix examples/shop test'), ...sample })).toEqual([
      'jest: jest',
      'vitest in examples/shop: vitest run',
    ]);
  });

  test('a test that the root runs is not run again by its package', async () => {
    const repo = await project({
      ...withScript('node --test'),
      'kit/package.json': { scripts: { test: 'node --test a.test.js check.js' } },
      ...each(NODE_TEST, 'kit/a.test.js', 'kit/check.js'),
    });
    const suites = await suitesOf(repo);
    expect(overview(suites)).toEqual(['node in .: kit/a.test.js', 'node in kit: kit/check.js']);
    expect(commandsOf(suites[1])).toEqual([['node', '--test', 'check.js']]);
  });

  test("Yarn Plug'n'Play starts the runner through yarn", async () => {
    const repo = await bare({
      '.pnp.cjs': '',
      'package.json': { scripts: { test: 'mocha' }, packageManager: 'yarn@4.0.0' },
      'playwright.config.js': '',
      'web/package.json': { devDependencies: { '@playwright/test': '*' } },
      'web/playwright.config.js': '',
    });
    expect((await suitesOf(repo)).map(({ command }) => command.join(' '))).toEqual([
      'yarn run --top-level --binaries-only playwright test',
      'yarn run --binaries-only playwright test',
      'yarn run test',
    ]);
  });
});

describeWithRunners('in a monorepo with real runners', () => {
  test("a config at the root leaves each package's tests to its own runner", async () => {
    const repo = await project({
      'jest.config.js': 'module.exports = {};',
      'web/package.json': { scripts: { test: 'vitest' } },
      'a.test.js': `test('works', () => {});`,
      'web/b.test.js': `import { test } from 'vitest'; test('works', () => {});`,
    });
    const suites = await suitesOf(repo);
    expect(overview(suites)).toEqual(['jest in .: a.test.js', 'vitest in web: web/b.test.js']);
    expect((await run(repo, suites[0])).outcomes).toEqual({ 'a.test.js::works': 'passed' });
    expect((await run(repo, suites[1])).outcomes).toEqual({ 'web/b.test.js::works': 'passed' });
  });
});

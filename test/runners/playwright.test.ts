import './built-probes.ts';
import { expect, test } from 'vitest';
import { lastOutput } from './built-probes.ts';
import {
  AWKWARD,
  describeWithRunners,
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

const LOAD = `const { expect, test } = require('@playwright/test');`;
const PASSES = `${LOAD} test('works', () => {});`;

describeWithRunners('Playwright', () => {
  test('is left out beside a main runner, until the config names it', async () => {
    const repo = await project({
      'package.json': { scripts: { test: 'node --test unit/*.js', e2e: 'playwright test -c e2e' } },
      'unit/a.js': '',
      'e2e/playwright.config.js': `module.exports = { globalSetup: './up.js', reporter: 'html', projects: [
        { name: 'login', testMatch: 'login.js' }, { name: 'desktop', dependencies: ['login'] }] };`,
      'e2e/up.js': 'module.exports = () => {};',
      'e2e/login.js': PASSES,
      'e2e/cart.spec.js': PASSES,
    });
    await repo.commit();
    expect((await suitesOf(repo)).map(({ leftOut }) => leftOut)).toEqual([
      undefined,
      'the test script does not run it; a [[runner]] table with name = "playwright" includes it',
    ]);
    const suites = await suitesOf(repo, [{ name: 'playwright' }]);
    expect(overview(suites)).toEqual([
      'node in .: unit/a.js',
      'playwright in .: e2e/login.js e2e/cart.spec.js',
    ]);
    expect(suites[1]).toMatchObject({
      leftOut: undefined,
      reachesEverything: 'browser tests reach the app over HTTP, not through imports',
      groups: [{ setupFiles: [] }, { setupFiles: ['e2e/login.js'] }],
      configFiles: expect.arrayContaining(['e2e/playwright.config.js', 'e2e/up.js']),
    });
    expect(await repo.sh('git status --porcelain')).toBe('');
  });

  test("runs exactly the files asked, without the script's filter", async () => {
    const repo = await project({
      ...withScript('playwright test test.js --project desktop'),
      'playwright.config.js': `module.exports = { workers: 1, projects: [{ name: 'desktop' }, { name: 'phone' }] };`,
      ...logging(LOAD, [...AWKWARD, ...LOOKALIKES]),
    });
    const suite = await suiteOf(repo);
    expect(await ranBy(repo, suite, AWKWARD)).toEqual(AWKWARD);
    expect(await run(repo, suite, AWKWARD)).toMatchObject({ status: 0, reportedFiles: AWKWARD });
  });

  test("reports every outcome, beside the user's reporter", async () => {
    const repo = await project({
      ...withScript('playwright test'),
      'playwright.config.js': `module.exports = { testDir: 'e2e', workers: 1, reporter: 'list',
        projects: [{ name: 'desktop' }, { name: 'phone', testMatch: 'both.spec.js' }] };`,
      'e2e/both.spec.js': PASSES,
      'e2e/cart.spec.js': `${LOAD} test.describe('cart', () => { test('adds', () => expect(1).toBe(2)); test.skip('skips', () => {}); });
        test.describe(() => { test.describe.configure({ retries: 1 }); test('wobbles', ({}, info) => expect(info.retry).toBe(1)); });`,
    });
    const suite = await suiteOf(repo);
    const { outcomes, results, status, incomplete } = await run(repo, suite);
    expect(outcomes).toEqual({
      'e2e/both.spec.js::works [desktop]': 'passed',
      'e2e/both.spec.js::works [phone]': 'passed',
      'e2e/cart.spec.js::cart › adds': 'failed',
      'e2e/cart.spec.js::cart › skips': 'skipped',
      'e2e/cart.spec.js::wobbles': 'passed',
    });
    expect(results.filter((result) => result.passedAfterRetry).map(({ id }) => id)).toEqual([
      'e2e/cart.spec.js::wobbles',
    ]);
    expect([status, incomplete]).toEqual([1, undefined]);
    expect(lastOutput()).toContain('1 flaky');
    expect((await run(repo, suite, ['e2e/cart.spec.js'], ['-x'])).incomplete).toMatch(
      /^playwright did not run every test/,
    );

    repo.write({ 'e2e/both.spec.js': 'throw new Error("no");' });
    expect((await suiteOf(repo)).doubt).toBe('it could not list its tests: Error: no');
    expect(await run(repo, suite)).toMatchObject({
      outcomes: { 'e2e/both.spec.js': 'errored' },
      incomplete: 'playwright did not run every test: Error: no',
    });
  });
});

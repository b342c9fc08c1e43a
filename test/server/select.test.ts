import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { REPO, recording, result, run } from '../store/runs.ts';
import { SHOP, testServer } from '../support/server.ts';

const COVERAGE = {
  'test_cart.py::total[1]': ['cart.py', 'prices.py'],
  'test_cart.py::total[2]': ['cart.py'],
  'test_users.py::name': ['users.py', 'docs/users.md'],
  'test_users.py::unmeasured': [],
};
const [FIRST, SECOND, NAME, UNMEASURED] = Object.keys(COVERAGE);

async function covered() {
  const server = await testServer();
  const cover = (files, more = {}) =>
    server.ok('POST', `${SHOP}/tia/coverage`, {
      sha: 'c1',
      tests: Object.entries(files).map(([id, own]) => ({ id, files: own })),
      ...more,
    });
  await cover(COVERAGE);
  const select = (changed_files, more = {}) =>
    server.ok('POST', `${SHOP}/tia/select`, { changed_files, ...more });
  return { ...server, cover, select };
}

describe('selection from a list of files', () => {
  test('skips only the tests that are known to use none of them', async () => {
    const { select } = await covered();
    expect(await select(['prices.py', 'README.md'])).toEqual({
      run_all: false,
      reasons: ['2 of 4 tests use a changed file, last failed, or have no record.'],
      run: [FIRST, UNMEASURED],
      skip: [SECOND, NAME],
      unknown_files: [],
    });
    expect((await select(['.\\docs\\users.md\r', ''])).run).toEqual([NAME, UNMEASURED]);
  });

  test('skips a file or a function only with all of its tests, and never a test that it has not met', async () => {
    const { select } = await covered();
    const tests = [
      'test_cart.py',
      'test_cart.py::total',
      'test_cart.py::total[3]',
      'test_users.py',
      'new.py::x',
      NAME,
    ];
    expect((await select(['prices.py'], { tests })).skip).toEqual([NAME]);
    expect((await select(['users.py'], { tests })).skip).toEqual(['test_cart.py', 'test_cart.py::total']);
  });

  test('runs everything on any doubt, and says which', async () => {
    const { select, ok } = await covered();
    const settings = [
      'poetry.lock',
      'web/package.json',
      'tests/conftest.py',
      'vitest.config.ts',
      'tsconfig.base.json',
      'go.mod',
      'Cargo.toml',
      'Makefile',
      'Dockerfile',
      '.github/workflows/lint.yml',
      '.gitlab-ci.yml',
      '.thresher.toml',
      'pom.xml',
    ];
    const cases = [
      [[], 'The change is empty or not known.'],
      [null, 'The change is empty or not known.'],
      ...settings.map((path) => [['cart.py', path], `Settings, dependencies or the build changed: ${path}.`]),
      ...['new.py', 'data.csv', 'tests/golden.md'].map((path) => [
        ['cart.py', path],
        `Nothing shows which tests use ${path}.`,
        [path],
      ]),
    ];
    for (const [changed, reason, unknown_files = []] of cases)
      expect(await select(changed)).toEqual({
        run_all: true,
        reasons: [reason],
        run: Object.keys(COVERAGE),
        skip: [],
        unknown_files,
      });
    expect(
      await ok('POST', '/v1/projects/other/tia/select', { changed_files: ['README.md'], tests: [NAME] }),
    ).toMatchObject({
      run_all: true,
      reasons: ['No coverage or trace has been recorded.'],
      run: [NAME],
    });
  });

  test('runs a test whose own file changed, though its coverage leaves that file out', async () => {
    const { select, cover } = await covered();
    await cover({ [FIRST]: ['test_cart.py'] });
    expect((await select(['test_cart.py'])).skip).toEqual([NAME]);
  });

  test('runs everything where a recording cannot be read', async () => {
    const { select, store } = await covered();
    await store().saveRecording({
      ...recording('r', 1),
      packed: Buffer.concat([Buffer.of(1, 0, 0, 0, 0), gzipSync('?')]),
    });
    expect(await select(['prices.py'])).toMatchObject({
      run_all: true,
      reasons: [expect.stringContaining('A recording cannot be used')],
    });
  });

  test('with a base, goes only by what was measured on it', async () => {
    const { select, cover } = await covered();
    await cover({ [NAME]: ['users.py'] }, { sha: 'c2' });
    expect((await select(['prices.py'], { base_sha: 'c2' })).skip).toEqual([NAME]);
    expect(await select(['prices.py'], { base_sha: 'c3' })).toMatchObject({
      run_all: true,
      reasons: ['No coverage or trace was recorded on the base c3.'],
    });
  });

  test('runs a test that last failed on the default branch, or on the one that is named', async () => {
    const { select, store } = await covered();
    await store().saveRun(run(1, [result(SECOND, 'failed')], { trusted: true }));
    await store().saveRun(run(2, [result('test_users.py', 'errored')], { repo: REPO, branch: 'topic' }));
    expect((await select(['prices.py'])).skip).toEqual([NAME]);
    expect((await select(['prices.py'], { branch: 'topic' })).skip).toEqual([]);
  });

  test('follows the latest upload of each test', async () => {
    const { ok } = await testServer();
    const files = fc.subarray(['a.py', 'b.py', 'c.py']);
    const uploads = fc.array(
      fc.tuple(fc.dictionary(fc.constantFrom('t::x', 't::y', 't::z'), files), fc.boolean()),
      { maxLength: 4 },
    );
    let trial = 0;
    const property = fc.asyncProperty(uploads, files, async (sent, changed_files) => {
      const project = `/v1/projects/p${trial++}/tia`;
      let latest = {};
      for (const [byTest, replace] of sent) {
        const tests = Object.entries(byTest).map(([id, own]) => ({ id, files: own }));
        await ok('POST', `${project}/coverage`, { sha: 'c', tests, replace });
        latest = { ...(replace ? {} : latest), ...byTest };
      }
      const isGuide =
        changed_files.length > 0 &&
        changed_files.every((file) => Object.values(latest).flat().includes(file));
      const clear = Object.keys(latest).filter(
        (id) => latest[id].length > 0 && !latest[id].some((file) => changed_files.includes(file)),
      );
      expect((await ok('POST', `${project}/select`, { changed_files })).skip.sort()).toEqual(
        isGuide ? clear.sort() : [],
      );
    });
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });
});

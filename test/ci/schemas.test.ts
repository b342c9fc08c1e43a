import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { ACTIONLINT, describeWith, describeWithPython, NODE_MODULES } from '../support/toolchains.ts';
import { localized, ROOT, SET_UPS } from './fixtures.ts';

async function withOurFiles() {
  const project = await new Project().init();
  for (const folder of ['actions', 'gitlab', '.github'])
    cpSync(join(ROOT, folder), join(project.root, folder), { recursive: true });
  for (const [at, setUp] of SET_UPS.entries())
    project.write({
      [`${setUp.startsWith('name:') ? '.github/workflows' : 'gitlab'}/${at}.yml`]: localized(setUp),
    });
  return project;
}

describeWith('actionlint', existsSync(ACTIONLINT), 'workflows that use the actions', () => {
  test('pass actionlint, which knows their inputs', async () => {
    const project = await withOurFiles();
    expect(await project.exec([ACTIONLINT, '-verbose'])).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining('Found 0 errors in 4 files'),
    });
    project.write({ '.github/workflows/1.yml': localized(SET_UPS[1]).replace('fail-on', 'fail-in') });
    expect((await project.exec([ACTIONLINT])).stdout).toContain('input "fail-in" is not defined');
  });
});

describeWithPython('the published schemas', () => {
  test.each([
    ['vendor.github-actions', 'actions/*/action.yml'],
    ['vendor.gitlab-ci --data-transform gitlab-ci', 'gitlab/*.yml'],
  ])('%s accepts %s', async (schema, files) => {
    const project = await withOurFiles();
    expect(await project.sh(`check-jsonschema --builtin-schema ${schema} ${files}`)).toContain('ok');
  });

  test("SARIF's accepts what suggest prints", async () => {
    const project = new Project().write({
      'pr.diff': ['src/a b.py', 'src/db.py', 'tests/test_new.py']
        .map((file) => `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-a\n+b\n`)
        .join(''),
      'tests.txt': 'tests/test_db.py\n',
    });
    const { stdout } = await project.thresher(
      'suggest',
      '--diff',
      'pr.diff',
      '--test-files',
      'tests.txt',
      '--output',
      'sarif',
    );
    expect(JSON.parse(stdout).runs[0].results.length).toBeGreaterThan(1);
    const schema = join(NODE_MODULES, '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
    project.write({ 'out.json': stdout });
    expect(
      await project.sh(`check-jsonschema --regex-variant python --schemafile ${schema} out.json`),
    ).toContain('ok');
  });
});

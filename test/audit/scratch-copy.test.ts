import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { cliPath, Project, repository } from '../support/project.ts';
import { shop, source, testOf } from '../support/shop.ts';
import { describeWithPython, PYTHON } from '../support/toolchains.ts';
import { withOwnTemp } from './support.ts';

const EVERY_BYTE = 'find . -type f -exec cksum {} + | sort';

test("leaves every byte of the user's work, git directory and store as it was, and audits uncommitted files", async () => {
  const project = await repository({ 'package.json': { type: 'module', scripts: { test: 'node --test' } } });
  const copies = withOwnTemp(project);
  project.env.THRESHER_STATE_DIR = join(project.root, '.git/elsewhere');
  project.write({ 'src/new.js': source('fresh'), 'test/new.test.js': testOf('fresh', '../src/new.js') });
  await project.sh('git add src');
  await project.thresher('run');
  const before = await project.sh(EVERY_BYTE);
  expect(await project.json('audit', '--faults', '2')).toMatchObject({ caught: 2 });
  expect(await project.sh(EVERY_BYTE)).toBe(before);
  expect(copies()).toEqual([]);
});

test.for(['SIGINT', 'SIGKILL'] as const)(
  'after %s the work is untouched, and no copy outlives the next audit',
  async (signal) => {
    const project = await shop();
    const copies = withOwnTemp(project);
    const audit = spawn(process.execPath, [cliPath(), 'audit', '--json'], {
      cwd: project.root,
      env: project.env,
    });
    const printed = text(audit.stdout);
    for await (const chunk of audit.stderr.iterator({ destroyOnReturn: false }))
      if (String(chunk).includes('Caught')) break;
    audit.kill(signal);
    const [status] = await once(audit, 'exit');
    expect([status, copies().length]).toEqual(signal === 'SIGINT' ? [130, 0] : [null, 1]);
    if (signal === 'SIGINT')
      expect(JSON.parse(await printed)).toMatchObject({
        caught: expect.toSatisfy((count) => count > 0),
        warnings: [expect.stringContaining('interrupted')],
      });
    expect(await project.sh('git status --short --ignored')).toBe('');
    await project.thresher('audit', '--faults', '1');
    expect(copies()).toEqual([]);
  },
);

test.for(['relative', 'absolute', 'global'])(
  'a workspace whose link is %s is imported from the copy',
  async (how) => {
    const project = await repository({
      'package.json': { type: 'module', workspaces: ['packages/*'], scripts: { test: 'node --test' } },
      'packages/cart/package.json': { name: 'cart', type: 'module', main: 'index.js' },
      'packages/cart/index.js': source('cart'),
      'test/cart.test.js': testOf('cart', 'cart'),
      'node_modules/.keep': '',
    });
    const [real, global] = [join(project.root, 'packages/cart'), join(new Project().root, 'cart')];
    symlinkSync(real, global);
    symlinkSync(
      { relative: '../packages/cart', absolute: real, global }[how],
      join(project.root, 'node_modules/cart'),
    );
    expect(await project.json('audit', '--faults', '2')).toMatchObject({ faults: 2, caught: 2 });
  },
);

describeWithPython('a Python project that is installed', () => {
  const CART = 'def total():\n    return 1\n';

  /** Returns the folder of its packages. */
  async function virtualenvAt(project: Project, prefix: string) {
    const sitePackagesOf = async (python: string) =>
      (await project.sh(`${python} -c "import site; print(site.getsitepackages()[0])"`)).trim();
    await project.sh(`${PYTHON} -m venv --without-pip ${prefix}`);
    const folder = await sitePackagesOf(`${prefix}/bin/python`);
    await project.sh(`echo ${await sitePackagesOf(PYTHON)} > ${folder}/tools.pth && mkdir ${folder}/pytest`);
    project.env.VIRTUAL_ENV = prefix;
    return folder;
  }
  const installed = () =>
    repository({
      'pytest.ini': '[pytest]\n',
      'src/cart.py': CART,
      'tests/test_cart.py': 'from cart import total\n\n\ndef test_total():\n    assert total() == 1\n',
    });

  test.for(['inside', 'outside'])(
    'as editable, in a virtualenv %s the repository, is imported from the copy',
    async (where) => {
      const project = await installed();
      const packages = await virtualenvAt(
        project,
        join((where === 'inside' ? project : new Project()).root, '.venv'),
      );
      await project.sh(`echo ${project.root}/src > ${packages}/cart.pth`);
      project.env.PYTHONDONTWRITEBYTECODE = '';
      expect(await project.json('audit', '--faults', '3', '--seed', '1')).toMatchObject({
        faults: 3,
        caught: 3,
      });
      expect(await project.sh('ls src')).toBe('cart.py\n');
    },
  );

  test('as a copy is refused, since no fault could show', async () => {
    const project = await installed();
    await project.sh(`cp src/cart.py ${await virtualenvAt(project, join(project.root, '.venv'))}`);
    const { status, stderr } = await project.thresher('audit');
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining('do not import the sources in the scratch copy'),
    ]);
  });
});

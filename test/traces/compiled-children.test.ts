// A test that bundles with esbuild, whose reads only strace can show.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inputsOfSyscalls } from '../../src/recording/syscalls.ts';
import { cliPath, repository } from '../support/project.ts';
import { describeWithStrace } from '../support/toolchains.ts';
import { chosen } from './support.ts';

const FILES = {
  '.gitignore': 'node_modules\n',
  'package.json': { type: 'module', scripts: { test: 'node --test' } },
  'app/main.js':
    "import { rate } from './rate';\nimport { size } from 'linked';\nconsole.log(rate(), size);\n",
  'app/rate.js': 'export const rate = () => 20;\n',
  'app/unused.js': 'export const unused = () => 1;\n',
  'linked/index.js': 'export const size = 3;\n',
  'bundle.test.js': `import { match } from 'node:assert';
import { build, stop } from 'esbuild';

const { outputFiles } = await build({ entryPoints: [['app', 'main.js'].join('/')], bundle: true, write: false });
await stop();
match(outputFiles[0].text, /=> 20;.*size = 3;/s);
`,
};

async function bundling(...wrapper: string[]) {
  const project = await repository(FILES);
  mkdirSync(join(project.root, 'node_modules'));
  symlinkSync(
    join(import.meta.dirname, '../../node_modules/esbuild'),
    join(project.root, 'node_modules/esbuild'),
  );
  symlinkSync('../linked', join(project.root, 'node_modules/linked'));
  const { stdout } = await project.exec([...wrapper, 'node', cliPath(), 'run', '--all', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ passed: true, warnings: [] });
  return project;
}

const UNUSED_EDIT = { 'app/unused.js': 'export const unused = () => 2;\n' };

describeWithStrace('a test that starts esbuild', () => {
  test('is selected by what esbuild opened or listed, and by nothing else', async () => {
    const project = await bundling();
    const breaking = [
      { 'app/rate.js': 'export const rate = () => 21;\n' },
      { 'linked/index.js': 'export const size = 4;\n' },
      { 'app/rate.ts': 'export const rate = () => 22;\n' },
    ];
    for (const edit of breaking) {
      project.write(edit);
      expect((await project.exec(['node', 'bundle.test.js'])).status).toBe(1);
      expect(await chosen(project)).toEqual(['bundle.test.js']);
      await project.sh('git checkout -q . && git clean -qf');
    }
    expect(await chosen(project.write(UNUSED_EDIT))).toEqual([]);
  });

  test('passes, and depends on every file, where strace may not attach', async () => {
    // A process can have only one tracer.
    const project = await bundling(...'strace -f --seccomp-bpf -e trace=chroot -o /dev/null'.split(' '));
    expect(await chosen(project.write(UNUSED_EDIT))).toEqual(['bundle.test.js']);
  });
});

const hex = (text: string) => Buffer.from(text).toString('hex').replace(/../g, '\\x$&');
const OPENS = `7  openat(3<${hex('/shop/app')}>, "${hex('a "b".js')}", O_RDONLY) = -1 ENOENT\n`;
const ENDS = '7  +++ exited with 0 +++\n';
const SHOP = { root: '/shop', folder: '/shop', isTracked: (path: string) => path === 'sample.db' };

test('a file that the child may create is an input only if git has it', () => {
  const opens = ['sample.db', 'state.db'].map((name) => `7  open("${hex(name)}", O_RDWR|O_CREAT) = 3\n`);
  expect(inputsOfSyscalls(opens.join('') + ENDS, SHOP)?.map(([, path]) => path)).toEqual([
    'sample.db',
    'sample.db',
  ]);
});

test("a log's paths start from their descriptors", () => {
  expect(inputsOfSyscalls(OPENS + ENDS, SHOP)).toContainEqual(['read', 'app/a "b".js', '']);
});

test.for([
  ['is cut off', OPENS],
  ['holds only the end of a thread', `${OPENS}8  +++ exited with 0 +++\n`],
  ['shows a change of folder', `7  chdir("${hex('app')}") = 0\n${ENDS}`],
])('a log that %s says nothing', ([, log]) => {
  expect(inputsOfSyscalls(log, SHOP)).toBeUndefined();
});

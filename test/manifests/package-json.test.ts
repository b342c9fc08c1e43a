import { expect, test } from 'vitest';
import { effectsOf, summaryOf, withBomAndCrlf } from './harness.ts';

const edit = (before, changes, context) =>
  summaryOf('package.json', before, { ...before, ...changes }, context);
const locked = { files: { 'package-lock.json': '{}' }, changed: ['package-lock.json'] };

test.each([
  'description',
  'keywords',
  'author',
  'version',
  'license',
  'repository',
  'prettier',
  'lint-staged',
])('%s is no effect', async (key) => expect(await edit({ [key]: 'old' }, { [key]: 'new' })).toEqual([]));

test.each([
  'name',
  'type',
  'main',
  'exports',
  'imports',
  'jest',
  'babel',
  'workspaces',
  'engines',
  'packageManager',
  'constructor',
  'unheardOf',
])('%s selects the project', async (key) =>
  expect(await edit({}, { [key]: 'new' })).toEqual([`project .: changed "${key}"`]),
);

test('order counts among export conditions, and not among dependencies', async () => {
  const before = { exports: { node: './a.js', default: './b.js' }, dependencies: { a: '1', b: '1' } };
  expect(await edit(before, { dependencies: { b: '1', a: '1' } })).toEqual([]);
  expect(await edit(before, { exports: { default: './b.js', node: './a.js' } })).toEqual([
    'project .: changed "exports"',
  ]);
  expect(await summaryOf('package.json', before, withBomAndCrlf(before))).toEqual([]);
});

const scripts = {
  test: 'npm run setup && run-s "gen:*"',
  setup: 'node setup.js',
  presetup: 'node clean.js',
  'gen:types': 'node types.js',
  postinstall: 'node patch.js',
  check: 'vitest run',
  lint: 'eslint src/** *',
  release: 'npm test && np',
  dev: 'vite',
};
const editScript = (name, more = {}) =>
  edit({ scripts, ...more }, { scripts: { ...scripts, [name]: 'other' } });

test.each(['test', 'pretest', 'setup', 'presetup', 'gen:types', 'postinstall', 'check', 'build'])(
  'a test run can reach the script %s',
  async (name) => expect(await editScript(name)).toEqual([`project .: changed "scripts.${name}"`]),
);

test.each(['lint', 'release', 'dev', 'docs'])('no test run reaches the script %s', async (name) => {
  expect(await editScript(name)).toEqual([]);
});

test('Playwright can start the development server', async () => {
  expect(await editScript('dev', { devDependencies: { '@playwright/test': '*' } })).toEqual([
    'project .: changed "scripts.dev"',
  ]);
});

test("a workspace's root can call a package's script", async () => {
  const files = { 'package.json': { scripts: { pretest: 'pnpm -r codegen' } } };
  const sides = ['a', 'b'].map((codegen) => ({ scripts: { codegen } }));
  expect(await summaryOf('core/package.json', ...sides, { files })).toEqual([
    'project core: changed "scripts.codegen"',
  ]);
});

test('dependencies go by package', async () => {
  const before = { dependencies: { kept: '1', moved: '1', gone: '1' }, devDependencies: { eslint: '8' } };
  const after = {
    dependencies: { kept: '1', core: 'workspace:*' },
    devDependencies: { eslint: '9', moved: '1', '@types/a__b': '1' },
  };
  const effects = await effectsOf('package.json', before, after, locked);
  expect(effects.map(({ role, importNames, reason }) => [role, importNames, reason])).toEqual([
    ['top-level', ['core'], 'adds core in "dependencies"'],
    ['library', ['eslint'], 'changes eslint in "devDependencies"'],
    ['top-level', ['moved'], 'changes moved in "devDependencies"'],
    ['types', ['@types/a__b', '@a/b'], 'adds @types/a__b in "devDependencies"'],
    ['top-level', ['gone'], 'removes gone in "dependencies"'],
  ]);
});

test.each([
  [{ resolutions: { '**/a/@s/x': '1' } }, '@s/x'],
  [{ resolutions: { 'x@npm:^1.0.0': '1' } }, 'x'],
  [{ overrides: { x: { '.': '1' } } }, 'x'],
  [{ pnpm: { overrides: { 'a@1>x@>2': '1' } } }, 'x'],
  [{ pnpm: { overrides: { 'x@>=1 <2': '2' } } }, 'x'],
  [{ pnpm: { patchedDependencies: { '@s/x@1.0.0': 'x.patch' } } }, '@s/x'],
])('%j is about %s', async (changes, name) => {
  expect(await edit({}, changes, locked)).toEqual([`library ${name}`]);
});

test('without a lockfile, dependants come from node_modules, or else the edit widens', async () => {
  const before = { dependencies: { react: '17', hooks: '1', other: '1' } };
  const changes = { dependencies: { ...before.dependencies, react: '18' } };
  const files = {
    'node_modules/hooks/package.json': { dependencies: { inner: '1' } },
    'node_modules/hooks/node_modules/inner/package.json': { peerDependencies: { react: '*' } },
    'node_modules/other/package.json': {},
  };
  expect(await edit(before, changes, { files })).toEqual([
    'top-level react',
    'top-level hooks',
    'library inner',
  ]);
  expect(await edit(before, changes)).toEqual([
    'project .: changes react in "dependencies", and hooks is not installed to tell whether it uses that',
  ]);
});

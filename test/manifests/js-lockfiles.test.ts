import { describe, expect, test } from 'vitest';
import { effectsOf, summaryOf, withBomAndCrlf } from './harness.ts';
import { JS_FILES, JS_LOCKS, npmLock, PACKAGE_JSON, pnpm9, yarnBerry, yarnClassic } from './samples.ts';

const context = { files: JS_FILES };

describe.each(JS_LOCKS)('%s', (_title, path, lock) => {
  test('a transitive bump reaches its dependant, and not the user of another copy', async () => {
    const reason = 'bumps pad 1.0.0 → 1.10.0';
    expect(await effectsOf(path, lock('1.0.0'), lock('1.10.0'), context)).toEqual([
      { kind: 'package', dir: '', name: 'pad', importNames: ['pad'], role: 'library', reason },
      {
        kind: 'package',
        dir: '',
        name: 'table',
        importNames: ['table'],
        role: 'top-level',
        reason: `${reason}, which table depends on`,
      },
    ]);
  });

  test('other content under the same version is a change', async () => {
    const after = lock('1.0.0').replace('sha512-title1.0.0', 'sha512-other');
    expect(await summaryOf(path, lock('1.0.0'), after, context)).toEqual(['top-level title']);
  });

  test('another registry, a BOM and CRLF are no change', async () => {
    const after = withBomAndCrlf(lock('1.0.0').replaceAll('one.example.com', 'two.example.com'));
    expect(await summaryOf(path, lock('1.0.0'), after, context)).toEqual([]);
  });

  test('a lockfile in a folder installs for that folder', async () => {
    const files = Object.fromEntries(Object.entries(JS_FILES).map(([name, text]) => [`web/${name}`, text]));
    expect(await summaryOf(`web/${path}`, lock('1.0.0'), lock('1.1.0'), { files })).toEqual([
      'library web:pad',
      'top-level web:table',
    ]);
  });

  test('a range edited in package.json alone finds dependants in the lockfile', async () => {
    const after = { ...PACKAGE_JSON, overrides: { 'table@1': { pad: '1.2.0' } } };
    const files = { ...JS_FILES, [path]: lock('1.0.0') };
    expect(await summaryOf('package.json', PACKAGE_JSON, after, { files })).toEqual([
      'library pad',
      'top-level table',
      'top-level title',
    ]);
  });
});

describe('npm', () => {
  const at = (version, more = {}) => ({ version, ...more });
  const edit = (packages, changes) =>
    summaryOf('package-lock.json', npmLock(packages), npmLock({ ...packages, ...changes }));

  test('hoisting the other copy reaches only code that imports it undeclared', async () => {
    const shared = {
      '': { dependencies: { a: '*', b: '*' } },
      'node_modules/a': at('1', { dependencies: { x: '1' } }),
      'node_modules/b': at('1', { dependencies: { x: '2' } }),
    };
    const before = { ...shared, 'node_modules/x': at('1'), 'node_modules/b/node_modules/x': at('2') };
    const after = { ...shared, 'node_modules/x': at('2'), 'node_modules/a/node_modules/x': at('1') };
    expect(await summaryOf('package-lock.json', npmLock(before), npmLock(after))).toEqual(['library x']);
  });

  test('peers count, an optional one that appears too', async () => {
    const packages = {
      '': { dependencies: { dom: '*' } },
      'node_modules/dom': at('1', { peerDependenciesMeta: { canvas: { optional: true } } }),
    };
    expect(await edit(packages, { 'node_modules/canvas': at('1') })).toEqual([
      'library canvas',
      'top-level dom',
    ]);
  });

  test('an alias is imported by the alias', async () => {
    const packages = {
      '': { dependencies: { old: 'npm:pad@1' } },
      'node_modules/old': at('1', { name: 'pad' }),
    };
    expect(await edit(packages, { 'node_modules/old': at('2', { name: 'pad' }) })).toEqual([
      'top-level old',
      'library pad',
    ]);
  });

  test('a linter is no top-level package, and what it shares with others stays intact', async () => {
    const packages = {
      '': { devDependencies: { eslint: '*', vitest: '*' } },
      'node_modules/eslint': at('8'),
      'node_modules/vitest': at('1', { dependencies: { debug: '*' } }),
      'node_modules/debug': at('4'),
    };
    expect(
      await edit(packages, { 'node_modules/eslint': at('9', { dependencies: { debug: '*' } }) }),
    ).toEqual(['library eslint']);
  });

  test('a change in or below @types alters only the types of its dependants', async () => {
    const packages = {
      '': { devDependencies: { jest: '*' } },
      'node_modules/jest': at('1', { dependencies: { '@types/node': '*' } }),
      'node_modules/@types/node': at('1', { dependencies: { shapes: '*' } }),
      'node_modules/shapes': at('1'),
    };
    expect(await edit(packages, { 'node_modules/shapes': at('2') })).toEqual([
      'types @types/node',
      'types jest',
      'library shapes',
    ]);
  });

  test('a workspace passes its changes to the workspaces that use it', async () => {
    const packages = {
      '': {},
      'node_modules/core': { link: true, resolved: 'packages/core' },
      'packages/core': { name: 'core', dependencies: { x: '*' } },
      'packages/core/node_modules/x': at('1'),
      'packages/web': { name: 'web', dependencies: { core: '*', x: '*' } },
      'node_modules/x': at('5'),
    };
    expect(await edit(packages, { 'packages/core/node_modules/x': at('2') })).toEqual([
      'library core',
      'top-level packages/core:x',
      'library packages/web:core',
    ]);
  });

  test('without an integrity, another host is another package', async () => {
    const from = (host) => ({ 'node_modules/x': at('1', { resolved: `https://${host}.example.com/x.tgz` }) });
    expect(await edit(from('one'), from('two'))).toEqual(['library x']);
  });
});

describe('pnpm', () => {
  test('a project that moves to a peer which another already has changes alone', async () => {
    const importer = (react) =>
      `{dependencies: {react: {version: '${react}'}, hooks: {version: '1(react@${react})'}}}`;
    const lock = (react) => `lockfileVersion: '9.0'
importers: {a: ${importer(17)}, b: ${importer(react)}, c: ${importer(18)}}
packages: {react@17: {}, react@18: {}, hooks@1: {}}
snapshots:
  react@17: {}
  react@18: {}
  hooks@1(react@17): {dependencies: {react: '17'}}
  hooks@1(react@18): {dependencies: {react: '18'}}
`;
    expect(await summaryOf('pnpm-lock.yaml', lock(17), lock(18))).toEqual([
      'top-level b:hooks',
      'top-level b:react',
    ]);
  });

  test('a patch changes the version that it names', async () => {
    const lock = (hash) =>
      `${pnpm9('1.0.0')}\npatchedDependencies:\n  pad@2.0.0: {hash: ${hash}, path: pad.patch}\n`;
    expect(await summaryOf('pnpm-lock.yaml', lock('aa'), lock('bb'))).toEqual([
      'library pad',
      'top-level title',
    ]);
  });

  test('of several documents the last holds the packages, and the first pnpm itself', async () => {
    const lock = (pnpm, pad) =>
      `---\nlockfileVersion: '9.0'\npackages: {pnpm@${pnpm}: {}}\n---\n${pnpm9(pad)}`;
    expect(await summaryOf('pnpm-lock.yaml', lock(11, '1.0.0'), lock(11, '1.1.0'))).toEqual([
      'library pad',
      'top-level table',
    ]);
    expect(await summaryOf('pnpm-lock.yaml', lock(11, '1.0.0'), lock(12, '1.0.0'))).toEqual([
      'project .: changed "configDependencies"',
    ]);
  });

  test('a reference to an entry that is missing widens', async () => {
    const after = pnpm9('1.0.0').replace('pad: 1.0.0', 'pad: 1.5.0');
    expect(await summaryOf('pnpm-lock.yaml', pnpm9('1.0.0'), after)).toEqual([
      'project .: cannot be read: it has no entry for pad@1.5.0',
    ]);
  });

  test('catalogs go by package and other workspace keys by project', async () => {
    const files = { ...JS_FILES, 'pnpm-lock.yaml': pnpm9('1.0.0') };
    const edit = (before, after) => summaryOf('pnpm-workspace.yaml', before, after, { files });
    expect(await edit('catalogs: {old: {table: ^1}}', 'catalogs: {old: {table: ^2}}')).toEqual([
      'top-level table',
    ]);
    expect(await edit('# nothing yet\n', 'packages: [apps/*]')).toEqual(['project .: changed "packages"']);
  });
});

describe('Yarn', () => {
  const bumpTitle = (lock) => [lock('1.0.0'), lock('1.0.0').replace('sha512-title', 'sha512-new')];

  test('classic takes peers from node_modules', async () => {
    const files = { ...JS_FILES, 'node_modules/table/package.json': { peerDependencies: { title: '*' } } };
    expect(await summaryOf('yarn.lock', ...bumpTitle(yarnClassic), { files })).toEqual([
      'top-level table',
      'top-level title',
    ]);
  });

  test('classic widens where it cannot read peers', async () => {
    expect(
      await summaryOf('yarn.lock', ...bumpTitle(yarnClassic), { files: { 'package.json': PACKAGE_JSON } }),
    ).toEqual([
      'project .: changes how title 1.0.0 is installed, and table is not installed to tell whether it uses that',
    ]);
  });

  test('classic finds workspaces by their package.json', async () => {
    const files = {
      ...JS_FILES,
      'package.json': { workspaces: ['*'] },
      'app/package.json': PACKAGE_JSON,
      'web/package.json': { dependencies: { app: '*' } },
      'node_modules/app/package.json': PACKAGE_JSON,
    };
    expect(await summaryOf('yarn.lock', ...bumpTitle(yarnClassic), { files })).toEqual([
      'library title',
      'top-level app:title',
      'library web:app',
    ]);
  });

  test('a Berry patch reaches the users of the copy that it patches', async () => {
    const patch = 'pad@patch:pad@npm%3A2.0.0#./pad.patch';
    const lock = (hash) =>
      `${yarnBerry('1.0.0')}\n"${patch}":\n  version: 2.0.0\n  resolution: "${patch}::hash=${hash}"\n`;
    expect(await summaryOf('yarn.lock', lock('aa'), lock('bb'), context)).toEqual([
      'library pad',
      'top-level title',
    ]);
  });
});

test.each(['pad+1.0.0', 'title++pad+2.0.0', 'pad@1.0.0'])(
  'patches/%s.patch changes its package',
  async (name) => {
    const files = { ...JS_FILES, 'pnpm-lock.yaml': pnpm9('1.0.0') };
    expect(await summaryOf(`patches/${name}.patch`, undefined, 'diff', { files })).toEqual([
      'library pad',
      'top-level table',
      'top-level title',
    ]);
  },
);

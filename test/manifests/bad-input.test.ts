import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsManifests } from '../../src/languages/js/manifests/index.ts';
import { pythonManifests } from '../../src/languages/python/manifests/index.ts';
import { effectsOf, summaryOf } from './harness.ts';
import { JS_FILES, JS_LOCKS, PACKAGE_JSON, PYPROJECT, PYTHON_LOCKS } from './samples.ts';

const SAMPLES = [
  ...JS_LOCKS.map(([, path, lock]) => [path, lock('1.0.0')]),
  ...PYTHON_LOCKS.map(([path, lock]) => [path, lock('1.0')]),
  ['package.json', JSON.stringify(PACKAGE_JSON)],
  ['pyproject.toml', PYPROJECT],
  ['setup.cfg', '[options]\ninstall_requires =\n  framekit\n'],
];

describe.each(SAMPLES)('%s', (path, text) => {
  test('added, deleted or in conflict, it selects its project', async () => {
    expect(await summaryOf(path, undefined, text)).toEqual(['project .: was added']);
    expect(await summaryOf(path, text, undefined)).toEqual(['project .: was deleted']);
    expect(await summaryOf(path, text, `<<<<<<< HEAD\n${text}\n=======\n>>>>>>> other\n`)).toEqual([
      'project .: has merge conflict markers',
    ]);
  });

  test('no damage makes it throw or repeat an effect', async () => {
    const property = fc.asyncProperty(
      fc.nat(text.length),
      fc.nat(80),
      fc.string(),
      async (start, length, junk) => {
        const damaged = text.slice(0, start) + junk + text.slice(start + length);
        const effects = await effectsOf(path, text, damaged, { files: JS_FILES });
        const keys = effects.map(({ dir, name }) => `${dir} ${name}`);
        expect(keys).toEqual([...new Set(keys)]);
        for (const { reason } of effects) expect(reason).toMatch(/^\w/);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 60 });
  });
});

test.each([
  ['package-lock.json', '{"lockfileVersion": 4}', 'format version 4 is unknown'],
  ['package-lock.json', '[]', 'expected a table but found []'],
  ['pnpm-lock.yaml', "lockfileVersion: '12.0'", 'format version "12.0" is unknown'],
  ['pnpm-lock.yaml', '', 'it states no format version'],
  ['yarn.lock', '__metadata:\n  version: 99\n', 'format version "99" is unknown'],
  ['bun.lock', '{"lockfileVersion": 7}', 'format version 7 is unknown'],
  ['bun.lockb', 'bytes', 'it is a binary lockfile'],
  ['uv.lock', 'version = 2', 'format version 2 is unknown'],
  ['poetry.lock', '[metadata]\nlock-version = "3.0"', 'format version "3.0" is unknown'],
  ['pyproject.toml', '[project]\ndependencies = 5', 'expected a list but found 5'],
  ['requirements.txt', 'a\0=\0=\u00001\0', 'it is not UTF-8'],
])('%s holding %j says why it cannot be read', async (path, text, cause) => {
  expect(await summaryOf(path, `${text}\n`, text)).toEqual([`project .: cannot be read: ${cause}`]);
});

test('each language owns its own files', () => {
  const js = ['a/package.json', 'bun.lockb', 'patches/@s+x+1.0.0.patch'];
  const python = [
    'a/uv.lock',
    'dev-requirements.in',
    'requirements.dev.txt',
    'requirements/ci.txt',
    'constraints.txt',
    'pylock.ci.toml',
  ];
  const paths = [
    ...js,
    ...python,
    'my-package.json',
    'tsconfig.json',
    'patches/fix.patch',
    'notes.txt',
    'requirements.md',
  ];
  expect(paths.filter(jsManifests.owns)).toEqual(js);
  expect(paths.filter(pythonManifests.owns)).toEqual(python);
});

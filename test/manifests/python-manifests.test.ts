import { expect, test } from 'vitest';
import { effectsOf, installed, summaryOf, withBomAndCrlf } from './harness.ts';
import { DISTRIBUTIONS, PYPROJECT, uvLock } from './samples.ts';

const environment = () => ({ sitePackages: installed(DISTRIBUTIONS) });
const append = (text, context) => summaryOf('pyproject.toml', PYPROJECT, PYPROJECT + text, context);

test.each([
  'description = "x"',
  'authors = [{ name = "x" }]',
  '[project.urls]\nHome = "https://example.com"',
  '[tool.ruff.lint]\nselect = ["E"]',
  '[[tool.mypy.overrides]]\nmodule = "x"',
  '[tool.tox.env.docs]\ncommands = []',
  '# a comment',
])('%j in pyproject.toml is no effect', async (text) => expect(await append(text)).toEqual([]));

test.each([
  ['requires-python = ">=3.12"', 'project.requires-python'],
  ['[project.entry-points.pytest11]\nx = "x"', 'project.entry-points'],
  ['[build-system]\nrequires = ["flit"]', 'build-system'],
  ['[tool.pytest.ini_options]\naddopts = "-x"', 'tool.pytest'],
  ['[tool.coverage.run]\nbranch = true', 'tool.coverage'],
  ['[tool.unheard-of]\nx = 1', 'tool.unheard-of'],
  ['[tool.poetry.dependencies]\npython = "^3.12"', 'tool.poetry.dependencies'],
  ['[dependency-groups]\ndev = [{ include-group = "test" }]', 'dependency-groups.dev'],
])('%j in pyproject.toml selects the project', async (text, key) => {
  expect(await append(text)).toEqual([`project .: changed "${key}"`]);
});

test.each([
  '[project.optional-dependencies]\nfast = ["Padlet_Core>=2"]',
  '[dependency-groups]\ntest = ["padlet-core"]',
  '[tool.poetry.group.test.dependencies]\npadlet-core = { version = "^2" }',
  '[tool.uv]\ndev-dependencies = ["padlet-core"]',
])('%j goes by package', async (text) => {
  expect(await append(text, environment())).toEqual(['top-level framekit', 'top-level padlet-core']);
});

test('a constraint finds its dependants in the lockfile', async () => {
  const files = { 'uv.lock': uvLock('1.0').replaceAll('padlet-core', 'idna') };
  expect(await append('[tool.uv]\nconstraint-dependencies = ["idna<2"]', { files })).toEqual([
    'top-level framekit',
    'library idna',
  ]);
});

test('with no lockfile and no environment, only a development tool does not widen', async () => {
  expect(await append('[dependency-groups]\ndev = ["ruff"]')).toEqual(['library ruff']);
  expect(await append('[dependency-groups]\ndev = ["idna"]')).toEqual([
    'project .: adds idna in "dependency-groups.dev", and no environment is installed to tell what uses that',
  ]);
});

test('order, spelling, a BOM and CRLF are no change', async () => {
  const after = PYPROJECT.replace('"framekit", "ticktock>=3"', '"TickTock >= 3", "framekit"');
  expect(await summaryOf('pyproject.toml', PYPROJECT, withBomAndCrlf(after))).toEqual([]);
});

test.each([
  ['pyproject.toml', PYPROJECT],
  ['setup.cfg', '[metadata]\nname = Board\nversion = 1.0\n'],
])('the version in %s reaches code that reads metadata', async (path, text) => {
  const importNames = ['importlib.metadata', 'importlib_metadata', 'pkg_resources'];
  expect(await effectsOf(path, text, text.replace('1.0', '1.1'))).toEqual([
    {
      kind: 'package',
      dir: '',
      name: 'board',
      importNames,
      role: 'library',
      reason: 'changed the version of board',
    },
  ]);
});

test.each([
  ['setup.cfg', '[flake8]\nmax-line-length = N\n[mypy-x.*]\nlevel = N\n[metadata]\nauthor = N', []],
  ['setup.cfg', '[tool:pytest]\ntimeout = N', ['project .: changed "tool:pytest"']],
  ['setup.cfg', '[options]\ninstall_requires =\n  framekit\n  ticktock>=N  # why', ['top-level ticktock']],
  ['tox.ini', '[testenv:lint]\ncommands = ruff N', []],
  ['tox.ini', '[testenv]\ndeps =\n  ticktock==N', ['top-level ticktock']],
  ['tox.ini', '[testenv]\ndeps =\n  py312: ticktock==N', ['project .: changed "testenv.deps"']],
  ['tox.ini', '[testenv]\nsetenv = SEED=N', ['project .: changed "testenv.setenv"']],
  ['Pipfile', '[packages]\nticktock = "==N"', ['top-level ticktock']],
  ['environment.yml', 'dependencies:\n  - python=3.12\n  - pip: [ticktock==N]', ['top-level ticktock']],
  ['environment.yml', 'dependencies: [python=3.N]', ['project .: changed "dependencies"']],
  ['setup.py', 'setup(version="N")', ['project .: changed how the project is installed']],
])('%s: %j', async (path, text, expected) => {
  expect(await summaryOf(path, text.replaceAll('N', '1'), text.replaceAll('N', '2'), environment())).toEqual(
    expected,
  );
});

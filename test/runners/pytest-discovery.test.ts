import { describe, expect, test } from 'vitest';
import { testsOf } from '../../src/model/suite.ts';
import { fnmatcher } from '../../src/runners/pytest/fnmatch.ts';
import { describeWithPython, PYTHON } from '../support/toolchains.ts';
import { collectedBy, PASSES, passing, project, suiteOf, testsByFolder } from './pytest-support.ts';

const DOCTEST = '"""\n>>> 1\n1\n\n"""\n';

describeWithPython('the listed tests are those that pytest collects', () => {
  const layout = {
    ...passing('test_top.py', 'a/test_a.py', 'a/deep/b_test.py', 'a/check_c.py', 'b/unit/test_d.py'),
    ...passing('build/test_e.py', '.hidden/test_f.py', 'odd (1)/test_g.py'),
    'b/test_notes.txt': DOCTEST,
    'b/guide.rst': DOCTEST,
    'test-requirements.txt': 'pytest\n',
  };
  const inA = ['a/deep/b_test.py', 'a/test_a.py'];

  test.each([
    ['no config', {}, [...inA, 'b/test_notes.txt', 'b/unit/test_d.py', 'odd (1)/test_g.py', 'test_top.py']],
    [
      'pytest.toml before pytest.ini',
      { 'pytest.toml': '[pytest]\ntestpaths = ["a"]', 'pytest.ini': '[pytest]\ntestpaths = b' },
      inA,
    ],
    [
      'a native table with globs',
      { 'pyproject.toml': '[tool.pytest]\ntestpaths = ["**/unit", "a/check_*.py", "build"]' },
      ['a/check_c.py', 'b/unit/test_d.py', 'build/test_e.py'],
    ],
    [
      'tox.ini with CRLF, past a pyproject.toml that is silent',
      {
        'pyproject.toml': '[project]\nname = "x"',
        'tox.ini': '[pytest]\r\npython_files =\r\n  check_*.py\r\n  unit/*.py\r\naddopts = -p no:doctest\r\n',
      },
      ['a/check_c.py', 'b/unit/test_d.py'],
    ],
    [
      'setup.cfg with ignores',
      {
        'setup.cfg':
          "[tool:pytest]\nnorecursedirs = a/deep .*\naddopts = -rA --ignore b --ignore-glob=*top.py --ignore='odd '(1)",
      },
      ['a/test_a.py', 'build/test_e.py'],
    ],
    [
      'paths, overrides and doctest globs in addopts',
      { 'pytest.ini': '[pytest]\naddopts = -xk "not build" -o python_files=*_d.py --doctest-glob=*.rst b' },
      ['b/guide.rst', 'b/unit/test_d.py'],
    ],
    [
      'doctest modules of a package named by --pyargs',
      {
        'pytest.ini': '[pytest]\npythonpath = src\ntestpaths = lib\naddopts = --pyargs --doctest-modules',
        'src/lib/__init__.py': DOCTEST,
        'src/lib/__main__.py': DOCTEST,
        'src/lib/core.py': DOCTEST,
      },
      ['src/lib/__init__.py', 'src/lib/core.py'],
    ],
  ])('%s', async (_title, config, expected) => {
    const repo = await project({ ...layout, ...config });
    const suite = await suiteOf(repo);
    expect(testsOf(suite).sort()).toEqual(expected);
    expect(await collectedBy(repo, suite.command)).toEqual(expected);
  });

  test('PYTEST_ADDOPTS and the configured command count too', async () => {
    const repo = await project({
      ...layout,
      'ci.ini': '\uFEFF[pytest]\npython_files = check_*.py *_test.py',
    });
    repo.env.PYTEST_ADDOPTS = '--ignore=a/deep';
    const suite = await suiteOf(repo, { command: 'TZ=UTC pytest -c ci.ini a -x' });
    expect(testsOf(suite)).toEqual(['a/check_c.py']);
    expect(suite).toMatchObject({ command: ['pytest', '-c', 'ci.ini', '-x'], env: { TZ: 'UTC' } });
    expect(suite.configFiles).toContain('ci.ini');
  });

  test("wildcards match as Python's do", async () => {
    const patterns = [
      '*',
      'a*b',
      '[!a]',
      '[]a]',
      '[!]',
      '[a-c]?',
      '[z-a]',
      '[',
      '{a,b}',
      '[\\]',
      '[^a]',
      '[a-]',
    ];
    const texts = ['a', 'b', 'a/b', ']', '[!]', 'bé', '[', '{a,b}', '\\', '^', '-', '!'];
    const script =
      'import sys, json, fnmatch; p, t = json.loads(sys.argv[1]); print(json.dumps([fnmatch.filter(t, x) for x in p]))';
    const { stdout } = await (await project({})).exec([
      PYTHON,
      '-c',
      script,
      JSON.stringify([patterns, texts]),
    ]);
    expect(patterns.map((pattern) => texts.filter(fnmatcher([pattern])))).toEqual(JSON.parse(stdout));
  });
});

describe('which folders are suites', () => {
  test('each project of a monorepo, with no test in two of them', async () => {
    const files = {
      'web/pytest.ini': '[pytest]\ntestpaths = tests',
      'jobs/pyproject.toml': '[project]\nname = "jobs"',
      'empty/pyproject.toml': '[project]\nname = "empty"',
      ...passing('web/tests/test_a.py', 'web/old/test_b.py', 'jobs/test_c.py', 'tools/test_d.py'),
    };
    expect(await testsByFolder(files)).toEqual({
      '': ['tools/test_d.py'],
      jobs: ['jobs/test_c.py'],
      web: ['web/tests/test_a.py'],
    });
    expect(await testsByFolder({ ...files, 'pytest.ini': '' })).toEqual({
      '': ['jobs/test_c.py', 'tools/test_d.py', 'web/old/test_b.py'],
      web: ['web/tests/test_a.py'],
    });
    expect(await testsByFolder(files, { dir: 'web', enabled: false }, { dir: 'tools' })).toEqual({
      jobs: ['jobs/test_c.py'],
      tools: ['tools/test_d.py'],
    });
  });

  test('not the examples and fixtures that the outer config leaves out', async () => {
    expect(
      await testsByFolder({
        'pytest.ini': '[pytest]\ntestpaths = tests\nnorecursedirs = fixtures attic',
        'examples/blog/pytest.ini': '',
        'tests/fixtures/app/pytest.ini': '',
        'attic/setup.py': '',
        'plugin/setup.py': '',
        ...passing('tests/test_a.py', 'examples/blog/test_b.py', 'tests/fixtures/app/test_c.py'),
        ...passing('attic/test_d.py', 'plugin/test_e.py'),
      }),
    ).toEqual({ '': ['tests/test_a.py'], plugin: ['plugin/test_e.py'] });
  });

  test('not a JavaScript repository with stray Python', async () => {
    const files = { 'package.json': {}, 'tools/gen.py': '', 'tools/test_drive.py': 'print(1)' };
    expect(await testsByFolder(files)).toEqual({});
  });

  test.each([
    [
      'pytest.ini',
      '[pytest]\nwords',
      'pytest.ini does not parse (line 2: expected `[section]` or `key = value`)',
    ],
    ['pyproject.toml', '[project', expect.stringMatching(/^pyproject.toml does not parse \(.+\)$/)],
    ['pytest.ini', '[pytest]\naddopts = @more.txt', 'pytest takes arguments from the file more.txt'],
  ])('%s that holds %j is doubted', async (name, text, doubt) => {
    expect((await suiteOf(await project({ [name]: text, 'test_a.py': PASSES }))).doubt).toEqual(doubt);
  });

  test('a Django project without pytest-django is unavailable', async () => {
    const repo = await project({ 'manage.py': 'import django', 'shop/tests.py': PASSES });
    const suite = await suiteOf(repo);
    expect(testsOf(suite)).toEqual(['shop/tests.py']);
    expect(suite.unavailable).toContain('install pytest-django');
  });
});

describe('what tests depend on besides their imports', () => {
  test('conftest files and packages, present or not, and conftests that act on the session', async () => {
    const { groups } = await suiteOf(
      await project({
        'conftest.py': '',
        'app/pytest.ini': '[pytest]\npythonpath = ../lib',
        'app/a/__init__.py': '',
        'app/b/conftest.py': 'import pytest_asyncio\ndef pytest_generate_tests(metafunc): ...',
        'app/c/conftest.py': 'from .hooks import *',
        'app/c/hooks.py': 'def pytest_collection_modifyitems(items): ...',
        ...passing('app/a/test_a.py', 'app/b/test_b.py'),
      }),
    );
    const shared = ['app/c/conftest.py', 'lib/sitecustomize.py'];
    expect(groups.map((group) => group.setupFiles)).toEqual([
      ['app/conftest.py', 'app/a/conftest.py', 'app/__init__.py', 'app/a/__init__.py', ...shared],
      ['app/conftest.py', 'app/b/conftest.py', 'app/b/__init__.py', ...shared],
    ]);
    expect(groups[0].imports).toEqual({ roots: ['lib'] });
    expect(groups[1].imports).toBe(groups[0].imports);
  });

  test('plugins, warning classes, settings modules and their config files', async () => {
    const local = ['kit/__init__.py', 'kit/plugin.py', 'alerts.py', 'site_settings.py', 'src/entry.py'];
    const suite = await suiteOf(
      await project({
        'pyproject.toml': [
          '[project.entry-points.pytest11]\nmine = "entry:plugin"',
          '[tool.pytest.ini_options]',
          'addopts = "-p kit.plugin -pOther_Plugin.main -p no:cacheprovider --cov kit"',
          'required_plugins = ["Pytest_Mock>=3"]',
          'filterwarnings = ["error", "ignore::alerts.Old"]',
          'DJANGO_SETTINGS_MODULE = "site_settings"',
          'env_files = [".env.test"]',
        ].join('\n'),
        ...Object.fromEntries(local.map((path) => [path, ''])),
        'test_a.py': PASSES,
        '.venv/pyvenv.cfg': '',
        '.venv/bin/python': '',
        '.venv/bin/pytest': '',
        '.venv/lib/python3.12/site-packages/AnyIO-4.0.dist-info/entry_points.txt':
          '[pytest11]\nanyio = anyio.pytest_plugin\n',
      }),
    );
    expect(suite.groups[0].setupFiles).toEqual(expect.arrayContaining(local));
    expect(suite.toolPackages).toEqual(['anyio', 'other-plugin', 'pytest', 'pytest-mock']);
    expect(suite.configFiles).toEqual([
      ...['pytest.toml', '.pytest.toml', 'pytest.ini', '.pytest.ini'],
      ...['.coveragerc', '.env.test'],
    ]);
  });
});

describe('how pytest is started', () => {
  const files = { 'app/pytest.ini': '', 'app/test_a.py': PASSES };

  test('from a virtualenv above the suite, whose editable installs are import roots', async () => {
    const site = '.venv/lib/python3.12/site-packages';
    const repo = await project({ ...files, '.venv/pyvenv.cfg': '', '.venv/bin/python': '' });
    repo.write({
      [`${site}/pytest/__init__.py`]: '',
      [`${site}/core.pth`]: `# note\r\nimport os\r\n${repo.root}/core/src\r\n/elsewhere\r\n`,
      [`${site}/__editable___kit_finder.py`]: `MAPPING: dict[str, str] = {'ns.kit': '${repo.root}/kit/ns/kit'}`,
    });
    const suite = await suiteOf(repo);
    expect(suite).toMatchObject({
      command: ['../.venv/bin/python', '-m', 'pytest'],
      interpreter: `${repo.root}/.venv/bin/python`,
      sitePackages: [`${repo.root}/${site}`],
    });
    expect(suite.groups[0].imports.roots).toEqual(['app', 'kit', 'core/src']);
  });

  test('from the active environment first, in the Windows layout too', async () => {
    const repo = await project({ ...files, 'venv/bin/python': '', 'venv/bin/pytest': '' });
    repo.write({ 'win/pyvenv.cfg': '', 'win/Scripts/python.exe': '', 'win/Lib/site-packages/pytest/x': '' });
    repo.env.VIRTUAL_ENV = `${repo.root}/win`;
    expect((await suiteOf(repo)).command).toEqual(['../win/Scripts/python.exe', '-m', 'pytest']);
  });

  test.each([
    ['uv', 'uv.lock', ['uv', 'run', '--frozen', '--group', 'tests', 'python', '-m', 'pytest']],
    ['poetry', 'poetry.lock', ['poetry', 'run', 'python', '-m', 'pytest']],
  ])('through %s where its lockfile holds pytest', async (manager, lockfile, command) => {
    const repo = await project({
      ...files,
      [`bin/${manager}`]: '',
      [lockfile]: '[[package]]\nname = "pytest"\n',
      'app/pyproject.toml': '[dependency-groups]\ntests = ["pytest>=8"]',
    });
    repo.env.PATH = `${repo.root}/bin:${repo.env.PATH}`;
    expect((await suiteOf(repo)).command).toEqual(command);
  });

  test('not at all where there is none', async () => {
    const repo = await project(files);
    await repo.sh('mkdir bin && ln -s "$(command -v git)" bin/git');
    repo.env.PATH = `${repo.root}/bin`;
    expect((await suiteOf(repo)).unavailable).toMatch(/^pytest was not found .* pip install pytest/);
  });
});

import { expect, test } from 'vitest';
import { pytest } from '../../src/runners/pytest/index.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { collectedBy, MUST_NOT_LOAD, PASSES, passing, project, suiteOf } from './pytest-support.ts';

describeWithPython('the printed commands', () => {
  test.each([
    {
      title: 'name the files, whatever they begin with',
      files: passing('-x/test_a.py', '@y/test_b.py', 'é z/test_c.py', 'test_d.py'),
      selected: ['-x/test_a.py', '@y/test_b.py', 'é z/test_c.py'],
      args: ['./-x/test_a.py', './@y/test_b.py', 'é z/test_c.py'],
    },
    {
      title: 'leave the others out where pytest would misread a name',
      files: passing('[id]/test_a.py', '[id]/test_b.py', 'other/deep/test_c.py'),
      selected: ['[id]/test_a.py'],
      args: ['--ignore=[id]/test_b.py', '--ignore=other'],
    },
    {
      title: 'do not override collect_ignore',
      files: {
        'pytest.ini': '[pytest]\ntestpaths = a b',
        'a/conftest.py': 'collect_ignore = ["test_old.py"]',
        'a/test_old.py': MUST_NOT_LOAD,
        ...passing('a/test_a.py', 'b/test_b.py'),
      },
      selected: ['a/test_a.py', 'a/test_old.py'],
      args: ['--ignore-glob=b/*'],
      collected: ['a/test_a.py'],
    },
    {
      title: "do not make tests of a doctest module's functions",
      files: {
        'pytest.ini': '[pytest]\naddopts = --doctest-modules',
        'net.py': 'def test_connection(host):\n    """\n    >>> 1\n    1\n    """\n',
        'test_a.py': PASSES,
      },
      selected: ['net.py'],
      args: ['--ignore=test_a.py'],
    },
    {
      title: 'keep the files that only a hook collects',
      files: {
        'conftest.py':
          'import pytest\ndef pytest_collect_file(file_path, parent):\n    if file_path.name == "spec.py":\n        return pytest.Module.from_parent(parent, path=file_path)\n',
        ...passing('a/spec.py', 'a/test_a.py'),
      },
      selected: [],
      args: ['--ignore=a/test_a.py'],
      collected: ['a/spec.py'],
    },
    {
      title: 'load the conftest that defines an option in addopts',
      files: {
        'pytest.ini': '[pytest]\naddopts = --fast',
        'tests/conftest.py':
          'def pytest_addoption(parser):\n    parser.addoption("--fast", action="store_true")\n',
        ...passing('tests/test_a.py', 'lib/test_b.py'),
      },
      selected: ['lib/test_b.py'],
      args: ['--ignore=tests/test_a.py'],
    },
    {
      title: "hold pytest to the suite's root",
      files: { 'conftest.py': '', 'a/pyproject.toml': '', ...passing('a/test_a.py', 'test_b.py') },
      selected: ['a/test_a.py'],
      args: ['--rootdir=.', '--confcutdir=.', 'a/test_a.py'],
    },
    {
      title: 'keep a whole run out of inner projects',
      files: { 'web/pytest.ini': '', ...passing('web/tests/test_a.py', 'test_b.py') },
      selected: undefined,
      args: ['--ignore=web'],
      collected: ['test_b.py'],
    },
    {
      title: 'lift the coverage threshold for a part of the suite',
      files: {
        'pytest.ini': '[pytest]\naddopts = --cov --cov-fail-under=100',
        ...passing('test_a.py', 'test_b.py'),
      },
      selected: ['test_a.py'],
      args: ['--cov-fail-under=0', 'test_a.py'],
    },
  ])('$title', async ({ files, selected, args, collected = selected }) => {
    const repo = await project(files);
    const suite = await suiteOf(repo);
    const commands = pytest.commands(suite, selected);
    expect(commands).toEqual([['python', '-m', 'pytest', ...args]]);
    expect(await collectedBy(repo, commands[0])).toEqual(collected);
  });

  test('fit 20,000 files on command lines', async () => {
    const suite = await suiteOf(await project(passing('test_a.py')));
    const files = Array.from({ length: 20_000 }, (_, index) => `tests/test_${index}.py`);
    suite.groups.push({ ...suite.groups[0], tests: files });
    const commands = pytest.commands(suite, files);
    expect(commands.flatMap((command) => command.slice(3))).toEqual(files);
    expect(commands.filter((command) => command.join(' ').length > 100_000)).toEqual([]);
    expect(pytest.commands(suite, [])).toEqual([]);
  });
});

import './built-probes.ts';
import { expect, test } from 'vitest';
import { pytest } from '../../src/runners/pytest/index.ts';
import { Project } from '../support/project.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { FAILS, MUST_NOT_LOAD, PASSES, passing, project, suiteOf } from './pytest-support.ts';

async function run(repo: Project, files?: string[], ...args: string[]) {
  const request = { root: repo.root, files, args, scratchDir: new Project().root };
  const outcome = await pytest.run(await suiteOf(repo), { ...request, signal: new AbortController().signal });
  return {
    ...outcome,
    outcomes: Object.fromEntries(outcome.results.map(({ id, outcome }) => [id, outcome])),
  };
}

const EVERY_OUTCOME = `
import pytest

@pytest.fixture
def bad_setup():
    raise RuntimeError("no database")

@pytest.fixture
def bad_teardown():
    yield
    raise RuntimeError("still open")

class TestCart:
    @pytest.mark.parametrize("text", ["a::b]", "é"])
    def test_ids(self, text): pass

@pytest.mark.xdist_group("one")
def test_fails(): assert 1 == 2
def test_setup(bad_setup): pass
def test_teardown(bad_teardown): pass
def test_skips(): pytest.skip("not today")
@pytest.mark.xfail
def test_xfail(): assert False
@pytest.mark.xfail(strict=True)
def test_xpass(): pass

def test_subtests(subtests):
    for number in (1, 2):
        with subtests.test(number=number):
            assert number == 2

def test_skipped_subtest(subtests):
    with subtests.test():
        pytest.skip()
`;

describeWithPython('running pytest', () => {
  test.each([[[]], [['-n2', '--dist=loadgroup']]])('reports every kind of outcome with %j', async (args) => {
    const files = {
      'app/test_all.py': EVERY_OUTCOME,
      'app/test_broken.py': 'import missing_module',
      'app/test_empty.py': '',
      'app/test_ignored.py': MUST_NOT_LOAD,
      'app/test_optional.py': 'import pytest\npytest.importorskip("missing_module")',
      'app/wrecked/test_inside.py': PASSES,
    };
    const repo = await project({
      ...files,
      'app/pytest.ini': '',
      'app/conftest.py': 'collect_ignore = ["test_ignored.py"]',
      'app/wrecked/conftest.py': MUST_NOT_LOAD,
      'app/test_unselected.py': MUST_NOT_LOAD,
    });
    const { outcomes, results, ...rest } = await run(repo, Object.keys(files), ...args);
    expect(outcomes).toEqual({
      'app/test_all.py::TestCart::test_ids[a::b]]': 'passed',
      'app/test_all.py::TestCart::test_ids[\\xe9]': 'passed',
      'app/test_all.py::test_fails': 'failed',
      'app/test_all.py::test_setup': 'errored',
      'app/test_all.py::test_teardown': 'errored',
      'app/test_all.py::test_skips': 'skipped',
      'app/test_all.py::test_xfail': 'skipped',
      'app/test_all.py::test_xpass': 'failed',
      'app/test_all.py::test_subtests': 'failed',
      'app/test_all.py::test_skipped_subtest': 'passed',
      'app/test_broken.py': 'errored',
      'app/test_optional.py': 'skipped',
      'app/wrecked/test_inside.py': 'errored',
    });
    expect(results.find(({ id }) => id.endsWith('test_fails')).message).toMatch(/^assert 1 == 2\n/);
    expect(rest).toEqual({ status: 1, reportedFiles: Object.keys(files) });
  });

  test('runs what discovery did not see, and skips files that testpaths names', async () => {
    const repo = await project({
      'pytest.ini': '[pytest]\ntestpaths = test_*.py',
      '.gitignore': 'test_generated.py',
      'test_unselected.py': MUST_NOT_LOAD,
      ...passing('test_a.py', 'test_generated.py'),
    });
    const { outcomes, status } = await run(repo, ['test_a.py']);
    expect(outcomes).toEqual({ 'test_a.py::test_it': 'passed', 'test_generated.py::test_it': 'passed' });
    expect(status).toBe(0);
  });

  test('an empty part of the suite passes, below the coverage threshold too', async () => {
    const repo = await project({
      '.coveragerc': '[report]\nfail_under = 100',
      'test_a.py': '',
      'test_b.py': PASSES,
    });
    expect(await run(repo, ['test_a.py'], '--cov=.')).toMatchObject({
      status: 0,
      reportedFiles: ['test_a.py'],
    });
  });

  test('a test that exits with 0 is an error, and later files are not reported', async () => {
    const repo = await project({
      ...passing('test_a.py', 'test_c.py'),
      'test_b.py': 'import os\ndef test_it(): os._exit(0)',
    });
    expect(await run(repo)).toMatchObject({
      outcomes: { 'test_a.py::test_it': 'passed', 'test_b.py::test_it': 'errored' },
      reportedFiles: ['test_a.py', 'test_b.py'],
      incomplete: 'pytest exited with status 0 in the middle of its run',
    });
    const underXdist = await run(repo, undefined, '-n1');
    expect(underXdist.outcomes).toEqual({
      'test_a.py::test_it': 'passed',
      'test_b.py::test_it': 'errored',
      'test_c.py::test_it': 'passed',
    });
  });

  test.each([
    ['-x', { 'test_a.py': FAILS }, ['test_a.py'], 'pytest stopped early (stopping after 1 failures)'],
    ['--no-such-option', {}, [], 'pytest exited with status 4 before it collected any test'],
    ['--collect-only', {}, [], '1 collected test did not run'],
    [
      '-q',
      { 'test_a.py': 'def test_it(): raise KeyboardInterrupt' },
      ['test_a.py'],
      'pytest was interrupted',
    ],
    [
      '-q',
      { 'test_a.py': 'import os\nos.kill(os.getpid(), 9)' },
      ['test_a.py'],
      'pytest was killed by SIGKILL',
    ],
    [
      '-q',
      { 'conftest.py': 'def pytest_collection_modifyitems(): 1 / 0' },
      [],
      'pytest had an internal error',
    ],
  ])('is incomplete with %s and %j', async (arg, files, reportedFiles, incomplete) => {
    const repo = await project({ ...files, 'test_z.py': PASSES });
    expect(await run(repo, undefined, arg)).toMatchObject({ reportedFiles, incomplete });
  });

  test('a pass after a rerun is marked', async () => {
    const repo = await project({
      // Reports as pytest-rerunfailures does.
      'conftest.py': `
from _pytest.runner import runtestprotocol

def pytest_report_teststatus(report):
    if report.outcome == "rerun":
        return "rerun", "R", "RERUN"

def pytest_runtest_protocol(item, nextitem):
    for is_last in (False, True):
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for report in runtestprotocol(item, nextitem=nextitem, log=False):
            if report.failed and not is_last:
                report.outcome = "rerun"
            item.ihook.pytest_runtest_logreport(report=report)
            if report.outcome == "rerun":
                break
    return True
`,
      'test_a.py': 'tries = []\ndef test_it():\n    tries.append(1)\n    assert len(tries) == 2',
    });
    expect((await run(repo)).results).toMatchObject([
      { id: 'test_a.py::test_it', outcome: 'passed', passedAfterRetry: true },
    ]);
  });

  test("respects the user's own paths", async () => {
    const repo = await project(passing('a/test_a.py', 'a/test_b.py', 'b/test_c.py', 'b/test_d.py'));
    const { outcomes, reportedFiles } = await run(
      repo,
      ['a/test_a.py', 'b/test_c.py'],
      'a',
      'b/test_d.py::test_it',
    );
    expect(Object.keys(outcomes)).toEqual(['a/test_a.py::test_it', 'b/test_d.py::test_it']);
    expect(reportedFiles).toEqual(['a/test_a.py', 'b/test_c.py', 'b/test_d.py']);
  });

  test('the tests, their children and nested pytest runs see nothing of the probe', async () => {
    const repo = await project({
      'pytest.ini': '[pytest]\naddopts = -p pytester',
      'test_a.py': `
import os, sys

def test_it(pytester):
    assert os.environ["PYTHONPATH"] == "lib"
    assert not any(os.path.exists(os.path.join(entry, "plan.json")) for entry in sys.path)
    pytester.makepyfile(test_inner="def test_inner(): assert False")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
`,
    });
    repo.env.PYTHONPATH = 'lib';
    expect((await run(repo)).outcomes).toEqual({ 'test_a.py::test_it': 'passed' });
  });
});

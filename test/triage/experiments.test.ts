import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { describeWithPython, IS_THOROUGH } from '../support/toolchains.ts';
import { BROKEN_PRICE, luckyRepository, PYTHON_SHOP, verdictsOf } from './support.ts';

const GREEN_SHOP = { ...PYTHON_SHOP, 'shop.py': PYTHON_SHOP['shop.py'].replace('"a"', '"b"') };
const breaking = (files) => ({ 'shop.py': files['shop.py'].replace('return 1', 'return 2') });

async function onBranch(files, edit, runsMain = true) {
  const lucky = await luckyRepository(files);
  if (runsMain) await lucky.project.json('run', '--all');
  await lucky.project.sh('git checkout -qb change');
  await lucky.project.commit(edit);
  return lucky;
}

describeWithPython('re-runs', () => {
  test('with no history all is unknown, and --verify settles it', async () => {
    const fresh = { 'tests/test_fresh.py': 'def test_it():\n    assert False\n' };
    const { project, jinx } = await onBranch(PYTHON_SHOP, { ...BROKEN_PRICE, ...fresh }, false);
    jinx('flake', 'outage');
    expect(new Set(Object.values(verdictsOf(await project.json('run', '--all'))))).toEqual(
      new Set(['unknown low']),
    );

    const verified = await project.json('triage', '--verify');
    expect([verdictsOf(verified), verified.warnings]).toEqual([
      {
        price: 'new_regression high',
        fresh: 'new_regression high',
        flake: 'flaky high',
        broken: 'pre_existing high',
        outage: 'pre_existing high',
      },
      [],
    ]);
    expect(await project.sh('git status --porcelain; git worktree list | wc -l')).toMatch(/^\s*1\n$/);
  });

  test.runIf(IS_THOROUGH)('a failure on the base counts only if the package came from the copy', async () => {
    const files = {
      'pytest.ini': '[pytest]\npythonpath = src\n',
      'src/shop/__init__.py': '',
      'src/shop/prices.py': 'def price():\n    return 1\n\n\ndef taxed():\n    from shop import tax\n',
      'src/shop/tax.py': 'RATE = 1\n',
      'tests/test_prices.py':
        'from shop.prices import price\n\n\ndef test_price():\n    assert price() == 2\n',
    };
    const verify = async (project) => {
      await project.json('run', '--all', '--no-trace');
      const { verdicts, warnings } = await project.json('triage', '--verify');
      return [verdicts[0].verdict, warnings];
    };
    const { project } = await onBranch(files, { 'src/shop/tax.py': 'RATE = 2\n' }, false);
    expect(await verify(project)).toEqual(['pre_existing', []]);

    const installed = new Project().write({
      'shop/__init__.py': '',
      'shop/prices.py': files['src/shop/prices.py'],
    });
    const other = await onBranch(
      { ...files, 'pytest.ini': '[pytest]\n' },
      { 'src/shop/tax.py': 'RATE = 2\n' },
      false,
    );
    other.project.env.PYTHONPATH = installed.root;
    await other.project.commit({ 'src/shop/prices.py': files['src/shop/prices.py'].replace('1', '3') });
    expect(await verify(other.project)).toEqual(['unknown', [expect.stringContaining('proves nothing')]]);
  });

  test('a test that another one now pollutes passes alone, and is still not flaky', async () => {
    const tests = `import shop


def test_polluter():
    shop.touch()


def test_victim():
    assert shop.STATE == []
`;
    const shop = (body) => ({ 'shop.py': `STATE = []\n\n\ndef touch():\n    ${body}\n` });
    const files = { ...PYTHON_SHOP, ...shop('pass'), 'tests/test_shop.py': tests };
    const { project } = await onBranch(files, shop('STATE.append(1)'));
    const rerun = ['--rerun-unknown', '1', '--rerun-verdicts', 'unknown,new_regression'];
    const [entry] = (await project.json('run', '--all', ...rerun)).verdicts;
    expect(entry.verdict).not.toBe('flaky');
    expect(entry.reasons).toContain('it passes alone, but failed again in its original order (1 time)');

    // Nor does a stored run of the victim alone excuse the next failure.
    expect((await project.json('run', '--all', '--', '-k', 'victim')).passed).toBe(true);
    expect((await project.json('run', '--all')).verdicts[0].verdict).not.toBe('flaky');
    expect((await project.thresher('flaky', 'list')).stdout).toBe('');
  });

  test('a test that is known to flake is excused only for that way of failing', async () => {
    const { project, jinx } = await luckyRepository(GREEN_SHOP);
    jinx('price');
    expect(verdictsOf(await project.json('run', '--all', '--rerun-unknown', '1'))).toEqual({
      price: 'flaky high',
    });
    await project.json('run', '--all');
    await project.sh('git checkout -qb change');

    await project.commit({ 'shop.py': GREEN_SHOP['shop.py'].replace('"b"', '"b" * 1') });
    jinx('price');
    expect((await project.json('run', '--all')).verdicts).toMatchObject([
      {
        verdict: 'flaky',
        reasons: [
          'it has flaked in this way 1 time in 90 days',
          'its trace shows that it runs no changed code',
        ],
      },
    ]);
    await project.commit({ 'shop.py': GREEN_SHOP['shop.py'].replace('return 1', 'return 0 + 1') });
    jinx('price');
    expect(verdictsOf(await project.json('run'))).toEqual({ price: 'unknown low' });
    await project.commit(breaking(GREEN_SHOP));
    const { verdicts } = await project.json('run');
    expect(verdicts).toMatchObject([{ verdict: 'new_regression' }]);
    expect(verdicts[0].reasons).toContain('it has flaked before, but never in this way');
  });

  test('known_flaky counts from the base, and --fail-on exits 4', async () => {
    const listing = { '.thresher.toml': 'known_flaky = ["tests/test_shop.py::test_outage"]\n' };
    const { project, jinx } = await onBranch(GREEN_SHOP, listing);
    await project.exec(['sh', '-c', 'git checkout -q main && git merge -q change && git checkout -qb later']);
    await project.commit({ 'notes.py': 'X = 1\n' });
    jinx('outage');
    await project.exec(['pytest', '-q', '--junitxml=junit.xml']);
    expect(verdictsOf(await project.json('triage', 'junit.xml'))).toEqual({ outage: 'flaky medium' });
    expect(
      (await project.thresher('triage', 'junit.xml', '--fail-on', 'new_regression,unknown')).status,
    ).toBe(0);

    const own = await project.thresher(
      'triage',
      'junit.xml',
      '--base',
      'main~1',
      '--fail-on',
      'New-Regression, unknown',
    );
    expect([own.status, own.stdout]).toEqual([4, expect.stringMatching(/^(?:unknown|new_regression) /)]);
  });

  test('record keeps its report through a re-run, and a re-run that cannot start is a warning', async () => {
    const files = {
      ...GREEN_SHOP,
      'pytest.ini': '[pytest]\npythonpath = .\naddopts = --junitxml=junit.xml\n',
    };
    const { project, jinx } = await luckyRepository(files);
    jinx('flake');
    await project.exec(['pytest', '-q']);
    const report = readFileSync(join(project.root, 'junit.xml'), 'utf8');

    const failed = await project.json(
      'record',
      'junit.xml',
      '--rerun-unknown',
      '2',
      '--rerun-arg=--no-such-flag',
    );
    expect([verdictsOf(failed), failed.warnings]).toEqual([
      { flake: 'unknown low' },
      [
        expect.stringMatching(
          /^The re-run has no result for tests\/test_shop.py::test_flake, so the verdict stands/,
        ),
      ],
    ]);
    const again = await project.json('record', 'junit.xml', '--rerun-unknown', '2');
    expect([again.created, verdictsOf(again)]).toEqual([false, { flake: 'flaky high' }]);
    expect(readFileSync(join(project.root, 'junit.xml'), 'utf8')).toBe(report);
  });

  test('re-runs keep to their limits, and to the code that was tested', async () => {
    const { project, jinx } = await luckyRepository(PYTHON_SHOP);
    jinx('outage');
    const limits = ['--rerun-unknown', '3', '--rerun-max-tests', '1', '--rerun-timeout-minutes', '0.0001'];
    expect((await project.json('run', '--all', ...limits)).warnings).toEqual([
      'Only 1 of 2 failures are run again. --rerun-max-tests allows more.',
      'The re-runs stopped after 0.0001 minutes. --rerun-timeout-minutes allows more.',
    ]);
    project.write(GREEN_SHOP);
    const later = await project.json('triage', '--verify');
    expect([verdictsOf(later), later.warnings]).toEqual([
      { broken: 'unknown low', outage: 'unknown low' },
      ['Nothing is run again, because this checkout is not what run 1 tested.'],
    ]);
  });

  test("quarantine takes no other branch's failure for the known one, and yields to --verify", async () => {
    const { project } = await onBranch(GREEN_SHOP, breaking(GREEN_SHOP));
    await project.json('run');
    const quarantine = async (branch: string) => {
      await project.sh(`git checkout -q ${branch}`);
      const { stdout } = await project.thresher(
        'quarantine',
        'add',
        'test_price',
        '--ticket',
        'T-1',
        '--json',
      );
      return JSON.parse(stdout).signatures.length;
    };
    expect([await quarantine('main'), await quarantine('change')]).toEqual([0, 1]);
    expect((await project.json('run', '--respect-quarantine')).passed).toBe(true);
    expect((await project.json('run', '--respect-quarantine', '--verify')).passed).toBe(false);
  });

  test('a file that no longer loads is a regression', async () => {
    const { project } = await onBranch(GREEN_SHOP, { 'shop.py': 'import missing\n' });
    const { status, stderr } = await project.thresher('run', '--fail-on', 'new_regression');
    expect(status).toBe(4);
    expect(stderr).toMatch(/failed: tests\/test_shop.py\n.* new_regression \(\w+\): it .*shop.py/);
  });
});

// Plants flakes, breakages of main and regressions in a pytest suite, and holds the verdicts against what was planted.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { crc32 } from 'node:zlib';
import { createRandom, shuffled } from '../src/audit/chance.ts';
import { dealFaults } from '../src/audit/faults.ts';
import { addTo } from '../src/model/collections.ts';
import { VERDICTS, type Verdict } from '../src/model/triage.ts';
import { inLab, type Lab } from '../src/operations/audit/lab.ts';
import type { RunReport } from '../src/operations/run/index.ts';
import type { Triage } from '../src/operations/triage/stored.ts';
import { openWorkspace } from '../src/operations/workspace.ts';
import { CLI, printHeader, printRow, TIMED_OUT, time } from './measure.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { failures: { type: 'string', default: '300' }, seed: { type: 'string', default: '1' } },
});
const [checkout] = positionals;
if (!checkout) throw new Error('Usage: triage.ts [--failures N] [--seed S] CHECKOUT');

const TRUTHS = {
  regression: 'new_regression',
  'regression in a flaky test': 'new_regression',
  'regression with the words of a flake': 'new_regression',
  'broken on main': 'pre_existing',
  flake: 'flaky',
} as const;
type Truth = keyof typeof TRUTHS;

interface Sample {
  truth: Truth;
  before: Verdict;
  after: Verdict;
  /** A fault may break hundreds of tests, which would leave the other faults no weight. */
  isCounted: boolean;
}

const MOST_OF_A_KIND_IN_A_RUN = 4;
const MOST_BROKEN_ON_MAIN = 8;
const CHANGES_PER_BREAKAGE = 6;
const RUN_LIMIT_MS = 90_000;

/** One test in eight is flaky, and fails one run in twenty. Only the number tells a flake from its lookalike. */
const CONFTEST = `

import os as _os, random as _random, zlib as _zlib, pytest as _pytest

@_pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    if _zlib.crc32(item.nodeid.partition("::")[2].encode()) % 8 == 0 and "STEADY" not in _os.environ:
        if _random.SystemRandom().random() < 0.05:
            raise TimeoutError(f"no answer after {_random.SystemRandom().randrange(1000, 2000)} ms")
    return result
`;
const FLAKE = /TimeoutError: no answer after 1\d{3} ms/;
const LOOKALIKE = 'raise TimeoutError("no answer after 2500 ms")';

const random = createRandom(values.seed);
const errorIn = (message: string | null): string =>
  (message?.match(/^E .*/gm) ?? []).join('\n').replace(/0x[\da-f]+|pytest-\d+/g, '');

async function measure(lab: Lab): Promise<Sample[]> {
  const { copy, targets, workspace, log } = lab;
  const thresher = <Report>(args: string[], env = {}, timeoutMs?: number): Report => {
    const argv = [process.execPath, CLI, ...args];
    const statuses = [0, 1, TIMED_OUT];
    const { status, stdout } = time({
      argv,
      cwd: copy.root,
      env: { ...lab.env, ...env },
      statuses,
      timeoutMs,
    });
    // What a command prints after its time is up is lost.
    return JSON.parse(status === TIMED_OUT ? '{}' : stdout);
  };
  /** No failures where the tests hang. */
  const run = (args: string[], env = {}): Partial<RunReport> =>
    thresher(['run', '--json', ...args], env, RUN_LIMIT_MS);
  const commit = async (): Promise<void> => {
    await copy.git('add', '--all');
    const author = ['-c', 'user.name=thresher', '-c', 'user.email=thresher@localhost'];
    await copy.git(...author, 'commit', '--quiet', '--no-gpg-sign', '--allow-empty', '--message=planted');
  };

  await copy.commitAll(workspace.repository, await workspace.checkout);
  const files = await copy.plainFiles();
  const conftest = files.find((path) => /^(?:tests?\/)?conftest\.py$/.test(path)) ?? 'conftest.py';
  await copy.write(new Map([[conftest, `${copy.read(conftest) ?? ''}${CONFTEST}`]]));
  await commit();
  const sound = (await copy.git('rev-parse', 'HEAD')).trim();
  const faults = dealFaults(copy, workspace.repository.root, targets, values.seed);
  const plantFault = async (): Promise<string> => {
    const { value: fault } = await faults.next();
    if (!fault || !(await copy.apply(fault.patch))) throw new Error('No fault is left to plant.');
    return `${fault.files[0]} ${fault.what}`;
  };
  const plantLookalike = async (): Promise<string> => {
    const sources = files.filter((path) => targets.isSource(path) && !targets.isSideline(path));
    const sites = sources.flatMap((path) => {
      const text = copy.read(path)?.toString() ?? '';
      return [...text.matchAll(/^( *)def [a-z].*:\n/gm)].map((match) => ({ path, text, match }));
    });
    const { path, text, match } = shuffled(sites, random)[0] as (typeof sites)[number];
    const end = match.index + match[0].length;
    await copy.write(
      new Map([[path, `${text.slice(0, end)}${match[1]}    ${LOOKALIKE}\n${text.slice(end)}`]]),
    );
    return `${path} ${match[0].trim()} times out`;
  };

  // What a fault breaks is tried with no flakes, and in a store of its own.
  const aside = { STEADY: '1', THRESHER_STATE_DIR: resolve(copy.root, '.git', 'aside') };
  const failingAnyway = new Set(run(['--all'], aside).failures?.map(({ test }) => test));
  const plantUntil = async (plant: () => Promise<string>, most: number): Promise<string> => {
    for (;;) {
      const what = await plant();
      const { failures = [] } = run(
        ['--no-reuse', '--base', 'HEAD', '--', `--maxfail=${failingAnyway.size + most + 1}`],
        aside,
      );
      const broken = failures.filter(({ test }) => !failingAnyway.has(test)).length;
      if (broken > 0 && broken <= most) return what;
      await copy.reset();
    }
  };

  log('Building a history of flakes.');
  thresher(['flaky', 'detect', '--json', '--runs', '8']);
  const samples: Sample[] = [];
  let onMain = new Map<string, string>();
  for (
    let change = 0;
    samples.filter(({ isCounted }) => isCounted).length < Number(values.failures);
    change++
  ) {
    await copy.git('checkout', '--quiet', '--force', 'main');
    if (change % CHANGES_PER_BREAKAGE === 0) {
      await copy.git('checkout', sound, '--', '.');
      await commit();
      log(`Main breaks: ${await plantUntil(plantFault, MOST_BROKEN_ON_MAIN)}`);
      await commit();
      onMain = new Map(
        run(['--all']).failures?.flatMap(({ test, message }) =>
          FLAKE.test(message ?? '') ? [] : [[test, errorIn(message)]],
        ),
      );
    }
    await copy.git('checkout', '--quiet', '-b', `change-${change}`);
    const what = await (change % 3 === 2 ? plantLookalike() : plantFault());
    await commit();
    const { failures, verdicts = [] } = run(['--all']);
    if (!failures) continue;
    const verified = thresher<Triage>(['triage', '--json', '--verify', '--rerun-max-tests', '100000']);
    const byTruth = new Map<Truth, string[]>();
    for (const { test, message } of failures) {
      const isFlakyTest = crc32(test.slice(test.indexOf('::') + 2)) % 8 === 0;
      const error = errorIn(message);
      const inFlaky = error.includes('after 2500 ms')
        ? 'regression with the words of a flake'
        : 'regression in a flaky test';
      const truth = FLAKE.test(error)
        ? 'flake'
        : onMain.get(test) === error
          ? 'broken on main'
          : isFlakyTest
            ? inFlaky
            : 'regression';
      addTo(byTruth, truth, test);
    }
    const [before, after] = [verdicts, verified.verdicts].map(
      (all) => new Map(all.map((one) => [one.test, one])),
    );
    for (const [truth, tests] of byTruth) {
      for (const [at, test] of shuffled(tests, random).entries()) {
        const [first, last] = [before?.get(test), after?.get(test)];
        if (!first || !last) throw new Error(`${test} got no verdict.`);
        samples.push({
          truth,
          before: first.verdict,
          after: last.verdict,
          isCounted: at < MOST_OF_A_KIND_IN_A_RUN,
        });
        for (const { verdict, reasons } of [first, last])
          if (verdict !== TRUTHS[truth] && (verdict !== 'unknown' || reasons === last.reasons))
            log(`  ${truth} called ${verdict}: ${test}: ${reasons.join('; ')}`);
      }
    }
    log(`Change ${change}, ${what}: ${failures.length} failed. ${verified.warnings.join(' ')}`);
  }
  return samples;
}

function printMatrix(samples: readonly Sample[]): void {
  const counted = samples.filter(({ isCounted }) => isCounted);
  printHeader('Planted', 'Failures', ...VERDICTS, ...VERDICTS.map((verdict) => `${verdict}, verified`));
  for (const truth of Object.keys(TRUTHS)) {
    const own = counted.filter((sample) => sample.truth === truth);
    const cells = (key: 'before' | 'after'): number[] =>
      VERDICTS.map((verdict) => own.filter((sample) => sample[key] === verdict).length);
    printRow(truth, own.length, ...cells('before'), ...cells('after'));
  }
  const regressions = samples.filter(({ truth }) => TRUTHS[truth] === 'new_regression');
  for (const [key, label] of [
    ['before', 'From history'],
    ['after', 'With --verify'],
  ] as const) {
    const right = counted.filter((sample) => sample[key] === TRUTHS[sample.truth]).length;
    const excused = regressions.filter((sample) => ['flaky', 'pre_existing'].includes(sample[key])).length;
    console.log(
      `\n${label}: ${right} of ${counted.length} right; ${excused} of all ${regressions.length} regression failures excused.`,
    );
    if (excused > 0) process.exitCode = 1;
  }
}

const caller = { cwd: resolve(checkout), signal: new AbortController().signal, progress: (): void => {} };
printMatrix(await inLab({ args: [], log: console.error }, await openWorkspace(caller), measure));

// Times `thresher run --all`, which records traces, beside the runner alone, and checks that both end alike.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { RunReport } from '../src/operations/run/index.ts';
import type { SelectionReport } from '../src/operations/select/index.ts';
import { CLI, printHeader, printRow, raceWarm, type Timing, time } from './measure.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '3' }, testmon: { type: 'boolean' } },
});

/** Tests may fail, so long as the same ones do. */
const statuses = [0, 1];

printHeader(
  'Checkout',
  'Passed',
  'Failed',
  'Skipped',
  'Same untraced',
  'Plain, ms',
  'Recording, ms',
  'Ratio',
  'testmon',
);
for (const checkout of positionals) {
  const cwd = resolve(checkout);
  const state = mkdtempSync(join(tmpdir(), 'thresher-bench-'));
  const env = {
    THRESHER_STATE_DIR: state,
    TESTMON_DATAFILE: join(state, 'testmon'),
    PYTHONDONTWRITEBYTECODE: '',
  };
  const thresher = (...args: string[]): Timing =>
    time({ argv: [process.execPath, CLI, ...args, '--all', '--json'], cwd, env, statuses });
  const { command }: SelectionReport = JSON.parse(thresher('select').stdout);
  const plain = (more = {}): Timing =>
    time({ argv: ['sh', '-c', command], cwd, env: { ...env, ...more }, statuses });

  const outcomeOf = ({ stdout }: Timing): string => {
    const { counts, failures }: RunReport = JSON.parse(stdout);
    return JSON.stringify([counts, failures.map(({ test }) => test).sort()]);
  };
  const untraced = outcomeOf(thresher('run', '--no-trace'));
  const traced = new Set<string>();
  const record = (): Timing => {
    const timing = thresher('run');
    traced.add(outcomeOf(timing));
    return timing;
  };
  const peers = values.testmon
    ? [() => plain({ PYTEST_ADDOPTS: `${process.env.PYTEST_ADDOPTS ?? ''} --testmon-noselect` })]
    : [];
  const [alone = 0, ours = 0, testmon] = raceWarm(Number(values.rounds), plain, record, ...peers);
  const [{ passed, failed, skipped }] = JSON.parse(untraced) as [RunReport['counts']];
  const isSame = traced.size === 1 && traced.has(untraced);
  const ratios = [ours, testmon].map((ms) => (ms === undefined ? '' : (ms / alone).toFixed(2)));
  printRow(basename(cwd), passed, failed, skipped, isSame ? 'yes' : 'NO', alone, ours, ...ratios);
  if (!isSame) process.exitCode = 1;
  rmSync(state, { recursive: true, force: true });
}

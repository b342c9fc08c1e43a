// Times `select` beside a peer, in checkouts that have their dependencies and an uncommitted edit to a source.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { SelectionReport } from '../src/operations/select/index.ts';
import { CLI, printHeader, printRow, race, type Timing, time } from './measure.ts';

const { values } = parseArgs({
  options: {
    vitest: { type: 'string' },
    jest: { type: 'string' },
    'jest-config': { type: 'string' },
    node: { type: 'string' },
    traced: { type: 'string' },
    pytest: { type: 'string' },
    rounds: { type: 'string', default: '9' },
  },
});

interface Contest {
  checkout: string | undefined;
  peer: string;
  argv(edited: string[]): string[];
  isCold?: boolean;
  /** Everything runs once first, with the edit put aside. */
  isTraced?: boolean;
}

const jestConfig = values['jest-config'] ? ['--config', values['jest-config']] : [];
const CONTESTS: Contest[] = [
  {
    checkout: values.vitest,
    peer: 'vitest list --changed --filesOnly',
    argv: () => ['node_modules/.bin/vitest', 'list', '--changed', '--filesOnly'],
  },
  {
    checkout: values.jest,
    peer: 'jest --findRelatedTests --listTests',
    argv: (edited) => [
      'node_modules/.bin/jest',
      ...jestConfig,
      '--listTests',
      '--findRelatedTests',
      ...edited,
    ],
  },
  { checkout: values.node, peer: 'node -e 0', argv: () => [process.execPath, '-e', '0'] },
  { checkout: values.traced, peer: 'node -e 0', argv: () => [process.execPath, '-e', '0'], isTraced: true },
  {
    checkout: values.pytest,
    peer: 'pytest --collect-only',
    argv: () => ['.venv/bin/python', '-m', 'pytest', '--collect-only', '-q'],
    isCold: true,
  },
];

printHeader('Checkout', 'Cache', 'Test files selected', 'select, ms', 'Peer', 'Peer, ms', 'Ratio');
for (const { checkout, peer, argv, isCold, isTraced } of CONTESTS) {
  if (checkout === undefined) continue;
  const cwd = resolve(checkout);
  const state = mkdtempSync(join(tmpdir(), 'thresher-bench-'));
  const select = (): Timing => {
    if (isCold) rmSync(state, { recursive: true, force: true });
    const argv = [process.execPath, CLI, 'select', '--json', '--base', 'HEAD'];
    return time({ argv, cwd, env: { THRESHER_STATE_DIR: state } });
  };
  if (isTraced) {
    time({ argv: ['git', 'stash'], cwd });
    try {
      time({
        argv: [process.execPath, CLI, 'run', '--all'],
        cwd,
        env: { THRESHER_STATE_DIR: state },
        statuses: [0, 1],
      });
    } finally {
      time({ argv: ['git', 'stash', 'pop'], cwd });
    }
  }
  const { mode, reason, tests, skipped, changed_files }: SelectionReport = JSON.parse(select().stdout);
  // A full run is chosen without a graph, and would flatter us.
  if (mode === 'full') throw new Error(`Nothing to measure in ${checkout}: ${reason}.`);
  const runPeer = (): Timing =>
    time({ argv: argv(changed_files), cwd, env: { PYTHONDONTWRITEBYTECODE: '' } });
  const [ours = 0, theirs = 0] = race(isCold ? 3 : Number(values.rounds), select, runPeer);
  const files = new Set(tests.map(({ file }) => file)).size;
  const share = `${files} of ${files + skipped.length}`;
  printRow(
    basename(cwd),
    isCold ? 'cold' : isTraced ? 'warm, traced' : 'warm',
    share,
    ours,
    `\`${peer}\``,
    theirs,
    (ours / theirs).toFixed(2),
  );
  rmSync(state, { recursive: true, force: true });
}

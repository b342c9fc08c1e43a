// Times the triage of a large matrix run that is already stored.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestResult } from '../src/model/result.ts';
import { openStore } from '../src/store/open.ts';
import type { NewRun } from '../src/store/store.ts';
import { CLI, printHeader, printRow, race, time } from './measure.ts';

const [TESTS, VARIANTS, FAILURES, RUNS_ON_MAIN] = [18_000, 22, 500, 5];
const TRACEBACK = `${'    a line of the traceback\n'.repeat(60)}E   AssertionError: `;

function resultsWith(isFailing: (test: number) => boolean): TestResult[] {
  return Array.from({ length: TESTS }, (_, test): TestResult => {
    const file = `tests/test_${test % 400}.py`;
    const failure = isFailing(test) && { outcome: 'failed' as const, message: `${TRACEBACK}case ${test}` };
    return { id: `${file}::test_case[${test}]`, file, outcome: 'passed', durationMs: test % 50, ...failure };
  });
}

const root = mkdtempSync(join(tmpdir(), 'thresher-bench-'));
try {
  execFileSync('git', ['init', '--quiet', root]);
  const store = await openStore(join(root, '.git', 'thresher'));
  let savingMs = 0;
  for (let leg = 0; leg < VARIANTS; leg++) {
    const save = (results: TestResult[], more: Partial<NewRun>): Promise<unknown> => {
      const usual = {
        repo: 'bench',
        source: 'record',
        trusted: false,
        complete: true,
        wholeFiles: [],
      } as const;
      return store.saveRun({ ...usual, variant: `leg ${leg}`, startedAt: new Date(), results, ...more });
    };
    const baseLine = Array.from({ length: RUNS_ON_MAIN }, (_, age) => `commit ${age}`);
    const onMain = resultsWith((test) => test < FAILURES / 4 && test % VARIANTS === leg);
    for (const commit of baseLine.toReversed()) await save(onMain, { branch: 'main', trusted: true, commit });
    const results = resultsWith((test) => test < FAILURES && test % VARIANTS === leg);
    const began = performance.now();
    const inquiry = { baseLine, windowDays: 90, leads: new Map() };
    await save(results, { branch: 'change', commit: 'change', ciRunId: '1', inquiry });
    savingMs += performance.now() - began;
  }
  await store.close();

  const triage = {
    argv: [process.execPath, CLI, 'triage', '--repo', 'bench', '--ci-run-id', '1', '--json'],
    cwd: root,
  };
  const { verdicts }: { verdicts: unknown[] } = JSON.parse(time(triage).stdout);
  const [ms = 0, nodeMs = 0] = race(
    11,
    () => time(triage),
    () => time({ argv: [process.execPath, '-e', '0'], cwd: root }),
  );
  printHeader('Verdicts', '`triage`, ms', '`node -e 0`, ms', 'Ratio', 'Storing one leg, ms');
  printRow(verdicts.length, ms, nodeMs, (ms / nodeMs).toFixed(2), savingMs / VARIANTS);
} finally {
  rmSync(root, { recursive: true, force: true });
}

// Times each view in Chromium, from a blank tab until nothing is loading, at 10,000 tests and at 100,000.
// Usage: tsx bench/ui.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median } from '../src/model/collections.ts';
import type { TestResult } from '../src/model/result.ts';
import { DAY_MS } from '../src/model/triage.ts';
import { openTeamDatabase } from '../src/store/team/index.ts';
import { launchChromium } from './browser.ts';
import { CLI, printHeader, printRow } from './measure.ts';
import { ADMIN_TOKEN, startReplica } from './team/replica.ts';

const SIZES = [10_000, 100_000];
const [RUNS, ROUNDS] = [20, 7];
const idOf = (at: number): string => `tests/area_${at % 500}/test_part_${at % 2000}.py::test_case_${at}`;
const VIEWS = {
  Overview: '/?',
  Runs: '/runs?',
  'A run': `/runs/${RUNS}?`,
  Tests: '/tests?',
  'Tests, the slowest': '/tests?sort=mean_s&',
  'Tests, searched': '/tests?search=area_7+case_1&',
  'A test': `/test?id=${encodeURIComponent(idOf(RUNS))}&`,
  Flaky: '/flaky?',
  'Hot spots': '/hot-spots?',
};

/** Every run has every test. Two runs share each commit and fail other tests, which makes flakes. */
async function fill(databaseUrl: string): Promise<void> {
  const { store } = await openTeamDatabase({ databaseUrl, connections: 1 });
  for (const size of SIZES) {
    for (let run = 1; run <= RUNS; run++) {
      const results = Array.from({ length: size }, (_, at): TestResult => {
        const ending =
          at >= run && at < run + 5
            ? { outcome: 'failed' as const, message: `Error ${'x'.repeat(at % 3)}` }
            : { outcome: 'passed' as const };
        return {
          id: idOf(at),
          file: idOf(at).split('::')[0],
          durationMs: (at * run * 7919) % 1009,
          ...ending,
        };
      });
      const commit = `c${Math.ceil(run / 2)}`;
      const selection = {
        mode: 'full' as const,
        reason: 'generated',
        is_shadow: false,
        selected_files: 2000,
        total_files: 2000,
        tests: [],
        test_count: size,
      };
      await store.saveRun({
        ...{
          repo: `${size}`,
          source: 'run',
          branch: 'main',
          trusted: true,
          complete: true,
          variant: '',
          wholeFiles: [],
        },
        ...{
          commit,
          tree: commit,
          code: commit,
          startedAt: new Date(Date.now() - (RUNS - run) * DAY_MS),
          results,
        },
        selection: {
          ...selection,
          changed_files: [`src/${run}.py`],
          costs: [{ file: `src/${run}.py`, kind: 'function bodies', time_s: run }],
        },
      });
    }
  }
  await store.close();
}

const folder = mkdtempSync(join(tmpdir(), 'thresher-bench-'));
const databaseUrl = `sqlite:${join(folder, 'server.db')}`;
await fill(databaseUrl);
const browser = await launchChromium();
const context = await browser.newContext({ bypassCSP: true });
await context.addInitScript(`localStorage.setItem('thresher-token', '${ADMIN_TOKEN}')`);

async function timeView(address: string): Promise<number> {
  const page = await context.newPage();
  await page.goto(address);
  const isShown = `document.querySelector('.card') && !document.querySelector('[aria-busy=true]') && performance.now()`;
  const ms = await (await page.waitForFunction(isShown)).jsonValue();
  if (await page.getByRole('alert').count()) throw new Error(`${address} shows an error`);
  await page.close();
  return ms as number;
}

printHeader(
  'View',
  '10,000 tests, ms',
  '100,000, ms',
  'Ratio',
  'First after a start: 10,000',
  '100,000',
  'Ratio',
);
for (const [name, path] of Object.entries(VIEWS)) {
  const server = await startReplica(CLI, databaseUrl);
  const rounds: number[][] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const times: number[] = [];
    for (const size of SIZES) times.push(await timeView(`${server.url}/#${path}repo=${size}`));
    rounds.push(times);
  }
  await server.stop();
  const [first = [], ...later] = rounds;
  const withRatio = ([small = 0, large = 0]: readonly number[]): (string | number)[] => [
    small,
    large,
    (large / small).toFixed(2),
  ];
  printRow(
    name,
    ...withRatio(SIZES.map((_, at) => median(later.map((times) => times[at] ?? 0)) ?? 0)),
    ...withRatio(first),
  );
}
await browser.close();
rmSync(folder, { recursive: true });

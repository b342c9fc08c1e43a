// Stores JUnit reports that come with no checkout, as from `curl`.
import { setImmediate } from 'node:timers/promises';
import { sumOf } from '../../model/collections.ts';
import { LONG_NAME, MOST_LONG_NAMES } from '../../model/long-names.ts';
import { type Counts, countOutcomes, numberRepeats, type TestResult } from '../../model/result.ts';
import { type QuarantineEntry, WINDOW_DAYS } from '../../model/triage.ts';
import { grouped } from '../../model/wording.ts';
import { parseJunit } from '../../reports/junit/parse.ts';
import { toResult } from '../../reports/junit/results.ts';
import { badReport, Refusal } from '../../reports/report-error.ts';
import type { NewRun, Store } from '../../store/store.ts';
import { digest } from '../../system/files.ts';
import { enforcePolicy, storedPolicy } from '../flaky/policy.ts';
import { legOf } from '../triage/conclude.ts';
import { reportVerdicts, type TriageReport } from '../triage/report.ts';

type Facts =
  | 'repo'
  | 'ciRunId'
  | 'attempt'
  | 'branch'
  | 'commit'
  | 'baseCommit'
  | 'variant'
  | 'shard'
  | 'trusted'
  | 'startedAt'
  | 'coveragePct';

export interface Upload extends Pick<NewRun, Facts> {
  reports: readonly { name: string; bytes: Uint8Array }[];
  /** Starts each test's ID, in place of the name of its `<testsuite>`. */
  suite?: string;
  /** The limit on a request, which holds for the IDs too: each repeats its suite's name. */
  maxBytes: number;
}

export interface Uploaded extends TriageReport {
  run_id: number;
  /** False where the same upload was already stored. */
  created: boolean;
  repo: string;
  trusted: boolean;
  counts: Counts;
}

const LONGEST_BASE_LINE = 500;
const LEAST_BYTES_PER_RESULT = 100;
/** Other requests are served between two of these. */
const CHUNK_BYTES = 256 * 1024;

export async function uploadReports(
  store: Store,
  { reports, suite, maxBytes, ...facts }: Upload,
): Promise<Uploaded> {
  const { repo, trusted, branch, commit, baseCommit } = facts;
  const results = await resultsInAll(reports, suite, maxBytes);
  const counts = countOutcomes(results);
  const run: NewRun = {
    ...facts,
    source: 'record',
    // No report shows that a run was whole, and these results have no files that a later selection could go by.
    complete: false,
    wholeFiles: [],
    results,
    reportDigest: digest(
      JSON.stringify([reports.map(({ bytes }) => digest(bytes)).sort(), suite, branch, commit]),
    ),
    problems:
      results.length === 0 ? [{ suite: suite ?? 'upload', message: 'The reports hold no tests.' }] : [],
  };
  if (counts.failed > 0 && baseCommit !== undefined) {
    const completed = await store.completedCommits(repo, run.variant, LONGEST_BASE_LINE);
    const baseLine = completed.includes(baseCommit)
      ? completed.slice(completed.indexOf(baseCommit))
      : [baseCommit];
    run.inquiry = { baseLine, windowDays: WINDOW_DAYS, leads: new Map() };
  }
  const { id, created } = await store.saveRun(run);
  const held = async (): Promise<QuarantineEntry[]> => {
    if (trusted) await enforcePolicy(store, repo, await storedPolicy(store, repo), {});
    return counts.failed > 0 ? store.quarantine(repo) : [];
  };
  const [quarantine, leg] = await Promise.all([held(), legOf(run, store, id)]);
  return {
    run_id: id,
    created,
    repo,
    trusted,
    counts,
    ...reportVerdicts([leg], quarantine, {}),
  };
}

async function resultsInAll(
  reports: Upload['reports'],
  suite: string | undefined,
  maxBytes: number,
): Promise<TestResult[]> {
  const read: TestResult[][] = [];
  let [bytes, longNames] = [0, 0];
  for (const report of reports) {
    const results = await resultsIn(report, suite);
    bytes += sumOf(results, ({ id }) => Math.max(id.length, LEAST_BYTES_PER_RESULT));
    longNames += sumOf(results, ({ id }) => Number(id.length > LONG_NAME));
    if (longNames > MOST_LONG_NAMES)
      throw badReport(
        report.name,
        `has more than ${MOST_LONG_NAMES} IDs of over ${grouped(LONG_NAME)} characters. Shorten the names.`,
      );
    if (bytes > maxBytes)
      throw badReport(report.name, 'has more tests, or longer IDs, than one upload may. Send it in parts.');
    read.push(results);
  }
  return numberRepeats(read.flat());
}

async function resultsIn({ name, bytes }: Upload['reports'][number], suite?: string): Promise<TestResult[]> {
  const report = await parseJunit(chunksOf(bytes)).catch((error: unknown) => {
    throw error instanceof Refusal ? badReport(name, error.message) : error;
  });
  if (report.damage) throw badReport(name, `${report.damage}, so nothing was stored. Send a whole report.`);
  const renamed = suite === undefined ? undefined : { name: suite, file: '', hostname: '' };
  return [...report.cases, ...report.suiteErrors].map((one) =>
    toResult(renamed ? { ...one, suite: renamed } : one),
  );
}

async function* chunksOf(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
    yield await setImmediate(bytes.subarray(at, at + CHUNK_BYTES));
}

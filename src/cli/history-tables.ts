// The rows of the views of history.
import { type Counts, describeCounts } from '../model/result.ts';
import { duration, grouped, headlineOf, listed } from '../model/wording.ts';
import type { ResultEntry, RunEntry } from '../operations/history/history.ts';
import type { BranchStats, FailureGroup, TestStats } from '../operations/history/stats.ts';
import type { Row } from './table.ts';

const STYLE_BY_OUTCOME = { passed: 'green', failed: 'red', errored: 'red', skipped: 'yellow' } as const;

export function toMinute(time: string): string {
  return time.slice(0, 16).replace('T', ' ');
}

export function countsRow(cells: Row['cells'], counts: Counts): Row {
  return {
    style: counts.failed > 0 ? 'red' : 'green',
    cells: { ...cells, RESULT: describeCounts(counts) || 'no tests' },
  };
}

export function runRow(run: RunEntry): Row {
  return countsRow(
    { ...originCells(run), SHARD: run.shard ?? '', TIME: duration(run.time_s * 1000) },
    run.counts,
  );
}

export function resultRow(result: ResultEntry): Row {
  return {
    style: STYLE_BY_OUTCOME[result.outcome],
    cells: {
      ...originCells(result),
      TIME: duration(result.time_s * 1000),
      RESULT: result.passed_after_retry ? 'passed on retry' : result.outcome,
      MESSAGE: result.message?.split('\n', 1)[0]?.slice(0, 100) ?? '',
    },
  };
}

export function statsRow(stats: TestStats): Row {
  return {
    style: STYLE_BY_OUTCOME[stats.last_outcome],
    cells: {
      MEAN: duration(stats.mean_s * 1000),
      MAX: duration(stats.max_s * 1000),
      RUNS: grouped(stats.runs),
      FAILURES: grouped(stats.failures),
      FLAKES: grouped(stats.flakes),
      RESULT: stats.last_outcome,
      TEST: stats.test,
    },
  };
}

export function branchRow(stats: BranchStats): Row {
  const cells = {
    BRANCH: stats.branch ?? '(detached)',
    RUNS: grouped(stats.runs),
    FAILED: grouped(stats.failed_runs),
    'LATEST (UTC)': toMinute(stats.last_started_at),
  };
  return countsRow(cells, stats.last_counts);
}

export function groupRow({ signature, failures, tests, first_run_id, last_run_id }: FailureGroup): Row {
  return {
    cells: {
      FAILURES: grouped(failures),
      RUNS: first_run_id === last_run_id ? String(last_run_id) : `${first_run_id} to ${last_run_id}`,
      SIGNATURE: headlineOf(signature) || '(no message)',
      TESTS: listed(tests, 1),
    },
  };
}

function originCells({ run_id, started_at, branch, commit, variant }: RunEntry | ResultEntry): Row['cells'] {
  return {
    RUN: String(run_id),
    'STARTED (UTC)': toMinute(started_at),
    BRANCH: branch ?? '',
    COMMIT: commit?.slice(0, 8) ?? '',
    VARIANT: variant,
  };
}

import type { Command } from 'commander';
import { duration, grouped } from '../../model/wording.ts';
import type { HistoryRequest, ResultEntry, RunEntry } from '../../operations/history.ts';
import { type Row, table } from '../table.ts';
import { inert, paint, print, printJson, tell } from '../terminal.ts';
import { toCount } from '../values.ts';

type Options = Omit<HistoryRequest, 'cwd' | 'test'> & { json?: boolean };

const EXAMPLES = `
Examples:
  thresher history
  thresher history test_total --branch main`;

export function registerHistory(program: Command): void {
  program
    .command('history')
    .description("List recent runs, or one test's results")
    .argument('[test]', "a test's ID, or a part of it that no other test has")
    .option('--repo <name>', "the repository's name (default: from the origin remote, or the folder)")
    .option('--branch <name>', 'only runs on this branch')
    .option('--variant <name>', 'only runs of this leg of a CI matrix')
    .option('--limit <n>', 'how many to list', toCount, 20)
    .option('--json', 'print the list as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (test: string | undefined, { json, ...options }: Options) => {
      const { history, scopeOf } = await import('../../operations/history.ts');
      const found = await history({ ...options, test, cwd: process.cwd() });
      if (json) {
        printJson(found);
      } else if ('test' in found) {
        print(paint('bold', inert(found.test)), table(found.results.map(resultRow)));
      } else if (found.runs.length > 0) {
        print(table(found.runs.map(runRow)));
      } else {
        const scope = scopeOf({ ...options, repo: found.repo });
        tell(`No run is stored for ${scope}. Store one with \`thresher run\` or \`thresher record\`.`);
      }
    });
}

function originCells({ run_id, started_at, branch, commit, variant }: RunEntry | ResultEntry): Row['cells'] {
  return {
    RUN: String(run_id),
    'STARTED (UTC)': started_at.slice(0, 16).replace('T', ' '),
    BRANCH: branch ?? '',
    COMMIT: commit?.slice(0, 8) ?? '',
    VARIANT: variant,
  };
}

function runRow(run: RunEntry): Row {
  const outcomes = Object.entries(run.counts).filter(([, count]) => count > 0);
  return {
    style: run.counts.failed > 0 ? 'red' : 'green',
    cells: {
      ...originCells(run),
      SHARD: run.shard ?? '',
      TIME: duration(run.time_s * 1000),
      RESULT: outcomes.map(([outcome, count]) => `${grouped(count)} ${outcome}`).join(', ') || 'no tests',
    },
  };
}

const STYLE_BY_OUTCOME = { passed: 'green', failed: 'red', errored: 'red', skipped: 'yellow' } as const;

function resultRow(result: ResultEntry): Row {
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

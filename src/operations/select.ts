import { realpathSync } from 'node:fs';
import { toRepositoryPath } from '../checkout/checkout.ts';
import { relativeTo } from '../model/paths.ts';
import {
  countSkippedTests,
  type Evidence,
  filesToRun,
  needsRunning,
  type Selection,
} from '../model/selection.ts';
import { runnerOf } from '../runners/index.ts';
import { rankTests } from '../selection/rank.ts';
import { shellQuote } from '../system/shell.ts';
import { checkRunnable, makePlan, type Plan, type PlanRequest } from './plan.ts';
import type { Workspace } from './workspace.ts';

export interface SelectionReport {
  mode: 'full' | 'selective';
  reason: string;
  /** Without a `name`, the whole file runs. `untraced` says why no trace could decide. */
  tests: {
    file: string;
    name?: string;
    rank: number;
    evidence: Evidence;
    reason: string;
    untraced?: string;
    runner: string;
  }[];
  /** A POSIX shell script, to be run from the folder that thresher was started in. */
  command: string;
  skipped: { file: string; reason: string }[];
  /** How many tests are left out of the files that run. */
  skipped_tests: number;
  /** A suite that runs `whole` may hold tests that are not listed. */
  suites: { runner: string; dir: string; selected: number; total: number; whole: string | null }[];
  base: string | null;
  changed_files: string[];
  warnings: string[];
}

export async function select(request: PlanRequest, workspace: Workspace): Promise<SelectionReport> {
  const plan = await makePlan(request, workspace);
  checkRunnable(plan);
  return reportOf(plan);
}

export function reportOf({ survey, selection, changes, warnings }: Plan): SelectionReport {
  const { mode, reason, suites } = selection;
  const here = toRepositoryPath(survey.repository.root, realpathSync(survey.cwd)) ?? '';
  return {
    mode,
    reason,
    tests: rankTests(selection).map(({ file, name, evidence, reason, untraced, suite }, index) => ({
      file,
      name,
      rank: index + 1,
      evidence,
      reason,
      untraced,
      runner: suite.runner,
    })),
    command: scriptFor(selection, here),
    skipped: suites.flatMap(({ skipped }) => [...skipped].map(([file, reason]) => ({ file, reason }))),
    skipped_tests: countSkippedTests(suites),
    suites: suites.map(({ suite: { runner, dir }, selected, skipped, whole }) => ({
      runner,
      dir,
      selected: selected.size,
      total: selected.size + skipped.size,
      whole: whole ?? null,
    })),
    base: survey.base.commit ?? null,
    changed_files: changes.map(({ path }) => path),
    warnings,
  };
}

/** Safe under `eval` too: it neither exits nor changes the shell's folder. */
function scriptFor({ suites }: Selection, here: string): string {
  const lines = suites.filter(needsRunning).flatMap((part) => {
    const { suite } = part;
    const runner = runnerOf(suite);
    const files = filesToRun(part);
    const variables = Object.entries(suite.env).map(([name, value]) => `${name}=${shellQuote(value)}`);
    const folder = relativeTo(here, suite.dir).replace(/^(?!\.\.?(?:\/|$))/, './');
    return runner.commands(suite, files, part.parts, part.builds).map((argv) => {
      const command = [...variables, ...argv.map(shellQuote)].join(' ');
      const placed = folder === '.' ? command : `(cd ${shellQuote(folder)} && ${command})`;
      return files && runner.emptyStatus ? `${placed} || test $? = ${runner.emptyStatus}` : placed;
    });
  });
  if (lines.length <= 1) return lines[0] ?? 'true';
  return ['failed=0', ...lines.map((line) => `${line} || failed=1`), 'test $failed = 0'].join('\n');
}

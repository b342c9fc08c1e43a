import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unique } from '../../model/collections.ts';
import { isFailure, type TestResult } from '../../model/result.ts';
import type { Suite } from '../../model/suite.ts';
import { findReports } from '../../reports/find-reports.ts';
import { salvageJunit } from '../../reports/junit/read.ts';
import { createResultMapper } from '../../reports/junit/results.ts';
import { endingOf, runAttached } from '../../system/process.ts';
import { shellQuote } from '../../system/shell.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';

export async function run(suite: Suite, { root, checkout, args, signal }: RunRequest): Promise<SuiteRun> {
  const cwd = join(root, suite.dir);
  const patterns = suite.details as string[];
  const line = suite.command.at(-1) as string;
  const before = stampsOf(cwd, patterns);
  const began = performance.now();
  const exit = await runAttached({
    argv: ['sh', '-c', [line, ...args.map(shellQuote)].join(' ')],
    cwd,
    signal,
  });
  const written = [...stampsOf(cwd, patterns)].flatMap(([path, stamp]) =>
    before.get(path) === stamp ? [] : path,
  );

  const toResults = createResultMapper(checkout);
  const results: TestResult[] = [];
  let incomplete = exit.problem && `\`${line}\` ${exit.problem}`;
  if (patterns.length > 0 && written.length === 0)
    incomplete ??= `it wrote no report to ${patterns.join(' or ')}`;
  for (const path of written) {
    const report = await salvageJunit(cwd, path);
    incomplete ??= report.problem;
    results.push(...toResults(report, [suite.dir, '']));
  }
  // Without a report that says so, the command itself is the test.
  if (results.length === 0 || (exit.status !== 0 && !results.some(({ outcome }) => isFailure(outcome)))) {
    const whole = { id: `${suite.dir || '.'}::${line}`, durationMs: performance.now() - began };
    results.push(
      exit.status === 0
        ? { ...whole, outcome: 'passed' }
        : { ...whole, outcome: 'failed', message: `\`${line}\` ${endingOf(exit)}` },
    );
  }
  return {
    results,
    reportedFiles: unique(results.flatMap(({ file }) => file ?? [])),
    status: exit.status,
    incomplete,
  };
}

export function reportPaths(suite: Suite, root: string): string[] {
  const cwd = join(root, suite.dir);
  return [...stampsOf(cwd, suite.details as string[]).keys()].map((path) => resolve(cwd, path));
}

/** A report that an earlier run left is none of this one's. */
function stampsOf(cwd: string, patterns: readonly string[]): Map<string, number> {
  const paths = patterns.flatMap((pattern) => {
    try {
      return findReports(cwd, [pattern]);
    } catch {
      return [];
    }
  });
  const existing = paths.filter((path) => existsSync(resolve(cwd, path)));
  return new Map(existing.map((path) => [path, statSync(resolve(cwd, path)).ctimeMs]));
}

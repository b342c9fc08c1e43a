// Gets coverage reports, by reading or by running, and puts them in the checkout's terms.

import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { ThresherError } from '../../model/errors.ts';
import { ancestorsOf, childOf, upFrom } from '../../model/paths.ts';
import { type Counts, countOutcomes, type TestResult } from '../../model/result.ts';
import { activeAmong, type Suite, suiteLabel } from '../../model/suite.ts';
import { parseCoverage, peek } from '../../reports/coverage/parse.ts';
import { createPlacer, type Placer } from '../../reports/coverage/place.ts';
import type { CoverageReport } from '../../reports/coverage/report.ts';
import { findAnyReports, findReports } from '../../reports/find-reports.ts';
import { readReport } from '../../reports/read-report.ts';
import { runnerOf } from '../../runners/index.ts';
import { runAttached } from '../../system/process.ts';
import { runGiven } from '../run/given.ts';
import type { Survey } from '../survey.ts';
import { fromRoot } from '../workspace.ts';

export interface PlacedReport {
  report: CoverageReport;
  /** The checkout's file for each path that has one. */
  places: Map<string, string>;
  hints: readonly string[];
  /** In milliseconds since 1970. */
  writtenAt: number;
}

export interface Gathered {
  reports: PlacedReport[];
  /** Where the tests ran here. */
  tests?: { counts: Counts; passed: boolean };
}

export async function readCoverage(survey: Survey, patterns: readonly string[]): Promise<Gathered> {
  const { cwd, checkout } = survey;
  const place = createPlacer(checkout);
  const inRepository = (path: string): string => fromRoot(survey, path) ?? '';
  const reports: PlacedReport[] = [];
  for (const path of findReports(cwd, patterns))
    reports.push(
      await readPlaced(cwd, path, place, [
        ...ancestorsOf(inRepository(path)).slice(0, -1),
        inRepository('.'),
        '',
      ]),
    );
  return { reports };
}

export async function measureCoverage(
  survey: Survey,
  args: readonly string[],
  warnings: string[],
): Promise<Gathered> {
  const place = createPlacer(survey.checkout);
  const reports: PlacedReport[] = [];
  const problems: string[] = [];
  let results: TestResult[] = [];
  for (const suite of activeAmong(survey.suites)) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'thresher-coverage-')));
    try {
      const measured = await measureSuite(survey, suite, folder, args);
      results = results.concat(measured.results);
      problems.push(...measured.problems);
      for (const path of measured.paths) {
        const within =
          toRepositoryPath(survey.repository.root, dirname(path)) ??
          childOf(suite.dir, relative(folder, dirname(path)));
        reports.push(await readPlaced('', path, place, upFrom(within.replace(/\/$/, ''))));
      }
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  if (reports.length === 0)
    throw new ThresherError(
      'no_runner',
      [...problems, 'No coverage was measured. You can also name reports to read.'].join(' '),
    );
  warnings.push(...problems);
  const counts = countOutcomes(results);
  return { reports, tests: { counts, passed: counts.failed === 0 && problems.length === 0 } };
}

async function measureSuite(
  survey: Survey,
  suite: Suite,
  folder: string,
  args: readonly string[],
): Promise<{ results: TestResult[]; paths: string[]; problems: string[] }> {
  const { repository, signal } = survey;
  const label = suiteLabel(suite);
  const way = suite.unavailable ? undefined : runnerOf(suite).measuring?.(suite, folder, repository.root);
  if (!way) {
    const problem = `${label} is not measured: ${suite.unavailable ?? 'thresher knows no coverage tool for it'}.`;
    return { results: [], paths: [], problems: [problem] };
  }
  survey.progress(`measuring ${label}`);
  const { env, dir } = way.suite ?? suite;
  const began = Date.now();
  const { results, shortfalls } = await runGiven({ ...survey, suites: [way.suite ?? suite] }, 'all', () => [
    ...way.args,
    ...args,
  ]);
  for (const argv of way.afterwards ?? [])
    await runAttached({ argv, cwd: join(repository.root, dir), env, signal });
  const paths =
    way.reports?.filter((path) => existsSync(path) && statSync(path).mtimeMs >= began) ??
    findAnyReports(folder, ['**/*.{json,info,out,xml}']).map((path) => join(folder, path));
  return {
    results,
    paths,
    problems: [...shortfalls, ...(paths.length > 0 ? [] : [`${label} wrote no coverage. ${way.advice}.`])],
  };
}

async function readPlaced(
  cwd: string,
  path: string,
  place: Placer,
  hints: readonly string[],
): Promise<PlacedReport> {
  const report = await readReport(cwd, path, async (chunks) => parseCoverage(await peek(chunks)));
  // coverage.py measures all that runs, unless the project names its sources.
  for (const file of report.files.keys())
    if (/[\\/]thresher_probe\.py$/.test(file)) report.files.delete(file);
  return { report, places: place(report, hints), hints, writtenAt: statSync(resolve(cwd, path)).mtimeMs };
}

// Says which lines no test runs, in all and in the change.
import { addedLines } from '../../change/line-edits.ts';
import { isSource } from '../../change/roles.ts';
import { getOrCreate, sumOf } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import type { Counts } from '../../model/result.ts';
import { isTestSide } from '../../model/test-side.ts';
import { counted, listed } from '../../model/wording.ts';
import { countLines, type Lines } from '../../reports/coverage/report.ts';
import { noteCoverage } from '../risk/records.ts';
import { type Survey, type SurveyRequest, takeSurvey } from '../survey.ts';
import type { Workspace } from '../workspace.ts';
import { measureCoverage, type PlacedReport, readCoverage } from './gather.ts';
import { type Upload, uploadCoverage } from './upload.ts';

export interface CoverageRequest extends SurveyRequest {
  /** Files or globs. Without any, the tests run. */
  reports?: readonly string[];
  /** Report on the change too, from `base` or the usual one. */
  changed?: boolean;
  /** Store each test's files as evidence for selection. */
  upload?: boolean;
  suite?: string;
  main?: boolean;
}

export interface FileCoverage {
  file: string;
  coverage_percent: number;
  /** The lines that can run. */
  num_statements: number;
  covered_lines: number;
  uncovered_line_count: number;
  uncovered_lines: number[];
}

export interface ChangeCoverage {
  base: string;
  /** Of the changed lines that can run. Null where there are none. */
  coverage_percent: number | null;
  total_lines: number;
  covered_lines: number;
  files: { file: string; uncovered_lines: number[] }[];
  /** Changed sources that are in no report, as when no test loads them. */
  unmeasured_files: string[];
}

export interface CoverageAnalysis {
  /** Null, like `counts`, where reports were read. */
  tests_passed: boolean | null;
  counts: Counts | null;
  overall_coverage_percent: number | null;
  total_statements: number;
  total_covered_lines: number;
  total_uncovered_lines: number;
  change: ChangeCoverage | null;
  /** Worst first. */
  files: FileCoverage[];
  uploaded: Upload | null;
  warnings: string[];
}

export async function analyzeCoverage(
  request: CoverageRequest,
  workspace: Workspace,
): Promise<CoverageAnalysis> {
  const { reports: patterns = [], args = [] } = request;
  const survey = await takeSurvey(request, workspace);
  const wantsChange = request.changed || request.base !== undefined;
  if (wantsChange && 'problem' in survey.base)
    throw new ThresherError('usage', `The changed lines are not known, because ${survey.base.problem}.`);
  if (request.upload && patterns.length === 0)
    throw new ThresherError(
      'usage',
      '--upload needs reports with per-test coverage. `thresher run` records traces by itself.',
    );
  const warnings: string[] = [];
  const { reports, tests } =
    patterns.length > 0
      ? await readCoverage(survey, patterns)
      : await measureCoverage(survey, args, warnings);
  const strangers = reports.flatMap(({ report, places }) =>
    [...report.files.keys()].filter((path) => !places.has(path)),
  );
  if (strangers.length > 0)
    warnings.push(
      `This checkout has no file for ${counted(strangers.length, 'path')} of the reports: ${listed(strangers)}.`,
    );

  const merged = merge(reports);
  const { covered, total } = countLines(merged.values());
  const files = [...merged].flatMap(([file, lines]) => (lines.size > 0 ? toFileCoverage(file, lines) : []));
  files.sort(
    (one, other) =>
      one.coverage_percent - other.coverage_percent || other.uncovered_line_count - one.uncovered_line_count,
  );
  if (args.length === 0) noteCoverage(survey.repository, files);
  return {
    tests_passed: tests?.passed ?? null,
    counts: tests?.counts ?? null,
    overall_coverage_percent: percentOf(covered, total),
    total_statements: total,
    total_covered_lines: covered,
    total_uncovered_lines: total - covered,
    change: wantsChange ? await coverageOfChange(survey, merged) : null,
    files,
    uploaded: request.upload ? await uploadCoverage(survey, reports, request, warnings) : null,
    warnings,
  };
}

function merge(reports: readonly PlacedReport[]): Map<string, Lines> {
  const merged = new Map<string, Lines>();
  for (const { report, places } of reports)
    for (const [path, lines] of report.files) {
      const all = getOrCreate(merged, places.get(path) ?? path, () => lines);
      if (all !== lines) for (const [line, isHit] of lines) all.set(line, isHit || all.get(line) === true);
    }
  return merged;
}

function toFileCoverage(file: string, lines: Lines): FileCoverage {
  const uncovered = [...lines]
    .flatMap(([line, isHit]) => (isHit ? [] : line))
    .sort((one, other) => one - other);
  const covered = lines.size - uncovered.length;
  return {
    file,
    coverage_percent: percentOf(covered, lines.size) ?? 0,
    num_statements: lines.size,
    covered_lines: covered,
    uncovered_line_count: uncovered.length,
    uncovered_lines: uncovered,
  };
}

async function coverageOfChange(
  { base, snapshot, checkout }: Survey,
  merged: ReadonlyMap<string, Lines>,
): Promise<ChangeCoverage | null> {
  if (!snapshot || base.commit === undefined) return null;
  const isCode = (path: string): boolean => (merged.has(path) || isSource(path)) && !isTestSide(path);
  const changed = [...(await addedLines(snapshot, checkout, isCode))].filter(([, lines]) => lines.length > 0);
  const measured = changed.map(([file, lines]) => ({
    file,
    total: lines.filter((line) => merged.get(file)?.has(line)).length,
    uncovered: lines.filter((line) => merged.get(file)?.get(line) === false),
  }));
  const total = sumOf(measured, (file) => file.total);
  const covered = total - sumOf(measured, ({ uncovered }) => uncovered.length);
  return {
    base: base.commit,
    coverage_percent: percentOf(covered, total),
    total_lines: total,
    covered_lines: covered,
    files: measured
      .filter(({ uncovered }) => uncovered.length > 0)
      .sort((one, other) => other.uncovered.length - one.uncovered.length)
      .map(({ file, uncovered }) => ({ file, uncovered_lines: uncovered })),
    unmeasured_files: changed.flatMap(([file]) => (merged.has(file) ? [] : file)),
  };
}

/** Rounded down, so that 100 means every line. */
function percentOf(part: number, whole: number): number | null {
  return whole > 0 ? Math.floor((part * 10_000) / whole) / 100 : null;
}

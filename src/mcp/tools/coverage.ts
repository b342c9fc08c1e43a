import { z } from 'zod';
import { ThresherError } from '../../model/errors.ts';
import { lineRanges, listed } from '../../model/wording.ts';
import { analyzeCoverage } from '../../operations/coverage/index.ts';
import { BASE_REF, RUNS_TESTS, TEXTS, tool } from '../tool.ts';

const MOST_RANGES = 40;
const PERCENT = z.number().nullable();
const UNCOVERED = { file: z.string(), uncovered_lines: z.string().describe('Such as "3-5, 9"') };

export const analyzeCoverageTool = tool({
  name: 'analyze_coverage',
  title: 'Analyze coverage',
  description:
    "Lists the lines that no test runs: by file, worst first, or with `changed` those of the change. It runs every test under the project's own coverage tool, unless you give reports.",
  annotations: RUNS_TESTS,
  input: {
    changed: z.boolean().optional().describe('List only the changed lines'),
    base_ref: BASE_REF,
    path: z.string().min(1).optional().describe('List only the files whose path holds this text'),
    report_paths: z
      .array(z.string().min(1))
      .min(1)
      .optional()
      .describe('lcov, Cobertura, JaCoCo, coverage.py, Istanbul or Go reports'),
  },
  output: {
    tests_passed: z.boolean().nullable(),
    overall_coverage_percent: PERCENT,
    total_statements: z.number(),
    total_covered_lines: z.number(),
    change: z
      .object({
        coverage_percent: PERCENT,
        total_lines: z.number(),
        covered_lines: z.number(),
        unmeasured_files: TEXTS.describe('No test loads them'),
      })
      .optional(),
    files: z.array(z.object({ ...UNCOVERED, coverage_percent: z.number().optional() })),
  },
  async run({ changed, base_ref: base, path: given = '', report_paths: reports }, call) {
    const analysis = await analyzeCoverage(
      { changed, base, reports: reports && call.reports(reports) },
      call,
    );
    const {
      tests_passed,
      overall_coverage_percent,
      total_statements,
      total_covered_lines,
      change,
      warnings,
    } = analysis;
    const path = given
      .replaceAll('\\', '/')
      .replace(`${call.cwd.replaceAll('\\', '/')}/`, '')
      .replace(/^\.(?:\/|$)/, '');
    if (!analysis.files.some(({ file }) => file.includes(path)))
      throw new ThresherError(
        'usage',
        `No measured file has "${path}" in its path. Perhaps no test loads it.`,
      );
    const listing: { file: string; uncovered_lines: number[]; coverage_percent?: number }[] =
      change?.files ?? analysis.files;
    const files = listing
      .filter(({ file, uncovered_lines }) => file.includes(path) && uncovered_lines.length > 0)
      .map(({ file, coverage_percent, uncovered_lines }) => ({
        file,
        coverage_percent,
        uncovered_lines: listed(lineRanges(uncovered_lines), path ? Number.POSITIVE_INFINITY : MOST_RANGES),
      }));
    const hasGaps = files.length > 0 || Boolean(change?.unmeasured_files.length);
    return {
      tests_passed,
      overall_coverage_percent,
      total_statements,
      total_covered_lines,
      change: change
        ? {
            coverage_percent: change.coverage_percent,
            total_lines: change.total_lines,
            covered_lines: change.covered_lines,
            unmeasured_files: change.unmeasured_files,
          }
        : undefined,
      files,
      warnings,
      next: [
        tests_passed === false &&
          'Some tests failed, so lines may look untested that are not: run_tests says which.',
        hasGaps
          ? 'Add tests for these lines, then call run_tests. `path` narrows this list.'
          : 'The tests run every line that was asked about.',
      ]
        .filter(Boolean)
        .join(' '),
    };
  },
});

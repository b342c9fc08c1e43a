import { sumOf } from '../model/collections.ts';
import { isFailure, type Outcome } from '../model/result.ts';
import { toSeconds } from '../model/wording.ts';
import { parseCoverage, peek } from '../reports/coverage/parse.ts';
import { type CoverageFormat, type CoverageReport, countLines } from '../reports/coverage/report.ts';
import { parseJunit } from '../reports/junit/parse.ts';
import { type JunitCase, type JunitReport, suiteNames } from '../reports/junit/report.ts';
import { readReport } from '../reports/read-report.ts';

export interface CoverageInspection {
  file: string;
  format: CoverageFormat;
  files: number;
  covered_lines: number;
  total_lines: number;
  /** For Go, whose own figure is of these. */
  covered_statements?: number;
  total_statements?: number;
  /** How many have coverage of their own. */
  tests: number;
}

export interface Inspection {
  file: string;
  format: 'junit';
  tests: number;
  passed: number;
  failed: number;
  errored: number;
  skipped: number;
  /** A part of `passed`. */
  passed_after_retry: number;
  /** Errors outside any case. They are in no other count. */
  suite_errors: number;
  time_s: number;
  /** The file is cut off or malformed, and the counts cover what came before the damage. */
  incomplete: boolean;
  problem: string | null;
  failures: { suite: string; classname: string; name: string; outcome: Outcome; message: string | null }[];
}

/** Says what a report holds. It needs no repository and stores nothing. */
export function inspect(cwd: string, file: string): Promise<Inspection | CoverageInspection> {
  return readReport(cwd, file, async (chunks) => {
    const opened = await peek(chunks);
    return opened.syntax
      ? ofCoverage(file, await parseCoverage(opened))
      : ofJunit(file, await parseJunit(opened.chunks));
  });
}

function ofCoverage(file: string, { format, files, statements, tests }: CoverageReport): CoverageInspection {
  const { covered, total } = countLines(files.values());
  return {
    file,
    format,
    files: files.size,
    covered_lines: covered,
    total_lines: total,
    covered_statements: statements?.covered,
    total_statements: statements?.total,
    tests: tests.size,
  };
}

function ofJunit(file: string, { cases, suiteErrors, damage }: JunitReport): Inspection {
  const count = (outcome: Outcome): number => cases.filter((it) => it.outcome === outcome).length;
  return {
    file,
    format: 'junit',
    tests: cases.length,
    passed: count('passed'),
    failed: count('failed'),
    errored: count('errored'),
    skipped: count('skipped'),
    passed_after_retry: cases.filter((it) => it.passedAfterRetry).length,
    suite_errors: suiteErrors.length,
    time_s: toSeconds(1000 * sumOf(cases, ({ seconds }) => seconds)),
    incomplete: damage !== undefined,
    problem: damage ? `${file} ${damage}` : null,
    failures: [...cases, ...suiteErrors].filter(({ outcome }) => isFailure(outcome)).map(toFailure),
  };
}

function toFailure(testCase: JunitCase): Inspection['failures'][number] {
  const { classname, name, outcome, message } = testCase;
  return { suite: suiteNames(testCase).join(' > '), classname, name, outcome, message: message ?? null };
}

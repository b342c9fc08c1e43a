import { getOrCreate } from '../../model/collections.ts';
import { grouped } from '../../model/wording.ts';
import { Refusal } from '../report-error.ts';

export type CoverageFormat = 'lcov' | 'cobertura' | 'jacoco' | 'coverage.py' | 'istanbul' | 'go' | 'per-test';

/** Whether each line that can run did. */
export type Lines = Map<number, boolean>;

const MOST_LINES = 10_000_000;

/** Paths and tests are as the report writes them. */
export class CoverageReport {
  readonly format: CoverageFormat;
  readonly files = new Map<string, Lines>();
  /** The folders that relative paths start from, where it says. */
  readonly roots: string[] = [];
  /** The files that each test ran. */
  readonly tests = new Map<string, Set<string>>();
  /** By file, the lines that ran in a fixture or at import, which any test may have the good of. */
  readonly sharedLines = new Map<string, number[]>();
  /** For Go, which counts these and not lines. */
  statements?: { covered: number; total: number };
  #noted = 0;

  constructor(format: CoverageFormat) {
    this.format = format;
  }

  linesOf(path: string): Lines {
    return getOrCreate(this.files, path, () => new Map());
  }

  /** A line is covered if any record of it has a hit. */
  note(lines: Lines, line: number, isHit: boolean): void {
    if (!Number.isSafeInteger(line) || line < 0)
      throw new Refusal('has a line with no number. Write it again.');
    checkLineCount(++this.#noted);
    lines.set(line, isHit || lines.get(line) === true);
  }

  filesOf(test: string): Set<string> {
    return getOrCreate(this.tests, test, () => new Set());
  }
}

export function checkLineCount(count: number): void {
  if (count > MOST_LINES)
    throw new Refusal(`has more than ${grouped(MOST_LINES)} lines of code. Split it by package.`);
}

export function countLines(files: Iterable<Lines>): { covered: number; total: number } {
  let [covered, total] = [0, 0];
  for (const lines of files) {
    total += lines.size;
    for (const isHit of lines.values()) covered += Number(isHit);
  }
  return { covered, total };
}

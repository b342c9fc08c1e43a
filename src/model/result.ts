import type { Way } from './signature.ts';
import { grouped } from './wording.ts';

/** `errored` is a failure outside the test's own body: a file that did not load, a broken fixture, a crash. */
export type Outcome = 'passed' | 'failed' | 'errored' | 'skipped';

export interface TestResult {
  /**
   * `file::name`, the same from `run` and `record`. A result for a whole file, such as one that did not
   * load, has the file alone. A report that cannot be mapped to files gives `suite::classname.name`.
   */
  id: string;
  file?: string;
  outcome: Outcome;
  durationMs: number;
  /** Why it did not pass. */
  message?: string;
  /** Worked out from the message where the test's source is at hand. */
  way?: Way;
  passedAfterRetry?: boolean;
  /** It counts as skipped, but it ran. */
  failedAsExpected?: boolean;
}

export type TestName = Pick<TestResult, 'id' | 'file'>;

export function isFailure(outcome: Outcome): boolean {
  return outcome === 'failed' || outcome === 'errored';
}

export function testId(file: string, name: string, project?: string): string {
  return `${name ? `${file}::${name}` : file}${project ? ` [${project}]` : ''}`;
}

export function nameInId(id: string, file: string): string {
  return id.slice(file.length + '::'.length);
}

/** Keeps IDs apart where a name repeats: the second is `name #2`. */
export function numberRepeats(results: readonly TestResult[]): TestResult[] {
  const taken = new Set<string>();
  const lastNumber = new Map<string, number>();
  return results.map((result) => {
    let id = result.id;
    while (taken.has(id)) {
      const number = (lastNumber.get(result.id) ?? 1) + 1;
      lastNumber.set(result.id, number);
      id = `${result.id} #${number}`;
    }
    taken.add(id);
    return id === result.id ? result : { ...result, id };
  });
}

export interface Counts {
  passed: number;
  /** Errors included. */
  failed: number;
  skipped: number;
}

export function countOutcomes(results: readonly TestResult[]): Counts {
  const counts: Counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome } of results) {
    if (outcome === 'passed') counts.passed++;
    else counts[outcome === 'skipped' ? outcome : 'failed']++;
  }
  return counts;
}

/** For a test whose file is not known, this is its suite. */
export function fileInId(id: string): string {
  const end = id.indexOf('::');
  return end < 0 ? id : id.slice(0, end);
}

/** "3 passed, 1 failed". Empty where no test ran. */
export function describeCounts(counts: Counts): string {
  return Object.entries(counts)
    .flatMap(([outcome, count]) => (count > 0 ? `${grouped(count)} ${outcome}` : []))
    .join(', ');
}

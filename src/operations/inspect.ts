import { isFailure, type Outcome } from '../model/result.ts';
import { readJunit } from '../reports/junit/read.ts';
import { type JunitCase, suiteNames } from '../reports/junit/report.ts';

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
export async function inspect(cwd: string, file: string): Promise<Inspection> {
  const { cases, suiteErrors, damage } = await readJunit(cwd, file);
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
    time_s: Math.round(cases.reduce((total, { seconds }) => total + seconds, 0) * 1000) / 1000,
    incomplete: damage !== undefined,
    problem: damage ? `${file} ${damage}` : null,
    failures: [...cases, ...suiteErrors].filter(({ outcome }) => isFailure(outcome)).map(toFailure),
  };
}

function toFailure(testCase: JunitCase): Inspection['failures'][number] {
  const { classname, name, outcome, message } = testCase;
  return { suite: suiteNames(testCase).join(' > '), classname, name, outcome, message: message ?? null };
}

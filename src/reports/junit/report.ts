import type { Outcome } from '../../model/result.ts';

/** A JUnit XML report as its runner wrote it. A missing attribute is ''. */
export interface JunitReport {
  /** The root element's name attribute, which may tell the runner. */
  title: string;
  cases: JunitCase[];
  /** Errors directly under a suite, as cases without a name. */
  suiteErrors: JunitCase[];
  /** Why only a part could be read, as a clause that follows the file's name. */
  damage?: string;
}

export interface JunitSuite {
  name: string;
  file: string;
  /** Playwright puts its project here. */
  hostname: string;
  parent?: JunitSuite;
}

export interface JunitCase {
  suite?: JunitSuite;
  classname: string;
  name: string;
  file: string;
  outcome: Outcome;
  seconds: number;
  message?: string;
  passedAfterRetry: boolean;
  /** node:test reports the failure of a test marked `todo`, but does not fail the run for it. */
  isTodo: boolean;
}

/** The names of the suites around a case, outermost first. */
export function suiteNames({ suite }: JunitCase): string[] {
  const names: string[] = [];
  for (let outer = suite; outer; outer = outer.parent) names.unshift(outer.name);
  return names;
}

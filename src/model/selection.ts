import { unique } from './collections.ts';
import { nameInId, type TestName } from './result.ts';
import type { Suite } from './suite.ts';

/** What a test was selected on, from the most direct to the least. */
const EVIDENCE = [
  'changed',
  'history',
  'trace',
  'coverage',
  'import',
  'package',
  'file',
  'rule',
  'config',
  'doubt',
  'all',
] as const;

export type Evidence = (typeof EVIDENCE)[number];

/** The way in which a change reaches a trace. An audit adds up what each costs. */
export type Way =
  'body' | 'name' | 'load' | 'import time' | 'cache' | 'child' | 'hooks' | 'data' | 'package' | 'project';

/** What test time is put down to. */
export const KINDS_OF_CHANGE: Record<Way | Evidence, string> = {
  body: 'function bodies',
  name: 'constants, signatures and other names',
  load: 'imports and other statements that run at load',
  'import time': 'functions that run at import',
  cache: 'functions that fill a cache',
  child: 'child processes',
  hooks: "functions that the runner's hooks call",
  data: 'files that tests read',
  package: 'packages',
  project: 'build, CI and runner settings',
  config: 'build, CI and runner settings',
  changed: 'new and edited tests',
  history: 'tests that failed last time',
  rule: 'rules',
  all: 'runs without a selection',
  trace: 'tests without a usable trace',
  coverage: 'tests without a usable trace',
  import: 'tests without a usable trace',
  file: 'tests without a usable trace',
  doubt: 'tests without a usable trace',
};

export interface Cause {
  evidence: Evidence;
  /** For the evidence of a trace. */
  way?: Way;
  /** A clause that follows the test's name: `uses total in shop/cart.py, which changed`. */
  reason: string;
  /** What lies between the change and the test, starting at the change. */
  chain: string[];
  /** Why no trace could decide, where the suite has traces. */
  untraced?: string;
}

/** A file of which only some tests run. A name may stand for a function with all its parameters. */
export interface Part {
  selected: Map<string, Cause>;
  /** With the reason for each. */
  skipped: Map<string, string>;
  /** What the skipped tests took. */
  skippedMs: number;
  /** The file may hold other tests by now, and they run too. */
  isOpen?: boolean;
  /** A skipped name stands for itself alone, and not for its function's other parameters. */
  isLiteral?: boolean;
}

/** A selected test that its trace names. */
export interface NamedTest {
  name: string;
  cause: Cause;
  /** 0 where no trace has timed it. */
  ms: number;
  /** The trace is too old to say that its file holds no others. */
  isOutdated?: boolean;
}

export interface SuiteSelection {
  suite: Suite;
  /** By test file. */
  selected: Map<string, Cause>;
  /** For the selected files that do not run whole. */
  parts: Map<string, Part>;
  /** For the selected files whose tests are known one by one. */
  named?: Map<string, NamedTest[]>;
  /** By test file, with the reason for each. */
  skipped: Map<string, string>;
  /** The sources that the change may keep from compiling. They are built even if no test of theirs runs. */
  builds?: string[];
  /** For each recording, the time of the tests that it spoke for. */
  worth: Map<string, number>;
  /** Why the runner is started with no list of files, whatever `selected` holds. */
  whole?: string;
  /** The files that run before the others, in this order. */
  first?: string[];
  /** Another job runs this suite, or none does. */
  isWithheld?: boolean;
}

export interface Selection {
  mode: 'full' | 'selective';
  reason: string;
  suites: SuiteSelection[];
}

/** The files to hand to the runner: undefined for all that it finds. */
export function filesToRun({
  selected,
  parts,
  skipped,
  whole,
  first = [],
}: SuiteSelection): string[] | undefined {
  return whole !== undefined || (skipped.size === 0 && parts.size === 0 && selected.size > 0)
    ? undefined
    : unique([...first, ...[...selected.keys()].sort()]);
}

export function needsRunning({ suite, selected, builds = [], whole, isWithheld }: SuiteSelection): boolean {
  if (isWithheld) return false;
  return selected.size + builds.length > 0 || whole !== undefined || suite.unlistedTests !== undefined;
}

/** The function of a test whose name ends in its parameters. */
export function functionOf(name: string): string {
  return name.replace(/\[.*/s, '');
}

/** A function of which nothing is selected is skipped by name, since its ids may be others in this run. */
export function namesToSkip({ selected, skipped, isLiteral }: Part): string[] {
  if (isLiteral) return [...skipped.keys()];
  const running = new Set([...selected.keys()].map(functionOf));
  return unique([...skipped.keys()].map((name) => (running.has(functionOf(name)) ? name : functionOf(name))));
}

/** The cause that selects a test, or the reason that it is skipped. Undefined for a test that no suite lists. */
export function choiceFor({ suites }: Selection, { id, file = '' }: TestName): Cause | string | undefined {
  const names = [nameInId(id, file), functionOf(nameInId(id, file))];
  const choices = suites.flatMap(({ selected, skipped, parts }) => {
    const part = parts.get(file);
    const [own] = names.flatMap((name) => part?.selected.get(name) ?? part?.skipped.get(name) ?? []);
    return own ?? selected.get(file) ?? skipped.get(file) ?? [];
  });
  return choices.find((choice) => typeof choice !== 'string') ?? choices[0];
}

/** Those that are left out of files that run. */
export function countSkippedTests(suites: readonly Pick<SuiteSelection, 'parts'>[]): number {
  return suites
    .flatMap(({ parts }) => [...parts.values()])
    .reduce((sum, { skipped }) => sum + skipped.size, 0);
}

export const SKIP_REASONS = {
  graph: 'nothing that it imports or can read has changed',
  trace: 'nothing that it used when it last ran has changed',
  coverage: 'no file that it ran when its coverage was measured has changed',
  reuse: 'it has already passed here with the same inputs',
} as const;

import type { Checkout } from '../checkout/checkout.ts';
import type { FileTree } from '../languages/file-tree.ts';
import type { Sources } from '../languages/sources.ts';
import type { RunnerOverride } from '../model/config.ts';
import type { TestName, TestResult } from '../model/result.ts';
import type { Part } from '../model/selection.ts';
import type { Suite } from '../model/suite.ts';
import type { Keepers } from '../model/trace.ts';
import type { Cache } from '../system/cache.ts';

/** A test runner. It states facts, "could not tell" included; what runs is decided elsewhere. */
export interface Runner {
  name: string;
  /** The exit status that means "these files hold no test", where that is not 0. */
  emptyStatus?: number;
  /** Every place in the checkout where this runner is used. Starts no process outside `remember`. */
  findSuites(discovery: Discovery): Promise<Suite[]>;
  /**
   * The runner's own command lines, to be started in the suite's folder with its `env`. They run at least
   * `files`, or everything where that is undefined, and need nothing of thresher's. Of a file in `parts`
   * they need run only the selected tests. They compile `builds`.
   */
  commands(
    suite: Suite,
    files: readonly string[] | undefined,
    parts?: ReadonlyMap<string, Part>,
    builds?: readonly string[],
  ): string[][];
  /** For a runner whose tests can be read from the source. Undefined for a file that does not parse. */
  testNames?(suite: Suite, file: string): readonly string[] | undefined;
  /** For a runner that can be traced: its runtime, the installed packages, and those of `args` that matter. */
  environmentOf?(suite: Suite, root: string, args: readonly string[]): unknown[];
  /** Finds an argument that makes it load tests in another way than its suite says, in the arguments joined by spaces. */
  reconfiguredBy?: RegExp;
  /** It starts files in the order of `first`. One that does not is started several times where the order matters. */
  followsOrder?: boolean;
  /** The last arguments of a command that writes JUnit XML and gets to its end, since no report shows a stop. */
  reportingTo?(file: string): string[];
  /** The arguments that end a run once this many tests have failed. */
  stopAfter?(failures: number): string[];
  /** The arguments that run the tests in a random order, the same for the same seed. */
  shuffling?(seed: number): string[];
  /** The arguments that keep a project which shuffles its tests to one order. */
  fixedOrder?: readonly string[];
  /** The files and folders that a run writes its reports to, where the runner knows them. */
  reportPaths?(suite: Suite, root: string): Promise<string[]>;
  /** The variables with which the tests in `copy` use what is installed for `root`, but the copy's sources. */
  variablesForCopy?(suite: Suite, root: string, copy: string): Record<string, string>;
  /** How to run the suite under its ecosystem's coverage tool, with the reports in the empty `folder`. */
  measuring?(suite: Suite, folder: string, root: string): Measuring;
  /** For a runner that has a plugin, with which the user's own command selects. */
  plugging?(): Promise<Plugging>;
  run(suite: Suite, request: RunRequest): Promise<SuiteRun>;
}

/** The plugin loads the probes from `folder`, and they log there. */
export interface Plugging {
  /** What the user's arguments add to the suite's own. Undefined where they lack some of those, or choose tests. */
  addedArguments(suite: Suite, args: readonly string[]): string[] | undefined;
  prepare(folder: string, root: string, skips: { files: string[]; parts: ReadonlyMap<string, Part> }): void;
  read(folder: string, root: string): Pick<SuiteRun, 'results' | 'incomplete'>;
}

export interface Measuring {
  /** Where its command or its variables must differ. */
  suite?: Suite;
  args: string[];
  /** Start in the suite's folder once the tests have run. */
  afterwards?: string[][];
  /** Absolute paths, for a tool that cannot be told the folder. */
  reports?: string[];
  /** What to do where no report was written. */
  advice: string;
}

export interface Discovery {
  checkout: Checkout;
  tree(): FileTree;
  sources: Sources;
  /** The user's own arguments for the runner, where those decide which tests there are. */
  args: readonly string[];
  /** The `[[runner]]` tables of the config, for all runners. */
  overrides: readonly RunnerOverride[];
  signal: AbortSignal;
  /**
   * Caches what a runner said of itself. The answer holds while the key, the checkout's list of paths, the
   * files in `inputs`, all that those import, and the environment variables that they mention stay the same.
   * @param listsFiles false for an answer that holds whichever other files there are
   */
  remember<Value>(key: string, ask: () => Promise<Answer<Value>>, listsFiles?: boolean): Promise<Value>;
}

export interface Answer<Value> {
  value: Value;
  /** Undefined for an answer that must not be kept, such as a failure. */
  inputs: string[] | undefined;
}

export interface RunRequest {
  /** The repository's root, absolute. */
  root: string;
  /** The test files to run; undefined for all that the runner finds. */
  files: readonly string[] | undefined;
  parts?: ReadonlyMap<string, Part>;
  /** The files to start before the others, unless the project has an order of its own. */
  first?: readonly string[];
  /** Of `files`, these tests in this order, as far as the runner can be told so. One named as its file is all of it. */
  only?: readonly TestName[];
  /** Sources to compile, even if none of `files` needs them. */
  builds?: readonly string[];
  checkout: Checkout;
  sources: Sources;
  tracing?: Tracing;
  /** The user's own arguments for the runner. */
  args: readonly string[];
  /** An empty folder outside the repository, removed afterwards. */
  scratchDir: string;
  signal: AbortSignal;
}

export interface Tracing {
  /** For the tracer. It holds `root`, which names the repository, and the empty folders `logs` and `code`. */
  folder: string;
  keepers: ReadonlyMap<string, Keepers>;
  /** For what a tracer need not work out in every run. */
  cache<Value>(name: string): Cache<Value>;
}

export interface SuiteRun {
  results: TestResult[];
  /** The files that the runner accounted for: it ran them, found no test in them, or was told to leave them. */
  reportedFiles: string[];
  /** The first status that was not 0, if any. "No tests found" for a part of the suite counts as 0. */
  status: number;
  /** Why the results may be only a part of what was asked for: a crash, a stop at the first failure. */
  incomplete?: string;
  /** For a runner that is traced by file: how often each file ran, which is once for each of its projects. */
  runsPerFile?: Map<string, number>;
  /** The test script ran something first, which may have built what the tests load. */
  wasBuilt?: boolean;
}

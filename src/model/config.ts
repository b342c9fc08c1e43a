/** `.thresher.toml`, checked. */
export interface Config {
  alwaysRun: string[];
  generated: string[];
  knownFlaky: string[];
  flaky: FlakyPolicy;
  depends: DependsRule[];
  runners: RunnerOverride[];
}

/** A count of 0 turns its rule off. */
export interface FlakyPolicy {
  /** Flakes on the default branch after which a test is quarantined. */
  quarantineAfter: number;
  quarantineDays: number;
  /** Passes in a row on the default branch after which it is released. */
  releaseAfter: number;
  /** How many more times a new or edited test is run. */
  repeatNew: number;
}

/** Tests that depend on files in a way that no import shows. */
export interface DependsRule {
  tests: string[];
  on: string[];
}

/** Replaces what was detected for one runner in one folder, adds it where nothing was, or turns it off. */
export interface RunnerOverride {
  name: string;
  dir: string;
  /** A command line as typed in a shell, such as `uv run pytest -x`. */
  command?: string;
  /** For a runner that thresher does not know: the JUnit reports that it writes, as globs from `dir`. */
  reports?: string[];
  enabled: boolean;
}

export const EMPTY_CONFIG: Config = {
  alwaysRun: [],
  generated: [],
  knownFlaky: [],
  flaky: { quarantineAfter: 0, quarantineDays: 14, releaseAfter: 0, repeatNew: 0 },
  depends: [],
  runners: [],
};

export const CONFIG_FILES = ['.thresher.toml', '.siftwise.toml'];

/** The text of a rule that ties these very test files to these very files. */
export function dependsRule(tests: readonly string[], on: readonly string[]): string {
  const globs = (paths: readonly string[]): string =>
    JSON.stringify(paths.map((path) => path.replace(/[*?!()[\]{}\\]/g, '\\$&')));
  return `[[depends]]\ntests = ${globs(tests)}\non = ${globs(on)}`;
}

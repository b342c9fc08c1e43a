import { childOf, parentOf, pathWithin } from './paths.ts';

/** `other` is that of a runner which only the config names. */
export type LanguageName = 'python' | 'js' | 'go' | 'java' | 'other';

/** One runner with one configuration, and the tests that it would run. Plain data, so it can be cached. */
export interface Suite {
  runner: string;
  language: LanguageName;
  /** The folder that the runner starts in. */
  dir: string;
  /** Starts the runner as the repository does, options included, without naming any test. */
  command: string[];
  env: Record<string, string>;
  groups: TestGroup[];
  /** A change to one of these, or to anything it imports, selects the whole suite. They need not exist. */
  configFiles: string[];
  /** Installed packages that every test runs under: the runner, its plugins, transforms and environments. */
  toolPackages: string[];
  /** Folders of installed Python packages, absolute. */
  sitePackages?: string[];
  /** The Python that runs the tests, where it is known. */
  interpreter?: string;
  /** For a compiled language. */
  build?: Build;
  /** Why the list of tests cannot be trusted. The suite then runs whole. */
  doubt?: string;
  /** Its tests can never be listed, whereas another doubt may be one machine's alone. */
  isOpaque?: boolean;
  /** Why the runner may find tests that no group lists. It must then be started even if no listed test is selected. */
  unlistedTests?: string;
  /** Why the runner cannot be started here, and how to mend that. */
  unavailable?: string;
  /** Makes its environment, where the command would only do that on the way. Traces are kept by environment. */
  setUp?: string[];
  /** Why the suite is left out unless the config asks for it. Every output says so. */
  leftOut?: string;
  /** Why imports do not show what these tests use. They depend on every file until a rule narrows them. */
  reachesEverything?: string;
  /** Parts of the repository's test script that are not run with these tests: linters, type checks, `c8`. */
  skippedSteps?: string[];
  /** Whatever else the runner needs to build its commands. Only the runner reads it. */
  details?: unknown;
}

/** What the runner compiles before it runs a test. */
export interface Build {
  /** Whether or not a test reaches them. */
  sources: string[];
  /** Those that imports can lead to. */
  modules: BuildModule[];
  /** The build tags that hold. */
  tags?: string[];
}

export interface BuildModule {
  dir: string;
  /** What imports or commands call it. */
  name: string;
  /** Where its sources are kept apart from other files: their folders. */
  roots?: string[];
  /** The folders of the modules that it is compiled against, however indirectly. */
  needs?: string[];
}

/** Test files that share their set-up files and the way their imports resolve. */
export interface TestGroup {
  tests: string[];
  /** Loaded before each test, with everything they define in reach. They need not exist. */
  setupFiles: string[];
  /** Those of them that run outside the tests' own sandbox or process, where no trace sees them. */
  untracedFiles?: string[];
  imports: ImportSettings;
}

export interface ImportSettings {
  /** Folders searched for bare module names: `pythonpath`, `modulePaths`. */
  roots: string[];
  aliases?: Alias[];
  /** Extensions tried besides the usual ones, with their dots. */
  extensions?: string[];
  /** Modules that JSX is compiled against, where the runner's config names them. */
  jsxImportSources?: string[];
  /** A type error fails the test, as under ts-jest. */
  checksTypes?: boolean;
  /** Examples in docstrings run as tests. */
  doctests?: boolean;
  /** Every import may be replaced by its file in `__mocks__`. */
  automock?: boolean;
  /** Why imports may resolve in ways that these settings do not show, such as a custom resolver. */
  doubt?: string;
}

/** Rewrites an import specifier. */
export interface Alias {
  /** The source of a regular expression. */
  pattern: string;
  flags?: string;
  /**
   * What the specifier becomes, with `$1` for groups. One that starts with `/` is a path from the
   * repository's root; any other is a specifier again.
   */
  targets: string[];
  /** Jest replaces the whole specifier; Vite replaces only the part that matched. */
  replaces: 'whole' | 'match';
}

export function testsOf(suite: Pick<Suite, 'groups'>): string[] {
  return [...new Set(suite.groups.flatMap((group) => group.tests))];
}

/** What Go's reports call the package of a file in this suite. */
export function importPathsOf(file: string, { language, dir, build }: Suite): string[] {
  const modules = language === 'go' ? (build?.modules ?? []) : [];
  return modules.flatMap((module) =>
    module.dir === dir ? childOf(module.name, pathWithin(dir, parentOf(file))) : [],
  );
}

export function suiteLabel({ runner, dir }: Pick<Suite, 'runner' | 'dir'>): string {
  return dir ? `${runner} in ${dir}` : runner;
}

/** Those that take part in a run. */
export function activeAmong(suites: readonly Suite[]): Suite[] {
  return suites.filter(({ leftOut }) => leftOut === undefined);
}

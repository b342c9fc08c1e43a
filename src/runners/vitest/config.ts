/** What probes/vitest/list.mts writes. Paths are absolute. */
export interface Listing {
  filters: string[];
  hasThresholds: boolean;
  /** Config files, and what runs once for all projects. */
  shared: string[];
  /** The names of installed packages that the config picks. */
  packages: string[];
  /** `forceRerunTriggers`. */
  triggers: string[];
  projects: ListedProject[];
}

export interface ListedProject {
  root: string;
  /** Where `include` and `exclude` start from. */
  dir: string;
  envFiles: string[];
  tests: string[];
  typeTests: string[];
  typecheck: { tsconfig?: string; ignoresSourceErrors: boolean };
  sources: string[];
  setupFiles: string[];
  /** Those of them that are loaded before tracing starts, or in another process. */
  untracedFiles: string[];
  aliases: ListedAlias[];
  extensions: string[];
  jsxImportSources: string[];
  plugins: { name: string; mayResolve: boolean }[];
  pool: string;
  movesSnapshots: boolean;
}

export interface ListedAlias {
  find: string | { source: string; flags: string };
  replacement: string;
  hasResolver: boolean;
}

/** What probes/vitest/run.mts reads from `plan.json`. */
export interface Plan {
  /** Absolute; absent for all. */
  files?: string[];
  first?: string[];
  /** The set-up file that starts tracing. */
  tracer?: string;
}

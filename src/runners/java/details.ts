import { join } from 'node:path';
import { ancestorsOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';

/** A Maven module or a Gradle project. Its folders are paths in the repository. */
export interface JvmModule {
  dir: string;
  /** What the build tool's command line calls it; absent where that cannot be relied on. */
  name?: string;
  /** The folders of the modules that it depends on directly. */
  needs: string[];
  /** Those that take part in building it: annotation processors and plugins. */
  tools: string[];
  /** Its own, and those that it inherits from. */
  buildFiles: string[];
  mainRoots: string[];
  testRoots: string[];
  resourceRoots: string[];
  outputDir: string;
  /** Holds its JUnit reports, however deep. */
  reportsDir?: string;
}

export interface JvmDetails {
  modules: JvmModule[];
  /** For each test file: its module's folder, and the full name of each class in it that may be a test. */
  tests: Record<string, { dir: string; classes: string[] }>;
}

export function detailsOf<Own = object>(suite: Suite): JvmDetails & Own {
  return suite.details as JvmDetails & Own;
}

/** The modules whose sources hold any of the files. */
export function modulesHolding({ modules }: JvmDetails, files: readonly string[]): JvmModule[] {
  const folders = new Set(files.flatMap(ancestorsOf));
  return modules.filter(({ mainRoots, testRoots }) =>
    [...mainRoots, ...testRoots].some((root) => folders.has(root)),
  );
}

/** `a/b/CartTest` for `a.b.CartTest`. */
export function pathOfClass(name: string): string {
  return name.replaceAll('.', '/');
}

export async function reportPaths(suite: Suite, root: string): Promise<string[]> {
  return detailsOf(suite).modules.flatMap(({ reportsDir }) =>
    reportsDir === undefined ? [] : join(root, reportsDir),
  );
}

/** JUnit 5 takes its order from these. */
export function shufflingProperties(seed: number): string[] {
  return [
    '-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random',
    '-Djunit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$Random',
    `-Djunit.jupiter.execution.order.random.seed=${seed}`,
  ];
}

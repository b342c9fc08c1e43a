import type { Reporter } from './commands.ts';

/** The parts of `jest --showConfig` that matter here. Paths are absolute. */
export interface ShownConfig {
  globalConfig: GlobalConfig;
  configs: ProjectConfig[];
}

export interface GlobalConfig {
  rootDir: string;
  nonFlagArgs?: string[];
  projects?: unknown[];
  coverageThreshold?: object;
  reporters?: (string | Reporter)[];
  globalSetup?: string;
  globalTeardown?: string;
  testSequencer?: string;
  testResultsProcessor?: string;
  filter?: string;
  watch?: boolean;
  watchAll?: boolean;
  onlyChanged?: boolean;
}

export interface ProjectConfig {
  rootDir: string;
  automock?: boolean;
  globals?: Record<string, unknown>;
  globalSetup?: string;
  globalTeardown?: string;
  haste?: { platforms?: string[]; defaultPlatform?: string; hasteImplModulePath?: string };
  moduleDirectories: string[];
  moduleFileExtensions: string[];
  moduleNameMapper?: [pattern: string, targets: string | string[]][];
  modulePaths?: string[];
  resolver?: string;
  runner?: string;
  setupFiles: string[];
  setupFilesAfterEnv: string[];
  snapshotResolver?: string;
  snapshotSerializers: string[];
  testEnvironment: string;
  testRunner: string;
  transform?: Transform[];
}

export type Transform = [pattern: string, path: string, options?: object];

/** What probes/jest/list.cts writes. */
export interface Listing {
  projects: ListedProject[];
  /** The files that Jest and Babel loaded to read their configs, and Babel's plugins and presets. */
  loaded: string[];
}

export interface ListedProject {
  config: ProjectConfig;
  tests: string[];
  checksTypes: boolean;
  tsconfigs: string[];
}

// The parts of Playwright's reporter API that the probes use.
export interface Config {
  configFile?: string;
  globalSetup?: string | null;
  globalTeardown?: string | null;
}

export interface TestError {
  message?: string;
  stack?: string;
  value?: string;
  location?: { file: string };
}

/** The root holds a suite for each project, and that holds one for each file. */
export interface Suite {
  title: string;
  suites: Suite[];
  location?: { file: string };
  project(): { testDir: string; dependencies?: string[]; teardown?: string };
  allTests(): TestCase[];
}

export interface TestCase {
  results: { status: string; duration: number; errors: TestError[] }[];
  titlePath(): string[];
  outcome(): 'skipped' | 'expected' | 'unexpected' | 'flaky';
}

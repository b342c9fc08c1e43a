// The parts of Vitest's Node API that the probes use, and the way to the copy that the repository installed.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

export interface Vitest {
  config: Config;
  vite?: Server;
  server?: Server;
  projects: Project[];
  state: { getFiles(): FileTask[]; getUnhandledErrors(): TaskError[] };
  logger: { printError(error: unknown, options?: object): unknown };
  start(filters: string[]): Promise<unknown>;
  exit(): Promise<void>;
  close(): Promise<void>;
}

export interface Project {
  config: Config;
  vite?: Server;
  server?: Server;
  globTestFiles(filters: string[]): Promise<string[] | { testFiles: string[]; typecheckTestFiles: string[] }>;
  globFiles(include: string[], exclude: string[], dir: string): Promise<string[]>;
}

export interface Config {
  root: string;
  dir?: string;
  bail?: number;
  watch?: boolean;
  passWithNoTests?: boolean;
  sequence: { sequencer: new (vitest: Vitest) => { sort(specs: Spec[]): Promise<Spec[]> } };
  exclude: string[];
  includeSource?: string[];
  setupFiles: string[];
  globalSetup?: string | string[];
  snapshotSerializers?: string[];
  snapshotEnvironment?: string;
  snapshotOptions?: { resolveSnapshotPath?: unknown };
  runner?: string;
  diff?: unknown;
  environment: string;
  pool: string;
  isolate?: boolean;
  poolOptions?: Record<string, { isolate?: boolean } | undefined>;
  workspace?: unknown;
  reporters?: unknown[];
  forceRerunTriggers: string[];
  dangerouslyIgnoreUnhandledErrors?: boolean;
  browser?: { enabled?: boolean };
  coverage: { enabled?: boolean; provider?: string; thresholds?: object };
  typecheck?: { enabled?: boolean; checker?: string; tsconfig?: string; ignoreSourceErrors?: boolean };
}

/** Before Vitest 2.1, a pair of a project and a path. */
export interface Spec {
  moduleId?: string;
  1: string;
}

export interface Server {
  config: {
    configFile?: string;
    configFileDependencies?: string[];
    envDir?: string | false;
    mode: string;
    server?: { fs?: { allow?: string[] } };
    plugins: { name: string; resolveId?: unknown; load?: unknown }[];
    resolve: {
      alias: { find: string | RegExp; replacement: unknown; customResolver?: unknown }[];
      extensions: string[];
    };
    esbuild?: { jsxImportSource?: string };
    oxc?: { jsx?: { importSource?: string } };
  };
}

export interface TaskError {
  message?: string;
  stack?: string;
  VITEST_TEST_PATH?: string;
}

export interface Task {
  name: string;
  mode: string;
  tasks?: Task[];
  result?: { state: string; duration?: number; errors?: TaskError[]; retryCount?: number };
}

export interface FileTask extends Task {
  filepath: string;
  projectName?: string;
}

interface Api {
  parseCLI(argv: string[]): { filter: string[]; options: Record<string, unknown> };
  createVitest(mode: 'test', options: object, viteOverrides: object): Promise<Vitest>;
}

/** Sets Vitest up from this process's arguments as `vitest run` does, short of offering to install anything. */
export async function createVitest(
  overrides: object,
  viteOverrides: object,
): Promise<{ vitest: Vitest; filters: string[] }> {
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
  const api = (await import(pathToFileURL(findApi(process.cwd())).href)) as Api;
  const { filter: filters, options } = api.parseCLI(['vitest', ...process.argv.slice(2)]);
  const { exclude, ...rest } = options;
  const typecheck = rest.typecheck as { only?: boolean; enabled?: boolean } | undefined;
  if (typeof typecheck?.only === 'boolean') typecheck.enabled ??= true;
  if (exclude) rest.cliExclude = [exclude].flat();
  if (filters.some((filter) => filter.includes(':'))) rest.includeTaskLocation ??= true;
  return {
    vitest: await api.createVitest('test', { ...rest, run: true, watch: false, ...overrides }, viteOverrides),
    filters,
  };
}

/** Under Plug'n'Play, only the package that depends on Vitest can see it, and that may be one further up. */
function findApi(folder: string): string {
  let manifest: string;
  try {
    manifest = createRequire(join(folder, 'package.json')).resolve('vitest/package.json');
  } catch (error) {
    if (dirname(folder) === folder) throw error;
    return findApi(dirname(folder));
  }
  const entry = JSON.parse(readFileSync(manifest, 'utf8')).exports['./node'];
  return join(dirname(manifest), entry.default ?? entry.import ?? entry);
}

// Resolves Vitest's configuration and lists each project's files, without running any.
import { writeFileSync } from 'node:fs';
import { join, normalize, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ListedProject, Listing } from '../../src/runners/vitest/config.ts';
import { type Config, createVitest, type Project, type Server } from './api.ts';

const folder = fileURLToPath(new URL('.', import.meta.url));
const ENVIRONMENT_PACKAGES: Record<string, string[]> = {
  node: [],
  jsdom: ['jsdom'],
  'happy-dom': ['happy-dom'],
  'edge-runtime': ['@edge-runtime/vm'],
};

function viteOf({ vite, server }: { vite?: Server; server?: Server }): Server['config'] {
  return ((vite ?? server) as Server).config;
}

function isPath(name: unknown): name is string {
  return typeof name === 'string' && /^(?:[./]|\w:)/.test(name);
}

function passes(file: string, filter: string, dir: string): boolean {
  const path = relative(dir, file).toLowerCase();
  return [normalize(filter), relative(dir, filter)].some((part) => path.includes(part.toLowerCase()));
}

function packagesOf({ environment, typecheck, browser, coverage }: Config): string[] {
  return [
    ...(isPath(environment)
      ? []
      : (ENVIRONMENT_PACKAGES[environment] ?? [`vitest-environment-${environment}`])),
    ...(typecheck?.enabled ? ['typescript'] : []),
    ...(browser?.enabled ? ['@vitest/browser', 'playwright', 'webdriverio'] : []),
    ...(coverage.enabled ? [`@vitest/coverage-${coverage.provider ?? 'v8'}`] : []),
  ];
}

async function describeProject(project: Project, filters: string[], root: Config): Promise<ListedProject> {
  const { config } = project;
  const vite = viteOf(project);
  const dir = config.dir || config.root;
  const { includeSource = [] } = config;
  // Whether such a file is a test depends on its text, which may change while this answer is kept.
  config.includeSource = [];
  const found = await project.globTestFiles(filters);
  const sources = includeSource.length > 0 ? await project.globFiles(includeSource, config.exclude, dir) : [];
  const modules = [config.snapshotEnvironment, config.runner, config.diff, config.environment].filter(isPath);
  const untracedFiles = [config.globalSetup ?? [], config.snapshotSerializers ?? [], modules]
    .flat()
    .map((file) => resolve(config.root, file));
  const envNames = ['.env', '.env.local', `.env.${vite.mode}`, `.env.${vite.mode}.local`];
  return {
    root: config.root,
    dir: resolve(dir),
    envFiles: envNames.map((name) => join(vite.envDir || config.root, name)),
    tests: Array.isArray(found) ? found : found.testFiles,
    typeTests: Array.isArray(found) ? [] : found.typecheckTestFiles,
    typecheck: {
      tsconfig: config.typecheck?.tsconfig,
      ignoresSourceErrors: !!config.typecheck?.ignoreSourceErrors,
    },
    sources: sources.filter(
      (file) => filters.length === 0 || filters.some((filter) => passes(file, filter, dir)),
    ),
    setupFiles: [...config.setupFiles.map((file) => resolve(config.root, file)), ...untracedFiles],
    untracedFiles,
    aliases: vite.resolve.alias.map(({ find, replacement, customResolver }) => ({
      find: typeof find === 'string' ? find : { source: find.source, flags: find.flags },
      replacement: String(replacement),
      hasResolver: Boolean(customResolver) || typeof replacement !== 'string',
    })),
    extensions: vite.resolve.extensions,
    jsxImportSources: [vite.oxc?.jsx?.importSource, vite.esbuild?.jsxImportSource].filter(
      (source) => typeof source === 'string',
    ),
    plugins: vite.plugins.map(({ name = '(unnamed)', resolveId, load }) => ({
      name,
      mayResolve: Boolean(resolveId ?? load),
    })),
    pool: config.pool,
    movesSnapshots: Boolean(root.snapshotOptions?.resolveSnapshotPath),
  };
}

const { vitest, filters } = await createVitest(
  { api: false, ui: false },
  { cacheDir: join(folder, 'cache') },
);
const { config, projects } = vitest;
const ownFiles = new Set([...config.setupFiles, ...(config.snapshotSerializers ?? [])]);
const listing: Listing = {
  filters,
  hasThresholds: Boolean(config.coverage.enabled && config.coverage.thresholds),
  shared: [
    ...[vitest, ...projects]
      .map(viteOf)
      .flatMap((vite) => [vite.configFile ?? [], vite.configFileDependencies ?? []].flat()),
    ...[config.globalSetup ?? []].flat(),
    ...[config.workspace, ...(config.reporters ?? []).flat()].filter(isPath),
  ].map((file) => resolve(config.root, file)),
  packages: [config, ...projects.map((project) => project.config)].flatMap(packagesOf),
  triggers: config.forceRerunTriggers.filter((glob) => !ownFiles.has(glob)),
  projects: await Promise.all(projects.map((project) => describeProject(project, filters, config))),
};
writeFileSync(join(folder, 'answer.json'), JSON.stringify(listing));
// A plugin may hold the process open.
setTimeout(() => process.exit(0), 2000);
await vitest.close();
process.exit(0);

import { unique } from '../../model/collections.ts';
import { baseName, childOf, isInside, parentOf, relativeTo, upFrom } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { Discovery } from '../runner.ts';
import { CONFIG_NAMES, OWN_FILES, SHARED_FILES } from './config-file.ts';
import type { Details } from './details.ts';
import { createEnvironmentReader, type Environment } from './environment.ts';
import { conftestFolders, groupTests } from './groups.ts';
import { type Hooks, readHooks } from './hooks.ts';
import { ignoreOptions, widenToFolders } from './ignore-options.ts';
import { findLauncher, type Launcher } from './launcher.ts';
import { findPlugins, moduleRoots, type Plugins } from './plugins.ts';
import { findProjects, type Project } from './projects.ts';
import type { Settings } from './settings.ts';
import { indexFolders, locate, type Tree } from './tree.ts';

const DJANGO_ADVICE =
  "these tests are written for Django's `manage.py test`. To run them with pytest, install pytest-django and set DJANGO_SETTINGS_MODULE and python_files in pytest.ini";

export async function findSuites(discovery: Discovery): Promise<Suite[]> {
  const tree = indexFolders(discovery.checkout);
  const readEnvironment = createEnvironmentReader(discovery);
  const overrides = discovery.overrides.filter(({ name }) => name === 'pytest');
  const suites: Suite[] = [];
  for (const project of findProjects(tree, overrides)) {
    const launcher = findLauncher(tree, project.settings);
    const suite = describeSuite(tree, project, launcher, await readEnvironment(project.settings, launcher));
    if (suite.groups.length > 0 || suite.doubt || suite.unlistedTests) suites.push(suite);
  }
  return suites;
}

function describeSuite(tree: Tree, project: Project, launcher: Launcher, environment: Environment): Suite {
  const { settings, collection, tests } = project;
  const { dir, args, given } = settings;
  const plugins = findPlugins(tree, settings, environment);
  const roots = moduleRoots(settings, environment);
  const scan = (files: string[]): [string, Hooks][] =>
    files.map((file) => [file, readHooks(tree, file, roots)]);
  const conftests = scan(loadedConftests(tree, project));
  const pluginHooks = scan(plugins.files);
  const conftestsThat = (does: keyof Hooks): string[] =>
    conftests.filter(([, hooks]) => hooks[does]).map(([file]) => file);
  const collector =
    plugins.collector ?? [...conftests, ...pluginHooks].find(([, hooks]) => hooks.collectsFiles)?.[0];
  const targets = given?.targets ?? [];
  // Paths in addopts stay on every command line, and a node ID picks only a part of its file.
  const hasFixedTargets =
    args.targets.length > targets.length ||
    targets.some((target) => target.includes('::')) ||
    args.options.has('--pyargs') ||
    locate(tree.root, dir, args.unclear).some((path) => collection.starts.includes(path));
  const nothingIsNameable = hasFixedTargets || pluginHooks.some(([, hooks]) => hooks.ignoresFiles);
  const doctests = args.options.has('--doctest-modules') || /doc/.test(collector ?? '');
  const details: Details = {
    targets,
    starts: collection.starts.filter((start) => tree.folders.has(start)),
    innerProjectOptions: innerProjectOptions(project),
    // A named module is searched for test functions too, whatever it is called.
    unnameable: nothingIsNameable
      ? ['']
      : [...conftestsThat('ignoresFiles').map(parentOf), ...collection.doctestModules],
    sessionFolders: conftestsThat('actsOnSession').map(parentOf),
    otherRoots: otherRoots(tree, project),
    rootOptions: rootOptions(settings),
    measuresCoverage: args.options.has('--cov'),
    inactiveEnvironment: launcher.inactiveEnvironment,
  };
  return {
    runner: 'pytest',
    language: 'python',
    dir,
    command: launcher.command,
    ...(launcher.setUp && { setUp: launcher.setUp }),
    env: given?.env ?? {},
    groups: groupTests(tree, tests, {
      confcutDir: settings.confcutDir,
      shared: [...conftestsThat('actsOnSession'), ...plugins.files],
      imports: { roots: environment.roots, ...(doctests && { doctests }) },
    }),
    configFiles: configFiles(tree, settings, plugins),
    toolPackages: plugins.packages,
    sitePackages: environment.sitePackages,
    interpreter: launcher.python ?? (process.platform === 'win32' ? 'python' : 'python3'),
    doubt: settings.doubt ?? collection.doubt,
    unavailable: project.needsDjango ? DJANGO_ADVICE : launcher.unavailable,
    unlistedTests: collector && `${collector} lets pytest collect files that its settings do not name`,
    details,
  };
}

/** A whole run loads those of every folder that it enters, with or without tests. */
function loadedConftests(tree: Tree, { settings, collection, tests, inner }: Project): string[] {
  const innerDirs = new Set(inner.map((other) => other.settings.dir));
  const entered = collection.folders.filter((folder) => !upFrom(folder).some((at) => innerDirs.has(at)));
  const leading = [...collection.starts, ...unique(tests.map(parentOf))].flatMap(upFrom);
  return conftestFolders(unique([...leading, ...entered]), settings.confcutDir)
    .map((folder) => childOf(folder, 'conftest.py'))
    .filter((file) => tree.files.has(file))
    .sort();
}

function innerProjectOptions({ settings, collection, tests, inner }: Project): string[] {
  if (inner.length === 0) return [];
  const own = new Set(tests);
  const innerDirs = new Set(inner.map((other) => other.settings.dir));
  const paths = widenToFolders(
    collection.tests.filter((test) => !own.has(test)),
    tests,
    (folder) => upFrom(folder).some((at) => innerDirs.has(at)),
  );
  return ignoreOptions(settings.dir, paths, collection.starts);
}

function otherRoots(tree: Tree, { settings, tests }: Project): string[] {
  const names = settings.config ? CONFIG_NAMES : [...CONFIG_NAMES, 'setup.py'];
  return unique(unique(tests.map(parentOf)).flatMap(upFrom)).filter(
    (folder) =>
      !isInside(settings.configDir, folder) && names.some((name) => tree.files.has(childOf(folder, name))),
  );
}

function rootOptions({ dir, config, rootDir, confcutDir }: Settings): string[] {
  if (config) return ['-c', relativeTo(dir, config.path)];
  return [`--rootdir=${relativeTo(dir, rootDir)}`, `--confcutdir=${relativeTo(dir, confcutDir)}`];
}

function configFiles(tree: Tree, settings: Settings, { packages }: Plugins): string[] {
  const { dir, config, configDir, args, option, words } = settings;
  const coverage = args.options.has('--cov') ? (args.options.get('--cov-config') ?? ['.coveragerc']) : [];
  const envFiles = words('env_files') ?? (packages.includes('pytest-dotenv') ? ['.env'] : []);
  const files = [
    ...OWN_FILES.map((name) => childOf(dir, name)),
    ...(config ? [config.path] : []),
    ...locate(tree.root, dir, [...coverage, ...option('--envfile')]),
    ...locate(tree.root, configDir, envFiles),
  ];
  // The project's own manifests are compared key by key.
  return unique(files).filter((file) => parentOf(file) !== dir || !SHARED_FILES.includes(baseName(file)));
}

import { declaredEntryPoints } from '../../languages/python/entry-points.ts';
import { normalise } from '../../languages/python/manifests/requirement.ts';
import { PROJECT_FILES } from '../../languages/python/projects.ts';
import { unique } from '../../model/collections.ts';
import { ancestorsOf, childOf } from '../../model/paths.ts';
import type { Environment } from './environment.ts';
import { moduleFiles } from './hooks.ts';
import { pluginModules } from './installation.ts';
import type { Settings } from './settings.ts';
import type { Tree } from './tree.ts';

/** What pytest loads before any test, besides `conftest.py`. */
export interface Plugins {
  /** The repository's own modules. */
  files: string[];
  packages: string[];
  /** An option or a package that makes tests of files which the settings do not name. */
  collector: string | undefined;
}

const COLLECTING_OPTION =
  /^--(?:nbval(?:-lax)?|nbmake|nb-test-files|mypy|pyright|flake8|flakes|pylint|ruff(?:-format)?|black|isort|pycodestyle|pydocstyle|xdoc(?:test(?:-modules)?)?|doctest-(?:rst|plus|cython|docutils-modules)|markdown-docs|codeblocks|phmdoctest|check-links)$/;
const COLLECTING_SETTINGS = ['doctest_plus', 'doctest_rst', 'nb_test_files'];
const COLLECTING_PACKAGE = /^(?:tavern|pytest-(?:mypy-plugins|mypy-testing|cpp|workflow|codeblock|yaml.*))$/;

export function findPlugins(tree: Tree, settings: Settings, environment: Environment): Plugins {
  const { env, args, option, words, lines } = settings;
  const roots = moduleRoots(settings, environment);
  const existing = (name: string): string[] =>
    moduleFiles(name, roots).filter((file) => tree.files.has(file));
  const isLocal = (name: string): boolean => existing(name).length > 0;

  const asked = [...option('-p'), ...(env.PYTEST_PLUGINS?.split(',') ?? [])]
    .map((name) => name.trim())
    .filter((name) => name !== '' && !name.startsWith('no:'));
  const warningModules = [...lines('filterwarnings'), ...option('-W')].flatMap(
    (filter) => /^[^:]*:[^:]*:\s*([\w.]+)\.\w+\s*(?::|$)/.exec(filter)?.[1] ?? [],
  );
  const django = [...option('--ds'), env.DJANGO_SETTINGS_MODULE ?? [], words('DJANGO_SETTINGS_MODULE') ?? []];
  // These count even where they are absent, since the change may have deleted them.
  const named = [...asked, ...warningModules, ...django.flat(), ...declaredPlugins(tree, settings.dir)];
  const installed = environment.plugins.flatMap(({ modules }) => modules).filter(isLocal);
  const files = [
    ...[...named, ...installed].flatMap((name) =>
      isLocal(name) ? existing(name).flatMap((file) => withPackages(tree, file)) : moduleFiles(name, roots),
    ),
    ...environment.roots.map((root) => childOf(root, 'sitecustomize.py')),
  ];

  const packages = unique(
    [
      'pytest',
      ...asked.filter((name) => !isLocal(name)).map((name) => name.replace(/\..*/, '')),
      ...(words('required_plugins') ?? []).map((requirement) => requirement.replace(/[^\w.-].*/, '')),
      ...environment.plugins
        .filter(({ modules }) => !modules.some(isLocal))
        .map((plugin) => plugin.distribution),
    ].map(normalise),
  ).sort();
  const collector =
    [...args.options.keys()].find((name) => COLLECTING_OPTION.test(name)) ??
    COLLECTING_SETTINGS.find((key) => words(key)) ??
    packages.find((name) => COLLECTING_PACKAGE.test(name));
  return { files: unique(files), packages, collector };
}

/** Wider than the search path: the project may be installed in a way that we could not see. */
export function moduleRoots({ dir }: Settings, { roots }: Environment): string[] {
  return unique([...roots, dir, childOf(dir, 'src')]);
}

function withPackages(tree: Tree, file: string): string[] {
  const inits = ancestorsOf(file).map((folder) => childOf(folder, '__init__.py'));
  return [...inits.filter((init) => tree.files.has(init)), file];
}

function declaredPlugins(tree: Tree, dir: string): string[] {
  const manifests = PROJECT_FILES.map((name) => childOf(dir, name));
  return pluginModules(manifests.flatMap((path) => declaredEntryPoints(path, tree.read(path) ?? '')));
}

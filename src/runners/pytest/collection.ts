import { unique } from '../../model/collections.ts';
import { baseName, childOf, isInside, upFrom } from '../../model/paths.ts';
import { pathOfTarget } from './arguments.ts';
import { fnmatcher, pathMatcher } from './fnmatch.ts';
import type { Settings } from './settings.ts';
import { absolutePath, expandGlob, isListed, locate, type Tree } from './tree.ts';

const PYTHON_FILES = ['test_*.py', '*_test.py'];
const NORECURSEDIRS = ['*.egg', '.*', '_darcs', 'build', 'CVS', 'dist', 'node_modules', 'venv', '{arch}'];

/** What a run of the whole suite collects, as far as the settings show it. */
export interface Collection {
  /** The files and folders that pytest starts from. */
  starts: string[];
  /** The folders that it enters. */
  folders: string[];
  tests: string[];
  /** The tests that are collected for their docstrings alone. */
  doctestModules: string[];
  /** True where the settings tell pytest to keep out of this folder, or one that holds it. */
  excludes(folder: string): boolean;
  doubt: string | undefined;
}

export function collect(tree: Tree, settings: Settings, defaultPatterns = PYTHON_FILES): Collection {
  const { dir, option, words, args } = settings;
  const prefix = `${absolutePath(tree.root).replace(/\/$/, '')}/`;
  const ignored = new Set(locate(tree.root, dir, option('--ignore')));
  const matchesIgnoreGlob = fnmatcher(
    option('--ignore-glob').map((glob) => absolutePath(tree.root, dir, glob)),
  );
  const matchesNorecurse = pathMatcher(words('norecursedirs') ?? NORECURSEDIRS, prefix);
  const matchesPythonFiles = pathMatcher(words('python_files') ?? defaultPatterns, prefix);
  const doctestGlobs = args.options.get('--doctest-glob') ?? ['test*.txt'];
  const hasDoctests = !option('-p').includes('no:doctest');
  const matchesDoctestGlob = pathMatcher(hasDoctests ? doctestGlobs : [], prefix);
  const hasDoctestModules = args.options.has('--doctest-modules');

  const isIgnored = (path: string): boolean => ignored.has(path) || matchesIgnoreGlob(prefix + path);
  const isVirtualenv = (folder: string): boolean =>
    !args.options.has('--collect-in-virtualenv') &&
    (tree.files.has(`${folder}/pyvenv.cfg`) || tree.files.has(`${folder}/conda-meta/history`));
  const isPruned = (folder: string): boolean =>
    isIgnored(folder) ||
    matchesNorecurse(folder) ||
    isVirtualenv(folder) ||
    baseName(folder) === '__pycache__';

  const tests = new Set<string>();
  const doctestModules = new Set<string>();
  const consider = (file: string, isNamed: boolean): void => {
    if (file.endsWith('.py')) {
      const isModule = isNamed || matchesPythonFiles(file);
      if (!isModule && !(hasDoctestModules && holdsDoctests(tree, file))) return;
      if (!isNamed && isIgnored(file)) return;
      tests.add(file);
      if (!isModule) doctestModules.add(file);
    } else if (matchesDoctestGlob(file) || (isNamed && /\.(?:txt|rst)$/.test(file))) {
      // The default pattern also matches test-requirements.txt.
      if ((isNamed || !isIgnored(file)) && tree.read(file)?.includes('>>>')) tests.add(file);
    }
  };
  const walked = new Set<string>();
  const walk = (path: string): void => {
    const folder = tree.folders.get(path);
    if (!folder || walked.has(path)) return;
    walked.add(path);
    for (const file of folder.files) consider(file, false);
    for (const child of folder.folders) if (!isPruned(child)) walk(child);
  };

  const { starts, doubt } = findStarts(tree, settings);
  for (const start of starts) {
    if (tree.folders.has(start)) walk(start);
    else consider(start, true);
  }
  return {
    starts,
    folders: [...walked],
    tests: [...tests].sort(),
    doctestModules: [...doctestModules],
    excludes: (folder) =>
      matchesIgnoreGlob(`${prefix}${folder}/`) ||
      upFrom(folder).some((path) => path !== dir && isInside(path, dir) && isPruned(path)),
    doubt,
  };
}

function holdsDoctests(tree: Tree, file: string): boolean {
  const name = baseName(file);
  return name === 'setup.py' ? !/setuptools|distutils/.test(tree.read(file) ?? '') : name !== '__main__.py';
}

function findStarts(tree: Tree, settings: Settings): Pick<Collection, 'starts' | 'doubt'> {
  const { dir, rootDir, configDir, args, words } = settings;
  const byModuleName = args.options.has('--pyargs');
  const moduleRoots = [...locate(tree.root, configDir, words('pythonpath') ?? []), dir, childOf(dir, 'src')];
  const pathsOf = (target: string): string[] => {
    const path = pathOfTarget(target);
    const module = path.replaceAll('.', '/');
    const modules = byModuleName ? moduleRoots.map((root) => childOf(root, module)) : [];
    const candidates = [
      ...modules.flatMap((stem) => [stem, `${stem}.py`]),
      ...locate(tree.root, dir, [path]),
    ];
    return candidates.filter((candidate) => isListed(tree, candidate));
  };
  const testpaths = dir === rootDir ? (words('testpaths') ?? []) : [];
  const named = byModuleName && args.targets.length === 0 ? testpaths : args.targets;
  const found =
    named.length > 0 ? named.flatMap(pathsOf) : testpaths.flatMap((glob) => expandGlob(tree, dir, glob));
  const missing = named.find((target) => pathsOf(target).length === 0);
  const maybeNamed = args.unclear
    .flatMap(pathsOf)
    .filter((path) => path.endsWith('.py') || tree.folders.has(path));
  return {
    starts: unique([...(found.length > 0 ? found : [dir]), ...maybeNamed]),
    doubt: missing && `pytest is told to run ${missing}, which is not in the repository`,
  };
}

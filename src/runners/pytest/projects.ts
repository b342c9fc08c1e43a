import { addTo } from '../../model/collections.ts';
import type { RunnerOverride } from '../../model/config.ts';
import { ancestorsOf, childOf, isInside, relativeTo, upFrom } from '../../model/paths.ts';
import { type Collection, collect } from './collection.ts';
import { CONFIG_NAMES, hasOwnConfig } from './config-file.ts';
import { readHooks } from './hooks.ts';
import { readSettings, type Settings } from './settings.ts';
import type { Tree } from './tree.ts';

/** A folder in which pytest is started. */
export interface Project {
  settings: Settings;
  collection: Collection;
  /** Has pytest settings or an override, so running pytest here is the repository's wish and not our guess. */
  isDeclared: boolean;
  isEnabled: boolean;
  /** Its tests are written for `manage.py test`. */
  needsDjango: boolean;
  /** What the collection holds, less what the projects inside it run. */
  tests: string[];
  inner: Project[];
}

const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'Pipfile', 'manage.py'];
const MARKER_NAMES = [...CONFIG_NAMES, ...PROJECT_FILES, 'requirements.txt'];
const MARKER = new RegExp(`/(?:${MARKER_NAMES.join('|').replaceAll('.', '\\.')})$`);
const TESTS_FOLDER = /(?:^|\/)(?:tests?|testing)(?:\/|$)/;
/** Projects that are an input to tests, or someone else's code. */
const MATERIAL =
  /(?:^|\/)(?:_*fixtures?_*|test[-_]?data|site-packages|_?vendor(?:ed)?|third[-_]?party|[^/]*\{\{[^/]*)(?:\/|$)/;
const SAMPLE =
  /(?:^|\/)(?:(?:examples?|samples?|demos?|docs?|templates?|tutorials?)(?:\/|$)|(?:tests?|testing)\/[^/]+\/)/;
const LOOKS_LIKE_TESTS = /\bdef test|\bclass \w*Test|\bimport (?:pytest|unittest)\b/;

/** Outer projects come first. */
export function findProjects(tree: Tree, overrides: readonly RunnerOverride[]): Project[] {
  const overrideAt = new Map(overrides.map((override) => [override.dir, override]));
  const projects = new Map<string, Project>();
  const outersOf = (dir: string): Project[] =>
    ancestorsOf(dir).flatMap((folder) => projects.get(folder) ?? []);
  const collectedUnder = new Map<string, Project[]>();

  for (const dir of [...new Set(['', ...markedFolders(tree), ...overrideAt.keys()])].sort()) {
    const override = overrideAt.get(dir);
    const isDeclared = override !== undefined || hasOwnConfig(tree, dir);
    const outers = outersOf(dir);
    if (!override && dir !== '' && !standsAlone(tree, dir, isDeclared, outers, collectedUnder.get(dir) ?? []))
      continue;
    const settings = readSettings(tree, dir, override?.command);
    const needsDjango = !isDeclared && isPlainDjango(tree, settings);
    const collection = collect(tree, settings, needsDjango ? ['test*.py'] : undefined);
    const isEnabled = override?.enabled ?? true;
    const project = { settings, collection, isDeclared, isEnabled, needsDjango, tests: [], inner: [] };
    if (!isDeclared && dir !== '' && !holdsTests(tree, dir, collection.tests)) continue;
    projects.set(dir, project);
    for (const outer of outers) outer.inner.push(project);
    for (const folder of new Set(collection.tests.flatMap(ancestorsOf)))
      addTo(collectedUnder, folder, project);
  }
  for (const project of projects.values()) project.tests = ownTests(project);
  return [...projects.values()].filter(
    ({ isEnabled, isDeclared, settings, tests }) =>
      isEnabled && (isDeclared || holdsTests(tree, settings.dir, tests)),
  );
}

function markedFolders(tree: Tree): string[] {
  const isBehindLink = (dir: string): boolean => upFrom(dir).some((path) => tree.links.has(path));
  return [...tree.folders]
    .filter(([dir, { files }]) => files.some((file) => MARKER.test(file)) && !isBehindLink(dir))
    .map(([dir]) => dir);
}

/** Whether a folder with a config or a project file is a suite of its own. */
function standsAlone(
  tree: Tree,
  dir: string,
  isDeclared: boolean,
  outers: readonly Project[],
  collectors: readonly Project[],
): boolean {
  const declared = outers.filter((outer) => outer.isDeclared && outer.isEnabled);
  const path = relativeTo(outers[0]?.settings.dir ?? '', dir);
  const isSample = SAMPLE.test(path) || MATERIAL.test(path);
  if (isDeclared) {
    if (!isSample || declared.length === 0) return !MATERIAL.test(path);
    const mayIgnore = (folder: string): boolean =>
      readHooks(tree, childOf(folder, 'conftest.py'), []).ignoresFiles;
    return declared.some((outer) => collectors.includes(outer)) && !ancestorsOf(dir).some(mayIgnore);
  }
  if (isSample || TESTS_FOLDER.test(path) || tree.files.has(`${dir}/__init__.py`)) return false;
  if (outers.some(({ collection, isEnabled }) => !isEnabled || collection.excludes(dir))) return false;
  // A conftest.py above it is loaded only by a run that starts up there.
  const covers = ({ isDeclared, settings }: Project): boolean =>
    isDeclared ||
    tree.files.has(childOf(settings.dir, 'conftest.py')) ||
    (hasProjectFile(tree, settings.dir) && !hasProjectFile(tree, dir));
  return !collectors.some(covers) && (hasProjectFile(tree, dir) || tree.files.has(`${dir}/requirements.txt`));
}

function ownTests(project: Project): string[] {
  const { collection, inner } = project;
  if (inner.length === 0) return collection.tests;
  const taken = new Set(inner.flatMap((other) => other.collection.tests));
  const closed = new Set(
    inner.filter((other) => isClosedTo(project, other)).map((other) => other.settings.dir),
  );
  return collection.tests.filter(
    (test) => !taken.has(test) && !ancestorsOf(test).some((folder) => closed.has(folder)),
  );
}

/** What an inner project leaves out stays out, unless the outer one's own config asks for it. */
function isClosedTo(outer: Project, inner: Project): boolean {
  return !outer.isDeclared || !inner.isEnabled;
}

function hasProjectFile(tree: Tree, dir: string): boolean {
  return PROJECT_FILES.some((name) => tree.files.has(childOf(dir, name)));
}

/** A script that only happens to be called test_*.py makes no Python project of a folder. */
function holdsTests(tree: Tree, dir: string, tests: readonly string[]): boolean {
  const isPython = hasProjectFile(tree, dir) || !tree.files.has(childOf(dir, 'package.json'));
  return tests.some((test) =>
    test.endsWith('.py')
      ? isPython || LOOKS_LIKE_TESTS.test(tree.read(test) ?? '')
      : hasProjectFile(tree, dir),
  );
}

function isPlainDjango(tree: Tree, { dir, env, words, args }: Settings): boolean {
  const mentionsDjango = (path: string): boolean =>
    tree.files.has(path) && /django/i.test(tree.read(path) ?? '');
  if (!mentionsDjango(childOf(dir, 'manage.py'))) return false;
  if (words('DJANGO_SETTINGS_MODULE') || env.DJANGO_SETTINGS_MODULE || args.options.has('--ds')) return false;
  return ![...tree.folders.keys()].some(
    (folder) => isInside(folder, dir) && mentionsDjango(childOf(folder, 'conftest.py')),
  );
}

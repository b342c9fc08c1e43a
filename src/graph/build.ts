import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FileTree } from '../languages/file-tree.ts';
import { LANGUAGES } from '../languages/index.ts';
import type { Sources } from '../languages/sources.ts';
import { groupBy, unique } from '../model/collections.ts';
import type { Suite, TestGroup } from '../model/suite.ts';
import { isNamedAsTest, isTestSide } from '../model/test-side.ts';
import { Files } from './files.ts';
import type { Graph, Node } from './graph.ts';
import { Linker } from './linker.ts';
import { depend, Nodes } from './nodes.ts';

/** One graph for each way in which the suite's imports resolve. */
export function buildGraphs(suite: Suite, tree: FileTree, sources: Sources): Graph[] {
  return groupsAlike(suite.groups).map((groups) => buildGraph(suite, groups, tree, sources, true));
}

/** The same without the tests' own code, and without the set-up files that traces speak for. */
export function buildSupportGraphs(
  suite: Suite,
  tree: FileTree,
  sources: Sources,
  isTraced: (path: string) => boolean,
): Graph[] {
  const untraced = suite.groups.map((group) => ({
    ...group,
    setupFiles: group.setupFiles.filter((path) => !isTraced(path) || group.untracedFiles?.includes(path)),
  }));
  return groupsAlike(untraced).map((groups) => buildGraph(suite, groups, tree, sources, false));
}

function groupsAlike(groups: readonly TestGroup[]): TestGroup[][] {
  return [...groupBy(groups, ({ imports }) => JSON.stringify(imports)).values()];
}

function buildGraph(
  suite: Suite,
  groups: TestGroup[],
  tree: FileTree,
  sources: Sources,
  readsTests: boolean,
): Graph {
  const settings = groups[0]?.imports ?? { roots: [] };
  const language = LANGUAGES[suite.language];
  const resolver = language.createResolver(tree, settings, suite, sources.outlinesOf(language));
  const context = {
    tree,
    sources,
    language,
    resolver,
    tests: new Set(groups.flatMap((group) => group.tests)),
  };
  // A file that git ignores counts too.
  const exists = (path: string): boolean => tree.has(path) || existsSync(join(tree.checkout.root, path));
  const setupFiles = new Set(unique(groups.flatMap((group) => group.setupFiles)).filter(exists));
  const configFiles = new Set(suite.configFiles.filter(exists));
  const files = new Files(context, [...setupFiles]);
  const nodes = new Nodes(files, language);
  const checksTypes = settings.checksTypes === true;
  const linker = new Linker(context, files, nodes, {
    checksTypes,
    doctests: settings.doctests === true,
    configFiles,
  });
  // A JavaScript runner takes a module's exports, and those may be passed on from elsewhere.
  const supportPart = language.findsNamesByConvention ? 'code' : 'all';

  const tests = new Map<string, Node>();
  for (const group of groups) {
    const setup = nodes.create('', 'setup');
    const support = [...group.setupFiles.filter((path) => setupFiles.has(path)), ...configFiles];
    for (const path of support) depend(setup, nodes.part(files.get(path), supportPart));
    for (const path of group.tests) {
      const test = tests.get(path) ?? nodes.create(path, 'test');
      tests.set(path, test);
      depend(test, setup);
      if (!readsTests) continue;
      const file = files.get(path);
      depend(test, nodes.part(file, 'code'));
      if (settings.doubt) test.doubt = `may import anything, because ${settings.doubt}`;
      if (!file.module && !language.owns(path)) test.doubt = 'is a kind of test whose imports cannot be read';
    }
  }
  linker.finish();
  const loadedByTests = new Set(loadsAmong(nodes.all).keys());

  const isFixture = (path: string): boolean =>
    language.owns(path) && !loadedByTests.has(path) && isTestSide(path) && !isNamedAsTest(path);
  const fixtures = new Set(
    (readsTests && !language.isCompiled ? tree.under(suite.dir) : [])
      .filter(isFixture)
      .map((path) => nodes.part(files.get(path), 'code')),
  );
  for (const path of (readsTests && suite.build?.sources) || []) nodes.part(files.get(path), 'load');
  linker.finish();

  const find: Graph['find'] = (path, part, name = '') => {
    const file = files.all.get(path);
    return part === 'definition' ? file?.definitions.get(name) : file?.parts[part];
  };
  const { importers } = linker.outside;
  return {
    tests,
    nodes: nodes.all,
    loads: loadsAmong(nodes.all),
    loadedByTests,
    fixtures,
    importers,
    setupFiles,
    checksTypes,
    find,
  };
}

function loadsAmong(nodes: readonly Node[]): Map<string, Node> {
  return new Map(nodes.filter(({ part }) => part === 'load').map((node) => [node.file, node]));
}

import type { FileTree } from '../languages/file-tree.ts';
import { LANGUAGES } from '../languages/index.ts';
import type { Sources } from '../languages/sources.ts';
import { addTo, unique } from '../model/collections.ts';
import type { Suite, TestGroup } from '../model/suite.ts';
import { isNamedAsTest, isTestSide } from '../model/test-side.ts';
import type { Graph, Node } from './graph.ts';
import { Linker } from './linker.ts';
import { Modules } from './modules.ts';

/** One graph for each way in which the suite's imports resolve. */
export function buildGraphs(suite: Suite, tree: FileTree, sources: Sources): Graph[] {
  const alike = new Map<string, TestGroup[]>();
  for (const group of suite.groups) addTo(alike, JSON.stringify(group.imports), group);
  return [...alike.values()].map((groups) => buildGraph(suite, groups, tree, sources));
}

function buildGraph(suite: Suite, groups: TestGroup[], tree: FileTree, sources: Sources): Graph {
  const settings = groups[0]?.imports ?? { roots: [] };
  const language = LANGUAGES[suite.language];
  const context = { tree, sources, language, resolver: language.createResolver(tree, settings, suite) };
  const setupFiles = unique(groups.flatMap((group) => group.setupFiles));
  const modules = new Modules(
    context,
    new Set(groups.flatMap((group) => group.tests)),
    setupFiles.filter((file) => tree.has(file)),
  );
  const checksTypes = settings.checksTypes === true;
  const linker = new Linker(context, modules, {
    checksTypes,
    doctests: settings.doctests === true,
    configFiles: new Set(suite.configFiles),
  });
  const present = new Set([...setupFiles, ...suite.configFiles].filter((file) => modules.exists(file)));
  // A runner takes what it needs from a config by way of the module as a whole.
  const configPart = language.findsNamesByConvention ? 'code' : 'all';

  const tests = new Map<string, Node>();
  groups.forEach((group, index) => {
    const setup = linker.node(`${index}`, 'setup');
    for (const file of group.setupFiles) if (present.has(file)) linker.depend(setup, file, configPart);
    for (const file of suite.configFiles) if (present.has(file)) linker.depend(setup, file, configPart);
    for (const file of group.tests) {
      const test = linker.node(file, 'test');
      tests.set(file, test);
      linker.depend(test, file, 'code');
      linker.depend(test, setup.file, 'setup');
      if (settings.doubt) test.doubt = `may import anything, because ${settings.doubt}`;
      if (!modules.get(file)) test.doubt = 'is a kind of test whose imports cannot be read';
    }
  });
  linker.finish();
  const loadedByTests = new Set(linker.loads.keys());

  const fixtures = new Set<Node>();
  for (const file of tree.under(suite.dir)) {
    const isFixture =
      language.owns(file) && !loadedByTests.has(file) && isTestSide(file) && !isNamedAsTest(file);
    if (isFixture) fixtures.add(linker.node(file, 'code'));
  }
  linker.finish();

  const { nodes, loads, importers } = linker;
  const find: Graph['find'] = (file, part, name) => linker.find(file, part, name);
  return {
    tests,
    nodes,
    loads,
    loadedByTests,
    fixtures,
    importers,
    setupFiles: new Set(setupFiles),
    checksTypes,
    find,
  };
}

// Tests that can open a changed file without importing it.
import { type Node, reachOf } from '../graph/graph.ts';
import { addTo, getOrCreate } from '../model/collections.ts';
import { baseName, isInside, parentOf } from '../model/paths.ts';
import { type Findings, labelOf, type Seeds, seedsOf } from './findings.ts';
import { PathIndex } from './literals.ts';
import { nodesInside, projectOf } from './projects.ts';

/** Code that spells out a file's name depends on it, whatever kind of file it is. */
export function selectByName(findings: Findings, paths: readonly string[]): void {
  const index = new PathIndex(paths);
  const named = new Map<string, string | undefined>();
  const seeds: Seeds = new Map();
  for (const node of findings.graph.nodes) {
    for (const literal of node.paths ?? []) {
      const path = getOrCreate(named, literal, () => index.named(literal));
      if (path !== undefined)
        seeds.set(node, `reaches ${labelOf(node)}, which names the changed file ${path}`);
    }
  }
  findings.select('file', seeds);
}

/** Snapshots, cassettes and data folders carry their test's name. Returns the paths that have such an owner. */
export function selectByOwnership(findings: Findings, paths: readonly string[]): Set<string> {
  const byStem = new Map<string, Node[]>();
  for (const [file, test] of findings.graph.tests) addTo(byStem, baseName(file).replace(/\.\w+$/, ''), test);
  const seeds: Seeds = new Map();
  const owned = new Set<string>();
  for (const path of paths) {
    // `cart.test.js.snap` may belong to `cart.test.js`, and `test_cart-total.yaml` to `test_cart.py`.
    const stems = path
      .split('/')
      .flatMap((name) => [name, ...[...name.matchAll(/[.-]/g)].map(({ index }) => name.slice(0, index))]);
    const namesakes = stems.flatMap((stem) => byStem.get(stem) ?? []);
    const near = namesakes.filter(({ file }) => isInside(path, parentOf(file)));
    for (const test of near.length > 0 ? near : namesakes) seeds.set(test, `owns ${path}, which changed`);
    if (near.length > 0) owned.add(path);
  }
  findings.select('file', seeds);
  return owned;
}

/** Any code that opens files may open the data of a project that its test belongs to or loads code from. */
export function selectByData(
  findings: Findings,
  paths: readonly string[],
  suiteDir: string,
  projects: ReadonlySet<string>,
): void {
  const byProject = new Map(paths.map((path) => [projectOf(path, projects), path]));
  for (const [dir, path] of byProject) {
    const inProject = reachOf(nodesInside(findings.graph, dir, suiteDir));
    const reason = (node: Node): string =>
      `reaches ${labelOf(node)}, which may read the changed file ${path}`;
    findings.selectWhere('doubt', seedsOf(findings.able('read', 'list'), reason), (test) =>
      inProject.has(test),
    );
  }
}

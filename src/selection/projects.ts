import type { Graph, Node } from '../graph/graph.ts';
import { ancestorsOf, isInside } from '../model/paths.ts';

/** The folder of the project that a file belongs to. */
export function projectOf(path: string, projects: ReadonlySet<string>): string {
  return ancestorsOf(path).find((folder) => projects.has(folder)) ?? '';
}

/** The tests that live in a folder, and the loading of every file in it. */
export function nodesInside(graph: Graph, dir: string, suiteDir: string): Node[] {
  if (isInside(suiteDir, dir)) return [...graph.tests.values()];
  return [...graph.tests.values(), ...graph.loads.values()].filter(({ file }) => isInside(file, dir));
}

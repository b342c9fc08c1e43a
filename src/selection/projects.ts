import type { Graph, Node } from '../graph/graph.ts';
import { ancestorsOf, isInside } from '../model/paths.ts';

/** The folders of a repository's projects. */
export interface Projects {
  all: ReadonlySet<string>;
  /** Those that hold a test. */
  tested(): ReadonlySet<string>;
}

export function testedAmong(projects: ReadonlySet<string>, tests: Iterable<string>): Set<string> {
  return new Set([...tests].flatMap(ancestorsOf).filter((folder) => projects.has(folder)));
}

/** The folder of the project that a file belongs to. */
export function projectOf(path: string, projects: ReadonlySet<string>): string {
  return ancestorsOf(path).find((folder) => projects.has(folder)) ?? '';
}

/** The tests that live in a folder, and the loading of every file in it. */
export function nodesInside(graph: Graph, dir: string, suiteDir: string): Node[] {
  if (isInside(suiteDir, dir)) return [...graph.tests.values()];
  return [...graph.tests.values(), ...graph.loads.values()].filter(({ file }) => isInside(file, dir));
}

// What every lockfile is read into, so that one comparison serves them all.
import { getOrCreate } from '../model/collections.ts';

/** One installed copy of a package. */
export interface PackageInstance {
  name: string;
  version: string;
  /** Whatever else decides its content: integrity, commit, patch. */
  source: string;
  /** Instance ids, by the name that this package knows each by. An id that the graph lacks is not installed. */
  dependencies: Map<string, string>;
  /** Its source is in the repository. */
  isLocal?: boolean;
  /** Holds type declarations only, so a change in or below it cannot alter what runs. */
  isTypes?: boolean;
}

export interface Installed {
  id: string;
  /** False for a package that code can import although it never asked for it. */
  isDeclared: boolean;
}

export interface PackageGraph {
  /** An id means something only within its graph. */
  instances: Map<string, PackageInstance>;
  /** What each project's code can import, by its folder in the repository and then by name. */
  importers: Map<string, Map<string, Installed>>;
  /** Keys that apply to the whole install. */
  settings: Map<string, unknown>;
}

export function emptyGraph(): PackageGraph {
  return { instances: new Map(), importers: new Map(), settings: new Map() };
}

export function importerAt(graph: PackageGraph, dir: string): Map<string, Installed> {
  return getOrCreate(graph.importers, dir, () => new Map());
}

/** Keeps each key that is not known to be covered by the graph, so that a new kind of key widens. */
export function keepSettings(
  graph: PackageGraph,
  document: Record<string, unknown>,
  covered: readonly string[],
): void {
  for (const [key, value] of Object.entries(document)) {
    if (!covered.includes(key)) graph.settings.set(key, value);
  }
}

/** The given instances and all that they depend on. */
export function reachableFrom(graph: PackageGraph, ids: Iterable<string>): Set<string> {
  const reached = new Set(ids);
  for (const id of reached) {
    for (const next of graph.instances.get(id)?.dependencies.values() ?? []) reached.add(next);
  }
  return reached;
}

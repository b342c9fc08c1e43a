// https://docs.astral.sh/uv/concepts/projects/layout/#the-lockfile
import { resolveFrom } from '../../../model/paths.ts';
import { emptyGraph, keepSettings, type PackageGraph } from '../../package-graph.ts';
import {
  canonical,
  entriesOf,
  listOf,
  type Table,
  tableOf,
  textOf,
  unknownVersion,
} from '../../package-values.ts';
import { addEdge, addProject, addVersion, declare, instanceNamed } from './environment.ts';
import { normalise } from './requirement.ts';

/** These steer resolution, and the packages show what came of it. */
const COVERED_KEYS = ['version', 'revision', 'package', 'manifest', 'options', 'resolution-markers'];

export function readUvLock(lock: Table, root: string): PackageGraph {
  if (lock.version !== 1) throw unknownVersion(lock.version);
  const graph = emptyGraph();
  keepSettings(graph, lock, COVERED_KEYS);
  for (const entry of listOf(lock.package).map(tableOf)) {
    const name = nameOf(entry);
    const source = tableOf(entry.source);
    const shipped = [...listOf(entry.dependencies), ...inGroups(entry['optional-dependencies'])].map(tableOf);
    for (const dependency of shipped) addEdge(graph, name, nameOf(dependency));

    const folder = source.editable ?? source.virtual;
    if (source.directory) addProject(graph, root, textOf(source.directory));
    if (folder === undefined) {
      const hashes = [entry.sdist, ...listOf(entry.wheels)].map((file) => textOf(tableOf(file).hash));
      const known = hashes.filter(Boolean).sort();
      // Markers decide what this machine installs.
      const conditions = shipped.filter(({ marker }) => marker).map((edge) => `${edge.name} ${edge.marker}`);
      const identity = [known.length > 0 ? known : source, conditions.sort(), entry['resolution-markers']];
      addVersion(graph, name, textOf(entry.version), canonical(identity));
      continue;
    }
    Object.assign(instanceNamed(graph, name), { isLocal: true, source: textOf(folder) });
    addProject(graph, root, textOf(folder));
    const dir = resolveFrom(root, textOf(folder)) ?? root;
    for (const dependency of [...shipped, ...inGroups(entry['dev-dependencies'])]) {
      if (nameOf(dependency) !== name) declare(graph, dir, nameOf(dependency));
    }
  }
  // A workspace root that is no project keeps its groups here.
  const manifest = tableOf(lock.manifest);
  for (const dependency of [...listOf(manifest.requirements), ...inGroups(manifest['dependency-groups'])]) {
    declare(graph, root, nameOf(dependency));
  }
  return graph;
}

export function nameOf(entry: unknown): string {
  const name = textOf(tableOf(entry).name);
  if (!name) throw new Error('a package has no name');
  return normalise(name);
}

function inGroups(groups: unknown): unknown[] {
  return entriesOf(groups).flatMap(([, members]) => listOf(members));
}

// https://bun.com/docs/pm/lockfile
import stripJsonComments from 'strip-json-comments';
import { isRecord } from '../../../model/collections.ts';
import { emptyGraph, importerAt, keepSettings, type PackageGraph } from '../../package-graph.ts';
import { entriesOf, listOf, type Table, tableOf, textOf, unknownVersion } from '../../package-values.ts';
import {
  DEPENDENCY_KEYS,
  importerDir,
  rangesIn,
  runtimeNamesIn,
  splitDescriptor,
  toInstance,
  toLocalInstance,
} from './instances.ts';

const COVERED_KEYS = [
  ...['lockfileVersion', 'configVersion', 'workspaces', 'packages'],
  ...['overrides', 'catalog', 'catalogs', 'patchedDependencies'],
];

export function readBunLock(text: string, root: string): PackageGraph {
  const lock = tableOf(JSON.parse(stripJsonComments(text, { trailingCommas: true })));
  if (lock.lockfileVersion !== 0 && lock.lockfileVersion !== 1) throw unknownVersion(lock.lockfileVersion);
  const packages = new Map(entriesOf(lock.packages));
  const workspaces = new Map(entriesOf(lock.workspaces).map(([folder, entry]) => [folder, tableOf(entry)]));
  const patches = new Map(entriesOf(lock.patchedDependencies));

  /** A key is the chain of names under which a copy is nested. */
  const resolve = (from: string, name: string): string | undefined => {
    const chain = namesIn(from);
    for (let length = chain.length; length >= 0; length--) {
      const key = [...chain.slice(0, length), name].join('/');
      if (packages.has(key)) return key;
    }
    return undefined;
  };

  const graph = emptyGraph();
  keepSettings(graph, lock, COVERED_KEYS);
  for (const [key, value] of packages) {
    const [first, ...rest] = listOf(value);
    const descriptor = textOf(first);
    const [name, version] = splitDescriptor(descriptor);
    const workspace = version.startsWith('workspace:') && workspaces.get(version.slice('workspace:'.length));
    const details: Table = workspace || (rest.find(isRecord) ?? {});
    // After the details comes the integrity or the commit; before them, the registry.
    const [registry, hash] = [rest[0], rest.at(-1)].map((part) => (typeof part === 'string' ? part : ''));
    const source = `${hash || registry} ${textOf(patches.get(descriptor))}`;
    const instance = workspace ? toLocalInstance(name, version) : toInstance(name, version, source);
    for (const dependency of [...runtimeNamesIn(details), ...listOf(details.optionalPeers).map(textOf)]) {
      const id = resolve(key, dependency);
      if (id !== undefined) instance.dependencies.set(dependency, id);
    }
    graph.instances.set(key, instance);
    if (namesIn(key).length === 1) importerAt(graph, root).set(key, { id: key, isDeclared: false });
  }
  for (const [folder, workspace] of workspaces) {
    for (const name of rangesIn(workspace, DEPENDENCY_KEYS).keys()) {
      const id = resolve(folder && textOf(workspace.name), name);
      if (id !== undefined) importerAt(graph, importerDir(root, folder)).set(name, { id, isDeclared: true });
    }
  }
  return graph;
}

function namesIn(key: string): string[] {
  return key.match(/(?:@[^/]+\/)?[^/]+/g) ?? [];
}

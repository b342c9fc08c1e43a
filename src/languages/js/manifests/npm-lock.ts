// https://docs.npmjs.com/cli/configuring-npm/package-lock-json
import type { Checkout } from '../../../checkout/checkout.ts';
import { baseName, childOf, upFrom } from '../../../model/paths.ts';
import { emptyGraph, importerAt, keepSettings, type PackageGraph } from '../../package-graph.ts';
import { entriesOf, type Table, tableOf, textOf, unknownVersion } from '../../package-values.ts';
import {
  DEPENDENCY_KEYS,
  importerDir,
  rangesIn,
  readInstalled,
  readPackageJson,
  runtimeNamesIn,
  sourceOf,
  toInstance,
  toLocalInstance,
} from './instances.ts';

const FOLDER = 'node_modules/';

export function readNpmLock(text: string, root: string, checkout: Checkout): PackageGraph {
  const lock = tableOf(JSON.parse(text));
  if (![1, 2, 3].includes(lock.lockfileVersion as number)) throw unknownVersion(lock.lockfileVersion);
  const entries =
    lock.lockfileVersion === 1
      ? entriesOfVersion1(lock, root, checkout)
      : new Map(entriesOf(lock.packages).map(([place, entry]) => [place, tableOf(entry)]));
  if (entries.size === 0 && lock.dependencies) throw new Error('it has no "packages"');

  const follow = (place: string): string => {
    const entry = entries.get(place);
    return entry?.link && entries.has(textOf(entry.resolved)) ? textOf(entry.resolved) : place;
  };
  /** As Node does: the nearest node_modules that holds the name. */
  const resolve = (from: string, name: string): string | undefined => {
    const places = upFrom(from).map((folder) => childOf(folder, FOLDER + name));
    const place = places.find((candidate) => entries.has(candidate));
    return place && follow(place);
  };

  const graph = emptyGraph();
  keepSettings(graph, lock, ['name', 'version', 'lockfileVersion', 'requires', 'packages', 'dependencies']);
  for (const [place, entry] of entries) {
    const start = place.lastIndexOf(FOLDER);
    const alias = start < 0 ? baseName(place) : place.slice(start + FOLDER.length);
    const holder = place.slice(0, Math.max(start - 1, 0));
    if (start < 0) {
      const importer = importerAt(graph, importerDir(root, place));
      for (const name of rangesIn(entry, DEPENDENCY_KEYS).keys()) {
        const id = resolve(place, name);
        if (id !== undefined) importer.set(name, { id, isDeclared: true });
      }
    } else if (!holder.includes(FOLDER)) {
      const importer = importerAt(graph, importerDir(root, holder));
      if (!importer.has(alias)) importer.set(alias, { id: follow(place), isDeclared: false });
    }
    if (follow(place) !== place) continue;

    const name = textOf(entry.name) || alias;
    const instance =
      start < 0
        ? toLocalInstance(place && name, place)
        : toInstance(name, textOf(entry.version), sourceOf(textOf(entry.resolved), textOf(entry.integrity)));
    for (const dependency of runtimeNamesIn(entry)) {
      const id = resolve(place, dependency);
      if (id !== undefined) instance.dependencies.set(dependency, id);
    }
    graph.instances.set(place, instance);
  }
  return graph;
}

/** Version 1 nests its entries, and records neither peers nor what the project itself asks for. */
function entriesOfVersion1(lock: Table, root: string, checkout: Checkout): Map<string, Table> {
  const manifest = readPackageJson(checkout, root);
  if (manifest?.workspaces) throw new Error('format version 1 does not describe workspaces');
  const entries = new Map<string, Table>([['', lock]]);
  for (const [place, entry] of entries) {
    for (const [name, child] of entriesOf(entry.dependencies)) {
      entries.set(childOf(place, FOLDER + name), tableOf(child));
    }
    if (place === '') continue;
    const installed = readInstalled(checkout, root, place.slice(FOLDER.length));
    const { peerDependencies, peerDependenciesMeta } = installed ?? {};
    entries.set(place, { ...entry, dependencies: entry.requires, peerDependencies, peerDependenciesMeta });
  }
  return entries.set('', manifest ?? { dependencies: mapToAny(lock.dependencies) });
}

function mapToAny(dependencies: unknown): Table {
  return Object.fromEntries(entriesOf(dependencies).map(([name]) => [name, '*']));
}

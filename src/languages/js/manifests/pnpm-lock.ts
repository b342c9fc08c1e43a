// https://github.com/pnpm/spec/tree/master/lockfile
import { FAILSAFE_SCHEMA, loadAll } from 'js-yaml';
import { addTo, isRecord } from '../../../model/collections.ts';
import { emptyGraph, importerAt, keepSettings, type PackageGraph } from '../../package-graph.ts';
import {
  canonical,
  entriesOf,
  type Table,
  tableOf,
  textOf,
  unknownVersion,
  without,
} from '../../package-values.ts';
import {
  importerDir,
  rangesIn,
  sourceOf,
  splitDescriptor,
  toInstance,
  toLocalInstance,
} from './instances.ts';

const INSTALLED_KEYS = ['dependencies', 'optionalDependencies'];
const IMPORTER_KEYS = [...INSTALLED_KEYS, 'devDependencies'];

/** These steer resolution, and the graph shows what came of it. */
const COVERED_KEYS = [
  ...IMPORTER_KEYS,
  ...['lockfileVersion', 'importers', 'packages', 'snapshots', 'specifiers', 'catalogs', 'overrides', 'time'],
  ...['patchedDependencies', 'packageExtensionsChecksum', 'pnpmfileChecksum', 'ignoredOptionalDependencies'],
];

export function readPnpmLock(text: string, root: string): PackageGraph {
  // Every scalar is read as text, or version 1.10 would become the number 1.1.
  const documents = loadAll(text, { schema: FAILSAFE_SCHEMA }).filter(Boolean).map(tableOf);
  const lock = documents.pop() ?? {};
  const major = Number.parseInt(textOf(lock.lockfileVersion), 10);
  if (![5, 6, 9].includes(major)) throw unknownVersion(lock.lockfileVersion);

  const graph = emptyGraph();
  keepSettings(graph, lock, COVERED_KEYS);
  // An earlier document locks pnpm itself and its plugins.
  if (documents.length > 0) graph.settings.set('configDependencies', documents);

  const packages = new Map(entriesOf(lock.packages));
  const snapshots = major === 9 ? new Map(entriesOf(lock.snapshots)) : packages;
  const patches = patchesByName(lock.patchedDependencies);
  const idOf = (from: string, name: string, reference: string): string => {
    if (reference.startsWith('link:')) {
      const folder = importerDir(from, reference.slice('link:'.length));
      const id = `link:${folder}`;
      if (!graph.instances.has(id)) graph.instances.set(id, toLocalInstance(name, folder));
      return id;
    }
    const usual = major === 9 ? `${name}@${reference}` : `/${name}${major === 5 ? '/' : '@'}${reference}`;
    // An alias, a git dependency or a tarball is referred to by its whole key.
    const id = [usual, reference].find((key) => snapshots.has(key));
    if (id === undefined) throw new Error(`it has no entry for ${name}@${reference}`);
    return id;
  };

  for (const [id, value] of snapshots) {
    const snapshot = tableOf(value || undefined);
    const entry = major === 9 ? tableOf(packages.get(id.replace(/\(.*/s, '')) ?? packages.get(id)) : snapshot;
    const [keyName, keyVersion] = splitKey(id, major);
    const name = textOf(entry.name) || keyName;
    const version = textOf(entry.version) || keyVersion;
    const patch =
      patches.get(name)?.filter(([range]) => range === version || !/^\d[\w.+-]*$/.test(range)) ?? [];
    const source = [resolutionOf(tableOf(entry.resolution)), ...patch.map(([, hash]) => hash).sort()];
    const instance = toInstance(name, version, source.join(' '));
    for (const [alias, reference] of rangesIn(snapshot, INSTALLED_KEYS)) {
      instance.dependencies.set(alias, idOf(root, alias, reference));
    }
    graph.instances.set(id, instance);
  }

  const shipped = new Map<string, Map<string, string>>();
  for (const [relative, value] of entriesOf(lock.importers ?? { '.': lock })) {
    const dir = importerDir(root, relative);
    const dependencies = new Map<string, string>();
    for (const key of IMPORTER_KEYS) {
      for (const [name, entry] of entriesOf(tableOf(value || undefined)[key])) {
        const id = idOf(dir, name, textOf(isRecord(entry) ? entry.version : entry));
        importerAt(graph, dir).set(name, { id, isDeclared: true });
        if (key !== 'devDependencies') dependencies.set(name, id);
      }
    }
    shipped.set(`link:${dir}`, dependencies);
  }
  for (const [id, dependencies] of shipped) {
    const workspace = graph.instances.get(id);
    if (workspace) workspace.dependencies = dependencies;
  }
  return graph;
}

/** From `/name/1.0.0_peers` (5), `/name@1.0.0(peers)` (6) or `name@1.0.0(peers)` (9). */
function splitKey(key: string, major: number): [name: string, version: string] {
  if (major !== 5) return splitDescriptor(key.replace(/^\//, '').replace(/\(.*/s, ''));
  const [, name = key, version = ''] = /^[^/]*\/((?:@[^/]+\/)?[^/]+)\/([^_]+)/.exec(key) ?? [];
  return [name, version];
}

function resolutionOf(resolution: Table): string {
  const rest = without(resolution, ['tarball', 'integrity']);
  const source = sourceOf(textOf(resolution.tarball), textOf(resolution.integrity));
  return Object.keys(rest).length > 0 ? `${source} ${canonical(rest)}` : source;
}

function patchesByName(patched: unknown): Map<string, [range: string, hash: string][]> {
  const patches = new Map<string, [string, string][]>();
  for (const [descriptor, patch] of entriesOf(patched)) {
    const [name, range] = splitDescriptor(descriptor);
    addTo(patches, name, [range, textOf(isRecord(patch) ? patch.hash : patch)]);
  }
  return patches;
}

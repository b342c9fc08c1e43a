// Yarn classic and Berry. Both map descriptors (`name@range`) to entries, and neither says which copy a peer gets.
import { parseSyml } from '@yarnpkg/parsers';
import type { Checkout } from '../../../checkout/checkout.ts';
import { addTo, getOrCreate, unique } from '../../../model/collections.ts';
import { baseName, isInside, parentOf } from '../../../model/paths.ts';
import { emptyGraph, importerAt, type PackageGraph, type PackageInstance } from '../../package-graph.ts';
import { entriesOf, type Table, tableOf, textOf, unknownVersion } from '../../package-values.ts';
import {
  DEPENDENCY_KEYS,
  importerDir,
  peersIn,
  RUNTIME_KEYS,
  rangesIn,
  readInstalled,
  readPackageJson,
  sourceOf,
  splitDescriptor,
  toInstance,
  toLocalInstance,
} from './instances.ts';
import { namesInSelector } from './requirements.ts';

const CLASSIC_HEADER = '# yarn lockfile v1\n';
const NEWEST_BERRY_FORMAT = 10;

export function isClassicYarnLock(text: string): boolean {
  return !/^"?__metadata"?:/m.test(text);
}

export function readYarnLock(text: string, root: string, checkout: Checkout): PackageGraph {
  const isClassic = isClassicYarnLock(text);
  // The parser picks its grammar by the header, which people do delete.
  const { __metadata: metadata, ...lock } = parseSyml(isClassic ? CLASSIC_HEADER + text : text);
  const format = isClassic ? (/^# yarn lockfile v(\d+)/m.exec(text)?.[1] ?? 1) : tableOf(metadata).version;
  if (!(Number(format) <= (isClassic ? 1 : NEWEST_BERRY_FORMAT))) throw unknownVersion(format);

  const graph = emptyGraph();
  const entries = new Map<string, Table[]>();
  const byDescriptor = new Map<string, string>();
  const byName = new Map<string, Set<string>>();
  for (const [key, value] of Object.entries(lock)) {
    const entry = tableOf(value);
    const descriptors = key.split(/, */);
    const [id, instance] = isClassic ? classicInstance(key, entry) : berryInstance(entry);
    const known = graph.instances.get(id);
    if (known)
      known.source = unique([...known.source.split('\n'), instance.source])
        .sort()
        .join('\n');
    else graph.instances.set(id, instance);
    addTo(entries, id, entry);
    for (const descriptor of descriptors) {
      byDescriptor.set(descriptor, id);
      getOrCreate(byName, splitDescriptor(descriptor)[0], () => new Set()).add(id);
    }
  }

  /** Stands for whichever copy of a package is used, where the lockfile does not say. */
  const anyCopy = (name: string): string => {
    const ids = byName.get(name) ?? new Set();
    const id = ids.size === 1 ? ([...ids][0] ?? '') : `any:${name}`;
    if (ids.size > 1 && !graph.instances.has(id)) {
      const versions = [...ids].map((copy) => graph.instances.get(copy)?.version).sort();
      const dependencies = new Map([...ids].map((copy) => [copy, copy]));
      graph.instances.set(id, { ...toInstance(name, versions.join(', '), ''), dependencies });
    }
    return id;
  };
  const resolutions = entriesOf(readPackageJson(checkout, root)?.resolutions);
  const overridden = new Set(resolutions.flatMap(([selector]) => namesInSelector(selector).slice(-1)));
  const resolve = (name: string, range: string): string => {
    const id = byDescriptor.get(`${name}@${range}`) ?? byDescriptor.get(`${name}@npm:${range}`);
    return id === undefined || overridden.has(name) ? anyCopy(name) : id;
  };

  for (const [id, group] of entries) {
    const instance = graph.instances.get(id) as PackageInstance;
    const installed = isClassic ? readInstalled(checkout, root, instance.name) : undefined;
    for (const entry of group) {
      for (const name of peersIn(installed ?? entry)) instance.dependencies.set(name, anyCopy(name));
      for (const [name, range] of rangesIn(entry, ['dependencies', 'optionalDependencies'])) {
        instance.dependencies.set(name, resolve(name, range));
      }
    }
    if (!instance.isLocal) continue;
    const dir = importerDir(root, instance.source);
    for (const [name, target] of instance.dependencies) {
      importerAt(graph, dir).set(name, { id: target, isDeclared: true });
    }
    // Berry lists a workspace's development dependencies with the rest, but its dependants do not get them.
    const manifest = readPackageJson(checkout, dir) ?? {};
    const shipped = rangesIn(manifest, RUNTIME_KEYS);
    for (const [name] of entriesOf(manifest.devDependencies)) {
      if (!shipped.has(name)) instance.dependencies.delete(name);
    }
  }
  if (isClassic) addClassicProjects(graph, classicProjects(root, checkout), resolve);
  return graph;
}

function classicInstance(key: string, entry: Table): [id: string, instance: PackageInstance] {
  const [alias, range] = splitDescriptor(key.split(',', 1)[0] ?? key);
  const name = /^npm:.+@/.test(range) ? splitDescriptor(range.slice('npm:'.length))[0] : alias;
  const version = textOf(entry.version);
  if (!version) throw new Error(`${key} has no version`);
  const resolved = textOf(entry.resolved);
  const hash = textOf(entry.integrity) || (/\.tgz#(\w+)$/.exec(resolved)?.[1] ?? '');
  const source = sourceOf(resolved, hash);
  return [`${name}@${version} ${source}`, toInstance(name, version, source)];
}

function berryInstance(entry: Table): [id: string, instance: PackageInstance] {
  const resolution = textOf(entry.resolution);
  const [name, reference] = splitDescriptor(resolution);
  if (!reference) throw new Error('an entry has no resolution');
  if (reference.startsWith('workspace:')) {
    return [resolution, toLocalInstance(name, reference.slice('workspace:'.length))];
  }
  const [version, checksum] = [textOf(entry.version), textOf(entry.checksum)];
  const location = checksum ? reference.replace(/::__archiveUrl=[^&#]*/, '') : reference;
  // A patch shares the id of the copy that it patches, which is the one that dependants name.
  const id = /^(?:npm|patch):/.test(reference) ? `${name}@${version}` : resolution;
  return [id, toInstance(name, version, `${location} ${checksum}`)];
}

function addClassicProjects(
  graph: PackageGraph,
  projects: readonly [dir: string, manifest: Table][],
  resolve: (name: string, range: string) => string,
): void {
  const workspaces = new Map(projects.map(([dir, { name }]) => [name, `workspace:${dir}`]));
  for (const [dir, manifest] of projects) {
    const instance = toLocalInstance(textOf(manifest.name), dir);
    const shipped = rangesIn(manifest, RUNTIME_KEYS);
    graph.instances.set(`workspace:${dir}`, instance);
    for (const [name, range] of rangesIn(manifest, DEPENDENCY_KEYS)) {
      const locked = resolve(name, range);
      const id = graph.instances.has(locked) ? locked : (workspaces.get(name) ?? locked);
      importerAt(graph, dir).set(name, { id, isDeclared: true });
      if (shipped.has(name)) instance.dependencies.set(name, id);
    }
  }
}

/** The classic format does not list projects: take the root, and with workspaces each package below it. */
function classicProjects(root: string, checkout: Checkout): [dir: string, manifest: Table][] {
  const manifest = readPackageJson(checkout, root) ?? {};
  if (!manifest.workspaces) return [[root, manifest]];
  return [...checkout.files.keys()]
    .filter((path) => baseName(path) === 'package.json' && isInside(path, root))
    .filter((path) => !path.split('/').includes('node_modules'))
    .map((path) => [parentOf(path), readPackageJson(checkout, parentOf(path)) ?? {}]);
}

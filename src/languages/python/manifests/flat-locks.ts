// The lockfiles that list packages without saying which of them the project asks for.
import { isRecord } from '../../../model/collections.ts';
import { emptyGraph, keepSettings, type PackageGraph } from '../../package-graph.ts';
import {
  canonical,
  entriesOf,
  listOf,
  type Table,
  tableOf,
  textOf,
  unknownVersion,
  without,
} from '../../package-values.ts';
import { addEdge, addProject, addVersion, declareRoots } from './environment.ts';
import { isMaintainersExtra } from './known-packages.ts';
import { normalise, parseRequirement } from './requirement.ts';
import { nameOf } from './uv-lock.ts';

/** Poetry's and PDM's formats differ only in how they write a dependency. */
export function readPoetryLock(lock: Table, root: string): PackageGraph {
  const metadata = tableOf(lock.metadata);
  const format = metadata['lock-version'] ?? metadata.lock_version;
  const known = 'lock_version' in metadata ? /^[234]\./ : /^[12]\./;
  if (!known.test(textOf(format))) throw unknownVersion(format);
  const graph = emptyGraph();
  keepSettings(graph, lock, ['package', 'metadata', 'extras']);
  graph.settings.set('python-versions', metadata['python-versions'] ?? metadata.targets);
  // Older formats keep the hashes apart.
  const filesByName = new Map(entriesOf(metadata.files).map(([name, files]) => [normalise(name), files]));

  const entries = listOf(lock.package).map(tableOf);
  for (const entry of entries) {
    const [name, version] = [nameOf(entry), textOf(entry.version)];
    const files = entry.files ?? filesByName.get(name) ?? filesByName.get(normalise(`${name} ${version}`));
    const hashes = listOf(files)
      .map((file) => textOf(tableOf(file).hash))
      .sort();
    const source = tableOf(entry.source);
    const folder = source.type === 'directory' ? source.url : entry.path;
    if (folder) addProject(graph, root, textOf(folder));
    const origin = [entry.source, entry.git, entry.revision, entry.path, entry.url];
    addVersion(
      graph,
      name,
      version,
      canonical([hashes.length > 0 ? hashes : origin, entry.markers ?? entry.marker]),
    );
    const needs = Array.isArray(entry.dependencies)
      ? namesIn(entry.dependencies)
      : Object.keys(tableOf(entry.dependencies));
    for (const dependency of needs)
      if (normalise(dependency) !== name) addEdge(graph, name, normalise(dependency));
  }
  declareRoots(graph, root);
  for (const entry of entries) {
    for (const [extra, members] of isRecord(entry.extras) ? Object.entries(entry.extras) : []) {
      const optional = namesIn(members).filter((name) => !isMaintainersExtra(normalise(extra), name));
      for (const dependency of optional) addEdge(graph, nameOf(entry), dependency);
    }
  }
  return graph;
}

/** https://packaging.python.org/specifications/pylock-toml/ */
export function readPylock(lock: Table, root: string): PackageGraph {
  if (!textOf(lock['lock-version']).startsWith('1.')) throw unknownVersion(lock['lock-version']);
  const graph = emptyGraph();
  keepSettings(graph, lock, ['lock-version', 'created-by', 'packages', 'tool']);
  for (const entry of listOf(lock.packages).map(tableOf)) {
    const files = [...listOf(entry.wheels), ...(entry.sdist ? [entry.sdist] : [])];
    const hashes = files.map((file) => canonical(tableOf(file).hashes ?? file)).sort();
    const rest = without(entry, ['name', 'wheels', 'sdist', 'index', 'dependencies', 'tool']);
    addVersion(graph, nameOf(entry), textOf(entry.version), canonical([hashes, rest]));
    for (const dependency of listOf(entry.dependencies)) addEdge(graph, nameOf(entry), nameOf(dependency));
  }
  declareRoots(graph, root);
  return graph;
}

export function readPipfileLock(lock: Table, root: string): PackageGraph {
  const metadata = tableOf(lock._meta);
  if (metadata['pipfile-spec'] !== 6) throw unknownVersion(metadata['pipfile-spec']);
  const graph = emptyGraph();
  graph.settings.set('requires', metadata.requires);
  for (const [, group] of entriesOf(without(lock, ['_meta']))) {
    for (const [name, value] of entriesOf(group)) {
      const entry = tableOf(value);
      const source = canonical([listOf(entry.hashes).toSorted(), without(entry, ['hashes', 'index'])]);
      addVersion(graph, normalise(name), textOf(entry.version).replace(/^==/, ''), source);
    }
  }
  declareRoots(graph, root);
  return graph;
}

function namesIn(requirements: unknown): string[] {
  return listOf(requirements).flatMap((line) => parseRequirement(textOf(line)).name ?? []);
}

import { parse as parseToml } from 'smol-toml';
import type { Checkout } from '../../../checkout/checkout.ts';
import { ancestorsOf, baseName, childOf, parentOf } from '../../../model/paths.ts';
import { cleanText } from '../../package-edits.ts';
import type { PackageGraph } from '../../package-graph.ts';
import { keyChanges } from '../../package-keys.ts';
import { type Table, tableOf } from '../../package-values.ts';
import { declare } from './environment.ts';
import { readPipfileLock, readPoetryLock, readPylock } from './flat-locks.ts';
import { MANIFEST_FORMATS, type ManifestFormat } from './manifest-rules.ts';
import { readUvLock } from './uv-lock.ts';

const READERS = new Map<string, (lock: Table, root: string) => PackageGraph>([
  ['uv.lock', readUvLock],
  ['poetry.lock', readPoetryLock],
  ['pdm.lock', readPoetryLock],
  ['Pipfile.lock', readPipfileLock],
]);

/** Pipenv's has none, and in pylock.toml they are optional. */
const WITH_EDGES = ['uv.lock', 'poetry.lock', 'pdm.lock'];

export function isLockfile(path: string): boolean {
  return READERS.has(baseName(path)) || baseName(path).startsWith('pylock.');
}

export function recordsEdges(path: string): boolean {
  return WITH_EDGES.includes(baseName(path));
}

export function readLockfile(path: string, text: string, checkout: Checkout): PackageGraph {
  const [dir, name] = [parentOf(path), baseName(path)];
  const lock = tableOf(name === 'Pipfile.lock' ? JSON.parse(text) : parseToml(text));
  const graph = (READERS.get(name) ?? readPylock)(lock, dir);
  if (name === 'uv.lock') return graph;
  // A package that the project asks for may be another's dependency too, and then it is no root.
  for (const declared of declaredBeside(dir, checkout)) declare(graph, dir, declared);
  return graph;
}

/** The lockfile with edges that covers the project in a folder. Only uv's covers projects below it. */
export function lockfileFor(
  dir: string,
  checkout: Checkout,
): { path: string; graph: PackageGraph } | undefined {
  const candidates = [
    ...WITH_EDGES.map((name) => childOf(dir, name)),
    ...ancestorsOf(dir).map((folder) => childOf(folder, 'uv.lock')),
  ];
  const path = candidates.find((candidate) => checkout.files.has(candidate));
  if (path === undefined) return undefined;
  const graph = readLockfile(path, cleanText(checkout.read(path) ?? ''), checkout);
  return parentOf(path) === dir || graph.importers.has(dir) ? { path, graph } : undefined;
}

function declaredBeside(dir: string, checkout: Checkout): Set<string> {
  const format = MANIFEST_FORMATS.get('pyproject.toml') as ManifestFormat;
  const document = format.parse(cleanText(checkout.read(childOf(dir, 'pyproject.toml')) ?? ''));
  return keyChanges({}, document, format.rules([document])).declared;
}

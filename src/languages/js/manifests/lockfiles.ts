import type { Checkout } from '../../../checkout/checkout.ts';
import { baseName, childOf, parentOf, upFrom } from '../../../model/paths.ts';
import type { PackageGraph } from '../../package-graph.ts';
import { readBunLock } from './bun-lock.ts';
import { readNpmLock } from './npm-lock.ts';
import { readPnpmLock } from './pnpm-lock.ts';
import { isClassicYarnLock, readYarnLock } from './yarn-lock.ts';

type Reader = (text: string, root: string, checkout: Checkout) => PackageGraph;

const READERS = new Map<string, Reader>([
  ['npm-shrinkwrap.json', readNpmLock],
  ['package-lock.json', readNpmLock],
  ['pnpm-lock.yaml', readPnpmLock],
  ['yarn.lock', readYarnLock],
  ['bun.lock', readBunLock],
]);

export function readLockfile(path: string, text: string, checkout: Checkout): PackageGraph {
  const read = READERS.get(baseName(path));
  if (!read) throw new Error('it is a binary lockfile');
  return read(text, parentOf(path), checkout);
}

/** False for the formats whose peers must be read from node_modules. */
export function recordsPeers(path: string, text: string): boolean {
  const read = READERS.get(baseName(path));
  if (read === readYarnLock) return !isClassicYarnLock(text);
  return read !== readNpmLock || !/"lockfileVersion"\s*:\s*1\b/.test(text);
}

/** The nearest lockfile at or above a folder. */
export function lockfileFor(dir: string, checkout: Checkout): string | undefined {
  return upFrom(dir)
    .flatMap((folder) => [...READERS.keys()].map((name) => childOf(folder, name)))
    .find((path) => checkout.files.has(path));
}

// What the lockfiles of all JS package managers have in common.
import { posix } from 'node:path';
import type { Checkout } from '../../../checkout/checkout.ts';
import { childOf, resolveFrom, upFrom } from '../../../model/paths.ts';
import { cleanText } from '../../package-edits.ts';
import type { PackageInstance } from '../../package-graph.ts';
import { entriesOf, type Table, tableOf, textOf } from '../../package-values.ts';

/** What a package brings to those that depend on it. */
export const RUNTIME_KEYS = ['peerDependencies', 'dependencies', 'optionalDependencies'];
export const DEPENDENCY_KEYS = [...RUNTIME_KEYS, 'devDependencies'];

export function toInstance(name: string, version: string, source: string): PackageInstance {
  return { name, version, source, dependencies: new Map(), isTypes: isTypesPackage(name) };
}

/** A workspace or linked folder. Its version is left out, since its code is compared as source. */
export function toLocalInstance(name: string, folder: string): PackageInstance {
  return { ...toInstance(name, '', folder), isLocal: true };
}

export function isTypesPackage(name: string): boolean {
  return name.startsWith('@types/');
}

/** With a hash of the content, the server that a tarball came from does not matter. */
export function sourceOf(location: string, integrity: string): string {
  return integrity && /^(?:https?:|$)/.test(location) ? integrity : `${location} ${integrity}`.trim();
}

/** `@scope/name@^1` gives `['@scope/name', '^1']`. */
export function splitDescriptor(descriptor: string): [name: string, range: string] {
  const at = descriptor.indexOf('@', 1);
  return at < 0 ? [descriptor, ''] : [descriptor.slice(0, at), descriptor.slice(at + 1)];
}

/** The names and ranges under the given keys; where a name repeats, the later key wins. */
export function rangesIn(manifest: Table, keys: readonly string[]): Map<string, string> {
  return new Map(
    keys.flatMap((key) => entriesOf(manifest[key])).map(([name, range]) => [name, textOf(range)]),
  );
}

/** A peer may be named in `peerDependenciesMeta` alone. */
export function peersIn(manifest: Table): string[] {
  return Object.keys({ ...tableOf(manifest.peerDependencies), ...tableOf(manifest.peerDependenciesMeta) });
}

/** The names of all that a package may load when it runs. */
export function runtimeNamesIn(manifest: Table): string[] {
  return [...rangesIn(manifest, RUNTIME_KEYS).keys(), ...peersIn(manifest)];
}

/** Starts with `..` for a project outside the repository. */
export function importerDir(root: string, relative: string): string {
  return resolveFrom(root, relative) ?? posix.join(root, relative);
}

/** Undefined where the folder has no package.json that parses. */
export function readPackageJson(checkout: Checkout, dir: string): Table | undefined {
  try {
    return tableOf(JSON.parse(cleanText(checkout.read(childOf(dir, 'package.json')) ?? '')));
  } catch {
    return undefined;
  }
}

/** The package that code in `dir` gets for a name. */
export function readInstalled(checkout: Checkout, dir: string, name: string): Table | undefined {
  for (const folder of upFrom(dir)) {
    const manifest = readPackageJson(checkout, childOf(folder, `node_modules/${name}`));
    if (manifest) return manifest;
  }
  return undefined;
}

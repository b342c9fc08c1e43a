// What package.json files say about where imports lead.
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { addTo, getOrCreate, isRecord, unique } from '../../model/collections.ts';
import { childOf, parentOf, resolveFrom, upFrom } from '../../model/paths.ts';
import { parseJsonc } from '../../system/jsonc.ts';
import type { FileTree } from '../file-tree.ts';

export interface Package {
  dir: string;
  manifest: Record<string, unknown>;
}

/** Where a package's name leads: to folders of the repository, to an installed copy, or to both. */
export interface Whereabouts {
  own: Package[];
  isInstalled: boolean;
}

const DEPENDENCY_KEYS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];
const FOLDER_AS_RANGE = /^(?:file:|link:|portal:|workspace:(?=\.)|(?=\.))(.*)/;
const ENTRY_KEYS = ['main', 'module', 'browser', 'source', 'svelte', 'react-native', 'types', 'typings'];

export function packagesOf(tree: FileTree): Packages {
  return new Packages(tree);
}

export class Packages {
  readonly #tree: FileTree;
  readonly #byDir = new Map<string, Package | undefined>();
  readonly #whereabouts = new Map<string, Whereabouts>();
  #byName: Map<unknown, Package[]> | undefined;

  constructor(tree: FileTree) {
    this.#tree = tree;
  }

  at(dir: string): Package | undefined {
    return getOrCreate(this.#byDir, dir, () => {
      const path = childOf(dir, 'package.json');
      if (!this.#tree.has(path)) return undefined;
      const manifest = parseJsonc(this.#tree.checkout.read(path));
      return { dir, manifest: isRecord(manifest) ? manifest : {} };
    });
  }

  /** The packages that hold a folder, nearest first. */
  around(folder: string): Package[] {
    return upFrom(folder).flatMap((dir) => this.at(dir) ?? []);
  }

  find(folder: string, name: string): Whereabouts {
    const around = this.around(folder);
    return getOrCreate(this.#whereabouts, `${around[0]?.dir} ${name}`, () => this.#find(around, name));
  }

  #find(around: Package[], name: string): Whereabouts {
    const { root } = this.#tree.checkout;
    // Node searches above the repository too.
    const searched =
      createRequire(join(root, around[0]?.dir ?? '', 'package.json')).resolve.paths(name) ?? [];
    const copy = searched.map((folder) => join(folder, name)).find(existsSync);
    const linked = copy && toRepositoryPath(root, realpathSync(copy));
    const isLinked = linked !== undefined && this.#tree.hasFolder(linked);
    const dirs = isLinked ? [linked] : [];
    let isDeclared = false;
    for (const { dir, manifest } of around) {
      for (const key of DEPENDENCY_KEYS) {
        const range = isRecord(manifest[key]) ? manifest[key][name] : undefined;
        if (typeof range !== 'string') continue;
        isDeclared = true;
        const path = FOLDER_AS_RANGE.exec(range)?.[1];
        const target = path && resolveFrom(dir, path);
        if (typeof target === 'string' && this.#tree.hasFolder(target)) dirs.push(target);
      }
    }
    const own = unique([...dirs.map((dir) => this.at(dir) ?? { dir, manifest: {} }), ...this.#named(name)]);
    return { own, isInstalled: copy ? !isLinked : isDeclared && own.length === 0 };
  }

  #named(name: string): Package[] {
    if (!this.#byName) {
      this.#byName = new Map();
      for (const path of this.#tree.named('package.json')) {
        const found = this.at(parentOf(path));
        if (found) addTo(this.#byName, found.manifest.name, found);
      }
    }
    return this.#byName.get(name) ?? [];
  }
}

/** The paths, from the package's folder, that a subpath such as `.` or `./cart` may be. */
export function entriesOf({ manifest }: Package, subpath: string): string[] {
  const { exports } = manifest;
  const hasSubpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.'));
  const exported = targetsIn(hasSubpaths ? exports : { '.': exports }, subpath);
  if (subpath !== '.') return exported.length > 0 ? exported : [subpath];
  const entries = [...exported, ...ENTRY_KEYS.flatMap((key) => stringsIn(manifest[key]))];
  return entries.length > 0 ? entries : ['./index'];
}

/** Looks a name up in an `exports`, `imports` or `paths` map, under every condition and every pattern that fits. */
export function targetsIn(map: unknown, name: string): string[] {
  return Object.entries(isRecord(map) ? map : {}).flatMap(([key, value]) => {
    const [prefix = '', suffix] = key.endsWith('/') ? [key, ''] : key.split('*');
    if (suffix === undefined) return key === name ? stringsIn(value) : [];
    if (name.length < prefix.length + suffix.length || !name.startsWith(prefix) || !name.endsWith(suffix))
      return [];
    const middle = name.slice(prefix.length, name.length - suffix.length);
    return stringsIn(value).map((target) =>
      key.endsWith('/') ? target + middle : target.replaceAll('*', () => middle),
    );
  });
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** `@scope/name/a` is the package `@scope/name` and the subpath `./a`. */
export function splitSpecifier(specifier: string): [name: string, subpath: string] {
  const name = /^(?:@[^/]*\/)?[^/]*/.exec(specifier)?.[0] ?? specifier;
  return [name, `.${specifier.slice(name.length)}`];
}

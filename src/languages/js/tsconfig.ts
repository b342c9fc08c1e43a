import { getOrCreate, isRecord, unique } from '../../model/collections.ts';
import { baseName, childOf, parentOf, resolveFrom } from '../../model/paths.ts';
import { parseJsonc } from '../../system/jsonc.ts';
import type { FileTree } from '../file-tree.ts';
import { entriesOf, packagesOf, splitSpecifier, targetsIn } from './packages.ts';

/** What a tsconfig.json, with all that it extends, says about imports. */
export interface Tsconfig {
  /** Itself and the files that it extends. */
  files: string[];
  baseUrl?: string;
  paths?: { dir: string; map: unknown };
  rootDirs?: string[];
  jsxImportSource?: string;
}

export const TSCONFIG_NAME = /^[tj]sconfig(?:\.[\w.-]+)?\.json$/;

export function tsconfigsOf(tree: FileTree): Tsconfigs {
  return new Tsconfigs(tree);
}

export class Tsconfigs {
  readonly #tree: FileTree;
  readonly #byPath = new Map<string, Tsconfig>();
  readonly #byFolder = new Map<string, Tsconfig[]>();

  constructor(tree: FileTree) {
    this.#tree = tree;
  }

  /** Tools differ on which config governs a file, so this is every one in its folder and above. */
  around(folder: string): Tsconfig[] {
    return getOrCreate(this.#byFolder, folder, () => {
      const above = folder === '' ? [] : this.around(parentOf(folder));
      const own = this.#tree
        .childrenOf(folder)
        .filter((path) => path.endsWith('.json') && TSCONFIG_NAME.test(baseName(path)));
      return own.length > 0 ? [...own.map((path) => this.#read(path)), ...above] : above;
    });
  }

  #read(path: string): Tsconfig {
    const known = this.#byPath.get(path);
    if (known) return known;
    const config: Tsconfig = { files: [path] };
    // Set first, so that a circle of `extends` ends.
    this.#byPath.set(path, config);
    const content = parseJsonc(this.#tree.checkout.read(path));
    if (!isRecord(content)) return config;
    const dir = parentOf(path);
    for (const parent of [content.extends].flat().flatMap((name) => this.#locate(dir, name))) {
      const inherited = this.#read(parent);
      Object.assign(config, inherited, { files: unique([...config.files, ...inherited.files]) });
    }
    const { baseUrl, paths, rootDirs, jsxImportSource } = isRecord(content.compilerOptions)
      ? content.compilerOptions
      : {};
    if (typeof baseUrl === 'string') config.baseUrl = resolveFrom(dir, baseUrl);
    if (paths) config.paths = { dir, map: paths };
    if (Array.isArray(rootDirs))
      config.rootDirs = rootDirs.flatMap((root) => resolveFrom(dir, String(root)) ?? []);
    if (typeof jsxImportSource === 'string') config.jsxImportSource = jsxImportSource;
    return config;
  }

  #locate(dir: string, name: unknown): string[] {
    if (typeof name !== 'string') return [];
    const [packageName, subpath] = splitSpecifier(name);
    const places = name.startsWith('.')
      ? [resolveFrom(dir, name)]
      : this.#tree
          .once(packagesOf)
          .find(dir, packageName)
          .own.flatMap((own) =>
            [subpath, ...entriesOf(own, subpath)].map((entry) => resolveFrom(own.dir, entry)),
          );
    const candidates = places.flatMap((place) =>
      place === undefined ? [] : [place, `${place}.json`, childOf(place, 'tsconfig.json')],
    );
    return candidates.filter((path) => this.#tree.has(path));
  }
}

/** The paths that a config's `paths` map a bare specifier to. */
export function mappedPaths({ files: [own = ''], baseUrl, paths }: Tsconfig, specifier: string): string[] {
  return targetsIn(paths?.map, specifier).flatMap((target) => {
    const fromOwnFolder = target.replace(/^\$\{configDir\}/, '.');
    return (
      resolveFrom(fromOwnFolder === target ? (baseUrl ?? paths?.dir ?? '') : parentOf(own), fromOwnFolder) ??
      []
    );
  });
}

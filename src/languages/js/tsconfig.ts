import type { Checkout } from '../../checkout/checkout.ts';
import { getOrCreate, isRecord, unique } from '../../model/collections.ts';
import { baseName, childOf, parentOf, resolveFrom, upFrom } from '../../model/paths.ts';
import { parseJsonc } from '../../system/jsonc.ts';
import { FileTree } from '../file-tree.ts';
import { entriesOf, packagesOf, splitSpecifier, targetsIn } from './packages.ts';

/** What a tsconfig.json, with all that it extends, says. */
export interface Tsconfig {
  /** Itself and the files that it extends. They need not exist. */
  files: string[];
  /** As they are written. Those that hold paths are given below, from the repository's root. */
  compilerOptions: Record<string, unknown>;
  tsNodeOptions: Record<string, unknown>;
  baseUrl?: string;
  paths?: { dir: string; map: unknown };
  rootDirs?: string[];
}

const TSCONFIG_NAME = /^[tj]sconfig(?:\.[\w.-]+)?\.json$/;

export function tsconfigsOf(tree: FileTree): Tsconfigs {
  return new Tsconfigs(tree);
}

export function readTsconfig(checkout: Checkout, path: string): Tsconfig {
  return FileTree.of(checkout).once(tsconfigsOf).at(path);
}

/** The one that `tsc` takes when it is started in `dir`. */
export function nearestTsconfig(checkout: Checkout, dir: string): Tsconfig {
  const candidates = upFrom(dir).map((folder) => childOf(folder, 'tsconfig.json'));
  const path = candidates.find((candidate) => checkout.files.has(candidate));
  return readTsconfig(checkout, path ?? childOf(dir, 'tsconfig.json'));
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
      return own.length > 0 ? [...own.map((path) => this.at(path)), ...above] : above;
    });
  }

  at(path: string): Tsconfig {
    const known = this.#byPath.get(path);
    if (known) return known;
    const config: Tsconfig = { files: [path], compilerOptions: {}, tsNodeOptions: {} };
    // Set first, so that a circle of `extends` ends.
    this.#byPath.set(path, config);
    const content = parseJsonc(this.#tree.checkout.read(path));
    if (!isRecord(content)) return config;
    const dir = parentOf(path);
    for (const base of [content.extends].flat().flatMap((name) => this.#locate(dir, name)))
      override(config, this.at(base));
    return override(config, ownSettings(dir, content));
  }

  #locate(dir: string, name: unknown): string[] {
    if (typeof name !== 'string') return [];
    if (name.startsWith('.')) {
      const place = resolveFrom(dir, name);
      if (place === undefined) return [];
      const held = this.#filesAt(place);
      // A framework may generate it, or the change may have deleted it.
      return held.length > 0 ? held : [place.endsWith('.json') ? place : `${place}.json`];
    }
    const [packageName, subpath] = splitSpecifier(name);
    const { own } = this.#tree.once(packagesOf).find(dir, packageName);
    return own
      .flatMap((home) =>
        [subpath, ...entriesOf(home, subpath)].flatMap((entry) => resolveFrom(home.dir, entry) ?? []),
      )
      .flatMap((place) => this.#filesAt(place));
  }

  #filesAt(place: string): string[] {
    return [place, `${place}.json`, childOf(place, 'tsconfig.json')].filter((path) => this.#tree.has(path));
  }
}

function ownSettings(dir: string, content: Record<string, unknown>): Tsconfig {
  const section = (name: string): Record<string, unknown> => (isRecord(content[name]) ? content[name] : {});
  const compilerOptions = section('compilerOptions');
  const config: Tsconfig = { files: [], compilerOptions, tsNodeOptions: section('ts-node') };
  const { baseUrl, paths, rootDirs } = compilerOptions;
  if (typeof baseUrl === 'string') config.baseUrl = resolveFrom(dir, baseUrl);
  if (paths) config.paths = { dir, map: paths };
  if (Array.isArray(rootDirs))
    config.rootDirs = rootDirs.flatMap((root) => resolveFrom(dir, String(root)) ?? []);
  return config;
}

function override(config: Tsconfig, later: Tsconfig): Tsconfig {
  return Object.assign(config, later, {
    files: unique([...config.files, ...later.files]),
    compilerOptions: { ...config.compilerOptions, ...later.compilerOptions },
    tsNodeOptions: { ...config.tsNodeOptions, ...later.tsNodeOptions },
  });
}

/** The paths that a config's `paths` map a bare specifier to. */
export function mappedPaths({ files: [own = ''], baseUrl, paths }: Tsconfig, specifier: string): string[] {
  return targetsIn(paths?.map, specifier).flatMap((target) => {
    const relative = target.replace(/^\$\{configDir\}/, '.');
    const start = relative === target ? (baseUrl ?? paths?.dir ?? '') : parentOf(own);
    return resolveFrom(start, relative) ?? [];
  });
}

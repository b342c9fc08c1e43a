import { addTo, getOrCreate, once } from '../../model/collections.ts';
import { childOf, parentOf } from '../../model/paths.ts';
import type { Build, BuildModule } from '../../model/suite.ts';
import type { FileTree } from '../file-tree.ts';
import type { OutlineOf, Resolution, Resolver } from '../language.ts';
import type { Import, Unit } from '../outline.ts';
import { abilitiesOfPackage } from './library.ts';
import { isJvmSource, qualify, typeNamedBy } from './names.ts';
import { WHOLE_MODULE } from './outline.ts';
import { type Service, servicesIn } from './services.ts';

/** Stands for a module's sources, or for those in other languages, after its folder. */
const [ALL, OTHERS] = ['**', '**/*.{kt,scala,groovy}'];

interface Index {
  /** The files that declare each type, by its package and then its simple name. */
  types: Map<string, Map<string, string[]>>;
  scopes: Set<string>;
  folders: Map<string, string[]>;
  services: Map<string, Service[]>;
}

/** Where a dotted name leads. A library counts only if it can do anything with the repository's files. */
interface Origin {
  files: string[];
  isLibrary: boolean;
}

export class JavaResolver implements Resolver {
  readonly #tree: FileTree;
  readonly #sources: readonly string[];
  readonly #outlineOf: OutlineOf;
  readonly #modules = new Map<string, BuildModule | undefined>();
  readonly #within = new Map<string, string[]>();
  readonly #qualified = new Map<string, Origin>();
  readonly #index = once(() => this.#indexSources());

  constructor(tree: FileTree, build: Build | undefined, outlineOf: OutlineOf) {
    this.#tree = tree;
    this.#sources = build?.sources ?? [];
    this.#outlineOf = outlineOf;
    for (const module of build?.modules ?? [])
      for (const root of module.roots ?? []) this.#modules.set(root, module);
  }

  resolve(from: string, { specifier }: Import): Resolution {
    if (specifier === WHOLE_MODULE) return { files: [], folders: this.#foldersAround(from, ALL) };
    const index = this.#index();
    const { scope = '', types = [], mentions = [] }: Partial<Unit> = this.#outlineOf(from)?.unit ?? {};
    // Whoever has an interface can have ServiceLoader find its providers.
    const services = types.flatMap((type) => index.services.get(qualify(scope, type)) ?? []);
    const starred = mentions.filter((one) => one.endsWith('.*')).map((one) => one.slice(0, -2));
    const visible = [scope, ...starred].flatMap((one) => index.types.get(one) ?? []);
    const files = new Set<string>();
    const add = (file: string): unknown => files.add(file);
    const packages: string[] = [];
    for (const name of [...mentions, 'package-info', ...services.flatMap(({ providers }) => providers)]) {
      if (name.includes('.')) {
        const origin = this.#originOf(name);
        origin.files.forEach(add);
        if (origin.isLibrary) packages.push(name);
      } else for (const types of visible) types.get(name)?.forEach(add);
    }
    return {
      files: [...files],
      folders: this.#foldersAround(from, OTHERS),
      packages,
      embedded: services.map(({ path }) => path),
    };
  }

  modulesIn(folder: string): string[] {
    return this.#index().folders.get(folder) ?? [];
  }

  /** By the longest part of a dotted name that is a type. */
  #originOf(name: string): Origin {
    return getOrCreate(this.#qualified, name, () => {
      const { types, scopes } = this.#index();
      for (const parts = name.split('.'); parts.length > 1; ) {
        const type = parts.pop() as string;
        const files = types.get(parts.join('.'))?.get(type);
        if (files) return { files, isLibrary: false };
      }
      // `order.TOTAL` is no package.
      const isOfLibrary = /^\w+\.\w+\./.test(name) && !scopes.has(name.replace(/\.\*$/, ''));
      return { files: [], isLibrary: isOfLibrary && abilitiesOfPackage(name).length > 0 };
    });
  }

  /** Those of the file's module, and of the modules that it needs. */
  #foldersAround(path: string, kind: string): string[] {
    const module = this.#moduleOf(parentOf(path));
    if (!module) return [];
    return getOrCreate(this.#within, childOf(module.dir, kind), () =>
      [module.dir, ...(module.needs ?? [])]
        .map((dir) => childOf(dir, kind))
        .filter((folder) => this.#index().folders.has(folder)),
    );
  }

  #moduleOf(folder: string): BuildModule | undefined {
    return getOrCreate(this.#modules, folder, () => (folder ? this.#moduleOf(parentOf(folder)) : undefined));
  }

  #indexSources(): Index {
    const index: Index = { types: new Map(), scopes: new Set(), folders: new Map(), services: new Map() };
    const typesIn = (scope: string): Map<string, string[]> =>
      getOrCreate(index.types, scope, () => new Map());
    for (const service of this.#tree.once(servicesIn)) addTo(index.services, service.name, service);
    for (const file of [...this.#sources, ...this.#tree.deleted.filter(isJvmSource)]) {
      const folder = parentOf(file);
      const module = this.#moduleOf(folder);
      if (module) addTo(index.folders, childOf(module.dir, ALL), file);
      if (module && !file.endsWith('.java')) addTo(index.folders, childOf(module.dir, OTHERS), file);
      const { scope, types = [] }: Partial<Unit> = this.#outlineOf(file)?.unit ?? {};
      const stem = typeNamedBy(file);
      // What a file that is gone, or has changed its package, used to declare shows only in its path.
      if (scope === undefined || !folder.endsWith(`/${scope.replaceAll('.', '/')}`))
        for (const ending of endingsOf(folder)) addTo(typesIn(ending), stem, file);
      if (scope === undefined) continue;
      index.scopes.add(scope);
      for (const type of new Set([stem, ...types])) addTo(typesIn(scope), type, file);
    }
    return index;
  }
}

/** Each package that a folder could hold. */
function endingsOf(folder: string): string[] {
  const parts = folder.split('/');
  return [...parts.map((_, at) => parts.slice(at).join('.')), ''];
}

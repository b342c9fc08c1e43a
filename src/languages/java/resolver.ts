import { addTo, getOrCreate, once } from '../../model/collections.ts';
import { baseName, childOf, parentOf, upFrom } from '../../model/paths.ts';
import type { Build, BuildModule } from '../../model/suite.ts';
import type { FileTree } from '../file-tree.ts';
import type { OutlineOf, Resolution, Resolver } from '../language.ts';
import type { Import, Unit } from '../outline.ts';
import { WHOLE_MODULE } from './outline.ts';
import { type Service, servicesIn } from './services.ts';

/** Stands for a module's sources, or for those in other languages, after its folder. */
const [ALL, OTHERS] = ['**', '**/*.{kt,scala,groovy}'];

export class JavaResolver implements Resolver {
  readonly #tree: FileTree;
  readonly #build: Build;
  readonly #outlineOf: OutlineOf;
  readonly #byRoot = new Map<string, BuildModule>();
  readonly #folders = new Map<string, string[]>();
  readonly #qualified = new Map<string, string[] | undefined>();
  readonly #index = once(() => this.#indexSources());
  readonly #services: () => Map<string, Service[]>;

  constructor(tree: FileTree, build: Build | undefined, outlineOf: OutlineOf) {
    this.#tree = tree;
    this.#build = build ?? { sources: [], modules: [] };
    this.#outlineOf = outlineOf;
    for (const module of this.#build.modules)
      for (const root of module.roots ?? []) this.#byRoot.set(root, module);
    this.#services = once(() => {
      const services = new Map<string, Service[]>();
      for (const service of servicesIn(tree)) addTo(services, service.name, service);
      return services;
    });
  }

  resolve(from: string, { specifier }: Import): Resolution {
    const { byName, scopes } = this.#index();
    const module = this.#moduleOf(from);
    const within = (kind: string): string[] =>
      [module?.dir ?? [], module?.needs ?? []]
        .flat()
        .map((dir) => childOf(dir, kind))
        .filter((folder) => this.#folders.has(folder));
    if (specifier === WHOLE_MODULE) return { files: [], folders: within(ALL) };

    const { scope = '', types = [], mentions = [] }: Partial<Unit> = this.#outlineOf(from)?.unit ?? {};
    const open = [scope, ...mentions.flatMap((name) => (name.endsWith('.*') ? name.slice(0, -2) : []))];
    const files = new Set(byName.get(qualify(scope, 'package-info')));
    const packages = new Set<string>();
    for (const name of mentions) {
      const found = name.includes('.')
        ? this.#find(name)
        : open.flatMap((one) => byName.get(qualify(one, name)) ?? []);
      for (const file of found ?? []) files.add(file);
      // `order.TOTAL` is no package.
      if (!found && /^\w+\.\w+\.|^lombok/.test(name) && !scopes.has(name.replace(/\.\*$/, '')))
        packages.add(name);
    }
    // Whoever has an interface can have ServiceLoader find its providers.
    const services = types.flatMap((type) => this.#services().get(qualify(scope, type)) ?? []);
    for (const name of services.flatMap(({ providers }) => providers))
      for (const file of this.#find(name) ?? []) files.add(file);
    return {
      files: [...files],
      folders: within(OTHERS),
      packages: [...packages],
      embedded: services.map(({ path }) => path),
    };
  }

  modulesIn(folder: string): string[] {
    return this.#folders.get(folder) ?? [];
  }

  /** The files of the longest part of a dotted name that is a type. */
  #find(name: string): string[] | undefined {
    return getOrCreate(this.#qualified, name, () => {
      const outer = name.slice(0, Math.max(name.lastIndexOf('.'), 0));
      return this.#index().byName.get(name) ?? (outer ? this.#find(outer) : undefined);
    });
  }

  #moduleOf(path: string): BuildModule | undefined {
    return this.#byRoot.get(upFrom(parentOf(path)).find((folder) => this.#byRoot.has(folder)) ?? '/');
  }

  #indexSources(): { byName: Map<string, string[]>; scopes: Set<string> } {
    const { files } = this.#tree.checkout;
    const byName = new Map<string, string[]>();
    const scopes = new Set<string>();
    const deleted = [...this.#tree.paths].filter(
      (path) => !files.has(path) && /\.(?:java|kt|scala|groovy)$/.test(path),
    );
    for (const path of [...this.#build.sources, ...deleted]) {
      const module = this.#moduleOf(path);
      if (module) addTo(this.#folders, childOf(module.dir, ALL), path);
      if (module && !path.endsWith('.java')) addTo(this.#folders, childOf(module.dir, OTHERS), path);
      const { scope, types = [] }: Partial<Unit> = this.#outlineOf(path)?.unit ?? {};
      const stem = baseName(path).replace(/\.\w+$/, '');
      if (scope !== undefined) scopes.add(scope);
      // What a file that is gone or has moved its type used to declare shows only in its path.
      const isInPlace =
        scope !== undefined && `/${parentOf(path)}`.endsWith(`/${scope.replaceAll('.', '/')}`);
      const names = isInPlace ? [] : endingsOf(parentOf(path)).map((ending) => qualify(ending, stem));
      if (scope !== undefined) names.push(...[stem, ...types].map((type) => qualify(scope, type)));
      for (const name of new Set(names)) addTo(byName, name, path);
    }
    return { byName, scopes };
  }
}

export function qualify(scope: string, name: string): string {
  return scope ? `${scope}.${name}` : name;
}

/** Each package that a folder could hold. */
function endingsOf(folder: string): string[] {
  const parts = folder.split('/');
  return [...parts.map((_, at) => parts.slice(at).join('.')), ''];
}

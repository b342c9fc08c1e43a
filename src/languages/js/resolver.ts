import { isBuiltin } from 'node:module';
import picomatch from 'picomatch';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { getOrCreate, unique } from '../../model/collections.ts';
import { baseName, childOf, parentOf, resolveFrom, upFrom } from '../../model/paths.ts';
import type { Alias, ImportSettings, Suite } from '../../model/suite.ts';
import type { FileTree } from '../file-tree.ts';
import type { Resolution, Resolver } from '../language.ts';
import type { Import } from '../outline.ts';
import { globalDeclarationsIn } from './declarations.ts';
import { DECLARATION_FILE, FileFinder, SOURCE_FILE } from './files.ts';
import { escapeGlob, JSX_RUNTIME, jsxRuntimesOf, ROOT_DIR } from './imports.ts';
import { entriesOf, type Packages, packagesOf, splitSpecifier, targetsIn } from './packages.ts';
import { mappedPaths, type Tsconfigs, tsconfigsOf } from './tsconfig.ts';

/** Modules that a runtime supplies. */
const RUNTIME_MODULE = /^(?:node|bun|cloudflare|npm|jsr|https?|data):|^@jest\/globals$/;
const LONGEST_ALIAS_CHAIN = 4;

/** Every way that a tool might resolve an import is tried, and all that they find is kept. */
interface Found {
  files: string[];
  /** Built files, each with the folder of its package. */
  built: [dir: string, path: string][];
  packages: string[];
  isBuiltin?: boolean;
}

export class JsResolver implements Resolver {
  readonly #tree: FileTree;
  readonly #settings: ImportSettings;
  readonly #rootDir: string;
  readonly #files: FileFinder;
  readonly #packages: Packages;
  readonly #tsconfigs: Tsconfigs;
  readonly #aliases: [RegExp, Alias][];
  readonly #globalDeclarations: string[];
  readonly #resolutions = new Map<string, Resolution>();
  readonly #settingsFiles = new Map<unknown, string[]>();

  constructor(tree: FileTree, settings: ImportSettings, suite: Pick<Suite, 'dir' | 'groups'>) {
    this.#tree = tree;
    this.#settings = settings;
    this.#rootDir = suite.dir;
    this.#files = new FileFinder(tree, settings);
    this.#packages = tree.once(packagesOf);
    this.#tsconfigs = tree.once(tsconfigsOf);
    this.#globalDeclarations = settings.checksTypes ? globalDeclarationsIn(tree, suite.dir) : [];
    this.#aliases = (settings.aliases ?? []).map((alias) => [
      new RegExp(alias.pattern, alias.flags?.replace(/[gy]/g, '')),
      alias,
    ]);
  }

  resolve(from: string, entry: Import): Resolution {
    const folder = parentOf(from);
    if (entry.kind === 'glob') return this.#resolveGlob(folder, entry);
    return getOrCreate(this.#resolutions, `${entry.kind} ${folder}\0${entry.specifier}`, () =>
      this.#resolve(folder, entry),
    );
  }

  settingsOf(path: string): readonly string[] {
    const configs = this.#tsconfigs.around(parentOf(path));
    return getOrCreate(this.#settingsFiles, configs, () =>
      unique([...configs.flatMap(({ files }) => files), ...this.#globalDeclarations]).filter((file) =>
        this.#tree.has(file),
      ),
    );
  }

  /** Jest serves the mock of a package to other packages too. */
  registeredFiles(): string[] {
    return this.#tree.named('__mocks__').flatMap((folder) =>
      this.#tree.under(folder).filter((path) => {
        const [name] = splitSpecifier(path.slice(folder.length + 1).replace(SOURCE_FILE, ''));
        return !isBuiltin(name) && this.#packages.find(parentOf(folder), name).isInstalled;
      }),
    );
  }

  #resolve(folder: string, { specifier, kind }: Import): Resolution {
    const found: Found = { files: [], built: [], packages: [] };
    for (const name of specifier === JSX_RUNTIME ? this.#jsxRuntimes(folder) : [specifier])
      this.#search(folder, name, found, 0);
    const own = unique(found.files).filter(
      (path) => this.#settings.checksTypes || !DECLARATION_FILE.test(path),
    );
    const mocks =
      kind === 'mock' || this.#settings.automock ? own.flatMap((path) => this.#mocksOf(path)) : [];
    for (const path of own) {
      const dir = this.#files.packageBuilding(path);
      if (dir !== undefined) found.built.push([dir, path]);
    }
    const standIns = unique(found.built.flatMap(([dir, path]) => this.#files.sourcesOf(dir, path)));
    const buildInputs = unique(found.built.map(([dir]) => dir)).flatMap((dir) =>
      this.#files.buildInputsOf(dir),
    );
    const isKnown = found.isBuiltin || found.files.length + standIns.length + found.packages.length > 0;
    // A mock may be of a module that does not exist, and a type may come from a declaration that names it.
    const doubt = isKnown || kind ? undefined : `imports ${specifier}, which could not be resolved`;
    return { files: [...own, ...mocks], standIns, buildInputs, packages: unique(found.packages), doubt };
  }

  #search(folder: string, written: string, found: Found, depth: number): void {
    const specifier = written.replace(/(?<=.)[?#].*/, '');
    for (const target of depth < LONGEST_ALIAS_CHAIN ? this.#aliased(written) : []) {
      if (target.startsWith('/')) this.#addPath(resolveFrom('', `.${target}`), found);
      else this.#search(folder, target, found, depth + 1);
    }
    if (/^\.\.?(?:\/|$)/.test(specifier)) this.#searchRelative(folder, specifier, found);
    else if (specifier.startsWith('/'))
      for (const path of this.#rooted(specifier)) this.#addPath(path, found);
    else if (specifier.startsWith(ROOT_DIR))
      this.#searchRoots(folder, specifier.slice(ROOT_DIR.length), found);
    else this.#searchBare(folder, specifier, found, depth);
  }

  /** Each of a suite's projects may have a root of its own, which lies somewhere above its tests. */
  #searchRoots(folder: string, path: string, found: Found): void {
    for (const root of [this.#rootDir, ...upFrom(folder)]) this.#addPath(resolveFrom(root, path), found);
  }

  #searchRelative(folder: string, specifier: string, found: Found): void {
    const path = resolveFrom(folder, specifier);
    if (path === undefined) return;
    const merged = this.#tsconfigs
      .around(folder)
      .flatMap(({ rootDirs = [] }) => FileFinder.merged(path, rootDirs));
    for (const place of [path, ...merged]) this.#addPath(place, found);
    // One entry of a package, such as its types, may be in git while the one that runs is built.
    const home = this.#files.at(path).length > 0 ? this.#packages.at(path) : undefined;
    for (const entry of home ? entriesOf(home, '.') : []) this.#addEntry(path, entry, found);
    const installed = /(?:^|\/)node_modules\/(.+)/.exec(path)?.[1];
    if (installed) found.packages.push(installed);
  }

  #searchBare(folder: string, specifier: string, found: Found, depth: number): void {
    const configs = this.#tsconfigs.around(folder);
    const roots = [...this.#settings.roots, ...configs.flatMap(({ baseUrl }) => baseUrl ?? [])];
    // Jest serves a package from any `__mocks__` folder without being asked.
    const mockFolders = this.#tree
      .named('__mocks__')
      .map((path) => childOf(path, specifier.replace(/^node:/, '')));
    const committed = this.#tree.named('node_modules').map((path) => childOf(path, specifier));
    for (const path of configs.flatMap((config) => mappedPaths(config, specifier)))
      this.#addPath(path, found);
    for (const root of roots) this.#addPath(resolveFrom(root, specifier), found);
    for (const path of [...mockFolders, ...committed]) this.#addPath(path, found);

    if (isBuiltin(specifier) || RUNTIME_MODULE.test(specifier)) {
      found.isBuiltin = true;
    } else if (specifier.startsWith('#')) {
      this.#searchImportsMap(folder, specifier, found, depth);
    } else {
      const [name, subpath] = splitSpecifier(specifier);
      const { own, isInstalled } = this.#packages.find(folder, name);
      if (isInstalled) found.packages.push(specifier);
      for (const home of own)
        for (const entry of entriesOf(home, subpath)) this.#addEntry(home.dir, entry, found);
    }
  }

  #searchImportsMap(folder: string, specifier: string, found: Found, depth: number): void {
    const [nearest] = this.#packages.around(folder);
    if (!nearest || depth >= LONGEST_ALIAS_CHAIN) return;
    for (const target of targetsIn(nearest.manifest.imports, specifier)) {
      if (target.startsWith('.')) this.#addEntry(nearest.dir, target, found);
      else this.#search(folder, target, found, depth + 1);
    }
  }

  /** An entry that git does not hold is built from the package's sources. */
  #addEntry(dir: string, entry: string, found: Found): void {
    if (DECLARATION_FILE.test(entry) && !this.#settings.checksTypes) return;
    const path = resolveFrom(dir, entry);
    if (path !== undefined && !this.#addPath(path, found)) found.built.push([dir, path]);
  }

  #addPath(path: string | undefined, found: Found): boolean {
    const files = path === undefined ? [] : this.#files.at(path);
    found.files.push(...files);
    return files.length > 0;
  }

  #aliased(specifier: string): string[] {
    return this.#aliases.flatMap(([pattern, { targets, replaces }]) => {
      const match = pattern.exec(specifier);
      if (!match) return [];
      if (replaces === 'match')
        return targets.map((target) => specifier.replace(pattern, target).replace(/^(\/[^?]*)\?.*/, '$1'));
      return targets.map((target) =>
        target.replace(/\$(\d+)/g, (_, group: string) => match[Number(group)] ?? ''),
      );
    });
  }

  /** Vite reads `/src/a` from the project's folder; settings give such paths from the repository's root. */
  #rooted(specifier: string): string[] {
    const places = [
      resolveFrom(this.#rootDir, `.${specifier}`),
      resolveFrom('', `.${specifier}`),
      toRepositoryPath(this.#tree.checkout.root, specifier),
    ];
    return places.filter((path) => path !== undefined);
  }

  #mocksOf(path: string): string[] {
    return this.#files.at(childOf(parentOf(path), `__mocks__/${baseName(path).replace(/\.\w+$/, '')}`));
  }

  #jsxRuntimes(folder: string): string[] {
    const configured = this.#tsconfigs
      .around(folder)
      .map(({ compilerOptions }) => compilerOptions.jsxImportSource)
      .filter((source) => typeof source === 'string');
    return unique([...(this.#settings.jsxImportSources ?? []), ...configured, 'react']).flatMap(
      jsxRuntimesOf,
    );
  }

  #resolveGlob(folder: string, { specifier, excludes = [] }: Import): Resolution {
    const patterns = this.#globsFromRoot(folder, specifier);
    if (patterns.length === 0)
      return { files: [], doubt: `imports ${specifier}, whose folder could not be resolved` };
    const ignore = excludes.flatMap((pattern) => this.#globsFromRoot(folder, pattern));
    const files = patterns.flatMap((pattern) => {
      const matches = picomatch(pattern, { dot: true, ignore });
      const { base, isGlob } = picomatch.scan(pattern, { unescape: true });
      return this.#tree.under(isGlob ? base : parentOf(base)).filter((path) => matches(path));
    });
    return { files };
  }

  #globsFromRoot(folder: string, pattern: string): string[] {
    if (pattern.startsWith('**')) return [pattern];
    if (pattern.startsWith('/')) return this.#rooted(pattern);
    if (pattern.startsWith('.')) return [resolveFrom(escapeGlob(folder), pattern) ?? []].flat();
    const aliased = this.#aliased(pattern).flatMap((target) =>
      target.startsWith('/') ? target.replace(/^\/+/, '') : [],
    );
    return [...aliased, ...this.#tsconfigs.around(folder).flatMap((config) => mappedPaths(config, pattern))];
  }
}

import { getOrCreate, unique } from '../../model/collections.ts';
import { ancestorsOf, baseName, childOf, isInside, parentOf, pathWithin, upFrom } from '../../model/paths.ts';
import { type ImportSettings, type Suite, testsOf } from '../../model/suite.ts';
import type { FileTree } from '../file-tree.ts';
import type { Resolution, Resolver } from '../language.ts';
import { type Import, rootOf } from '../outline.ts';
import { STANDARD_LIBRARY } from './library.ts';
import { hasReroutingHelper, wrapsItsNamesake } from './path-tricks.ts';
import { projectRoots, registeredModules } from './projects.ts';

/** A module's place: a path without `.py` or `/__init__.py`. A namespace package has several. */
type Stems = string[];

const LISTS_A_FOLDER = /\b(?:listdir|scandir|iterdir|glob|iter_modules|walk_packages)\(/;

export class PythonResolver implements Resolver {
  readonly #tree: FileTree;
  /** The folders that are on `sys.path`, as far as we can tell. */
  readonly #likelyRoots: Set<string>;
  readonly #testFolders: string[];
  #hasReroutingHelper: boolean | undefined;
  readonly #inPackages = new Map<string, Stems>();
  readonly #resolutions = new Map<string, Resolution>();
  readonly #tops = new Map<string, { likely: Stems; others: Stems }>();

  constructor(tree: FileTree, settings: ImportSettings, suite: Pick<Suite, 'dir' | 'groups'>) {
    this.#tree = tree;
    // pytest puts the folder above each test's and conftest's package on the path, for the whole session.
    const loaded = [
      ...testsOf(suite),
      ...suite.groups.flatMap((group) => group.setupFiles.filter((path) => tree.has(path))),
    ];
    this.#testFolders = unique(loaded.map(parentOf));
    const inserted = this.#testFolders.map((folder) => this.#rootAbove(folder));
    this.#likelyRoots = new Set([...settings.roots, suite.dir, ...tree.once(projectRoots), ...inserted]);
  }

  resolve(from: string, entry: Import, isRerouted = false): Resolution {
    const { specifier, kind = '' } = entry;
    const place = specifier.startsWith('.') ? parentOf(from) : '';
    const flat = kind === 'mention' ? [] : this.#flatPlaces(from, rootOf(specifier));
    return getOrCreate(this.#resolutions, `${kind} ${isRerouted} ${place} ${specifier} ${flat}`, () =>
      this.#resolve(place, entry, isRerouted, flat),
    );
  }

  submodule(from: string, entry: Import, name: string, isRerouted = false): Import | undefined {
    const { folders } = this.resolve(from, entry, isRerouted);
    if (
      !folders?.some(
        (folder) => this.#exists(childOf(folder, name)) || this.#built(childOf(folder, name)).length > 0,
      )
    ) {
      return undefined;
    }
    return {
      specifier: entry.specifier.endsWith('.') ? entry.specifier + name : `${entry.specifier}.${name}`,
    };
  }

  /** `__all__` may list the modules of a package, and a star import then loads them. */
  loadedByStar({ folders = [] }: Resolution): string[] {
    return folders.flatMap((folder) => {
      const source = this.#tree.checkout.read(initOf(folder)) ?? '';
      const listed = source.match(/^[ \t]*__all__.*/ms)?.[0] ?? '';
      if (listed && LISTS_A_FOLDER.test(source)) return this.modulesIn(folder);
      return [...listed.matchAll(/["'](\w+)["']/g)].flatMap(([, name = '']) =>
        this.#filesOf(childOf(folder, name)),
      );
    });
  }

  modulesIn(folder: string): string[] {
    return this.#tree.under(folder).filter((path) => path.endsWith('.py'));
  }

  registeredFiles(): string[] {
    return this.#tree.once(registeredModules).flatMap((specifier) => this.resolve('', { specifier }).files);
  }

  #resolve(place: string, { specifier, kind }: Import, isRerouted: boolean, flat: Stems): Resolution {
    const level = specifier.match(/^\.*/)?.[0].length ?? 0;
    const parts = specifier.slice(level).split('.').filter(Boolean);
    const [top = ''] = parts;
    const parents: string[] = [];
    let stems: Stems;
    const packages: string[] = [];
    if (level > 0) {
      const start = upFrom(place)[level - 1];
      if (start === undefined)
        return { files: [], doubt: `imports ${specifier}, which is above the repository` };
      stems = this.#sameNamespace(start);
      parents.push(
        ...ancestorsOf(start)
          .map(initOf)
          .filter((path) => this.#tree.has(path)),
      );
    } else {
      const { likely, others } = this.#placesOf(top);
      const isOurs = likely.some((stem) => this.#filesOf(stem).length > 0);
      // Without a likely home, the name is a package that is installed, or one that a path trick finds.
      const searchesFurther = isRerouted || (!isOurs && !STANDARD_LIBRARY.has(top));
      stems = [
        ...likely,
        ...(isRerouted ? [] : flat),
        ...(searchesFurther ? others : []).filter((stem) => isRerouted || !this.#isPackage(parentOf(stem))),
      ];
      if (!isOurs && kind !== 'mention') packages.push(parts.slice(0, 2).join('.'));
      parts.shift();
    }

    for (const [index, part] of parts.entries()) {
      const candidates = stems.map((stem) => childOf(stem, part));
      const inner = candidates.filter((stem) => this.#exists(stem));
      const files = stems.flatMap((stem) => this.#filesOf(stem));
      if (inner.length === 0 && kind === 'mention') return { files, parents, takes: parts[index] };
      parents.push(...files);
      if (inner.length === 0) return { ...this.#missing(specifier, candidates), parents, packages };
      stems = inner;
    }
    const folders = stems.filter((stem) => this.#tree.hasFolder(stem));
    const files = stems.flatMap((stem) =>
      level > 0 && parts.length === 0
        ? this.#filesOf(stem).filter((path) => path === initOf(stem))
        : this.#filesOf(stem),
    );
    if (files.length === 0 && kind !== 'mention')
      parents.push(...folders.flatMap((folder) => this.#lastFilesOf(folder)));
    return { files, parents, folders, packages };
  }

  /** A package without `__init__.py` goes away with the last of its files. */
  #lastFilesOf(folder: string): string[] {
    const paths = this.#tree.under(folder);
    return paths.some((path) => this.#tree.checkout.files.has(path)) ? [] : paths;
  }

  /** A module of one of our packages that git does not hold: generated, compiled, or not there at all. */
  #missing(specifier: string, stems: Stems): Resolution {
    const built = stems.flatMap((stem) => this.#built(stem));
    if (built.every((path) => path.endsWith('.py'))) return { files: built };
    return { files: [], doubt: `imports ${specifier}, which is built from sources that imports do not show` };
  }

  #built(stem: string): string[] {
    const isIt = (path: string): boolean =>
      path === stem || (path.startsWith(`${stem}.`) && /\.(?:py|so|pyd)$/.test(path));
    const cython = this.#tree.has(`${stem}.pyx`) ? [`${stem}.pyx`] : [];
    return [...cython, ...this.#tree.ignoredIn(parentOf(stem)).filter(isIt)];
  }

  #placesOf(name: string): { likely: Stems; others: Stems } {
    return getOrCreate(this.#tops, name, () => {
      const modules = this.#tree.named(`${name}.py`).map((path) => path.slice(0, -3));
      const stems = unique([
        ...modules,
        ...this.#tree.named(name).filter((path) => this.#tree.hasFolder(path)),
      ]);
      const isLikely = (stem: string): boolean => this.#likelyRoots.has(parentOf(stem));
      return { likely: stems.filter(isLikely), others: stems.filter((stem) => !isLikely(stem)) };
    });
  }

  /**
   * A package's own folder may be put on the path. Its modules then go by bare names: among themselves,
   * and for any test whose helper did it.
   */
  #flatPlaces(from: string, name: string): Stems {
    const stems = getOrCreate(this.#inPackages, name, () => {
      if (name === '' || STANDARD_LIBRARY.has(name)) return [];
      const { likely, others } = this.#placesOf(name);
      if (likely.some((stem) => this.#filesOf(stem).length > 0)) return [];
      const isWrapper = (stem: string): boolean =>
        this.#filesOf(stem).some((path) => wrapsItsNamesake(this.#tree, path, name));
      return others.filter((stem) => this.#isPackage(parentOf(stem)) && !isWrapper(stem));
    });
    if (stems.length === 0) return stems;
    this.#hasReroutingHelper ??= hasReroutingHelper(this.#tree, this.#testFolders);
    return this.#hasReroutingHelper ? stems : stems.filter((stem) => isInside(from, parentOf(stem)));
  }

  /** A folder without `__init__.py` may be one portion of a package that continues under other roots. */
  #sameNamespace(folder: string): Stems {
    if (this.#isPackage(folder)) return [folder];
    const names = ancestorsOf(folder)
      .filter((root) => this.#likelyRoots.has(root))
      .map((root) => pathWithin(root, folder));
    const portions = this.#tree
      .named(baseName(folder))
      .filter((path) =>
        names.some(
          (name) =>
            path.endsWith(name) && this.#likelyRoots.has(path.slice(0, -name.length).replace(/\/$/, '')),
        ),
      );
    return unique([folder, ...portions]);
  }

  #rootAbove(folder: string): string {
    return folder !== '' && this.#isPackage(folder) ? this.#rootAbove(parentOf(folder)) : folder;
  }

  #isPackage(folder: string): boolean {
    return this.#tree.checkout.files.has(initOf(folder));
  }

  #exists(stem: string): boolean {
    return this.#tree.has(`${stem}.py`) || this.#tree.hasFolder(stem);
  }

  #filesOf(stem: string): string[] {
    return [`${stem}.py`, initOf(stem)].filter((path) => this.#tree.has(path));
  }
}

function initOf(folder: string): string {
  return childOf(folder, '__init__.py');
}

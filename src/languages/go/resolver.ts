import picomatch from 'picomatch';
import { getOrCreate } from '../../model/collections.ts';
import { baseName, childOf, isInside, parentOf, pathWithin, upFrom } from '../../model/paths.ts';
import type { Build } from '../../model/suite.ts';
import type { FileTree } from '../file-tree.ts';
import type { OutlineOf, Resolution, Resolver } from '../language.ts';
import type { Import } from '../outline.ts';
import { isBuilt, isTestFile } from './conditions.ts';
import { OWN_PACKAGE } from './outline.ts';

/** After a folder, it stands for the test files there. */
const TESTS = '*_test.go';

export class GoResolver implements Resolver {
  readonly #tree: FileTree;
  readonly #modules: Build['modules'];
  readonly #tags: ReadonlySet<string>;
  readonly #outlineOf: OutlineOf;
  readonly #resolutions = new Map<string, Resolution>();
  readonly #folders = new Map<string, { built: string[]; unbuilt: string[] }>();

  constructor(tree: FileTree, build: Build | undefined, outlineOf: OutlineOf) {
    this.#tree = tree;
    this.#modules = build?.modules ?? [];
    this.#tags = new Set(build?.tags);
    this.#outlineOf = outlineOf;
  }

  resolve(from: string, { specifier, kind }: Import): Resolution {
    const dir = parentOf(from);
    if (kind === 'glob') return { files: [], embedded: this.#embedded(dir, specifier) };
    if (specifier !== OWN_PACKAGE)
      return getOrCreate(this.#resolutions, specifier, () => this.#import(specifier));
    const folders = isTestFile(from) ? [dir, childOf(dir, TESTS)] : [dir];
    return getOrCreate(this.#resolutions, `/${folders}`, () => this.#packagesIn(folders));
  }

  modulesIn(folder: string): string[] {
    return this.#filesIn(folder).built;
  }

  #import(path: string): Resolution {
    const found = this.#modules.flatMap(({ name, dir }) => {
      // `vendor` has no name, and may hold any package.
      if (!isInside(path, name)) return [];
      const folder = childOf(dir, pathWithin(name, path));
      const { built, unbuilt } = this.#filesIn(folder);
      return built.length + unbuilt.length > 0 ? { name, folder } : [];
    });
    // Which copy of another module is meant depends on its required version.
    const [own] = this.#modules;
    const isOwn =
      found.length === 1 &&
      found[0]?.name === own?.name &&
      this.#moduleFolderOf(found[0]?.folder) === own?.dir;
    return { ...this.#packagesIn(found.map(({ folder }) => folder)), packages: isOwn ? [] : [path] };
  }

  /** A module inside another's folder is fetched like any other, unless it is replaced. */
  #moduleFolderOf(folder = ''): string | undefined {
    return upFrom(folder).find((one) => this.#tree.has(childOf(one, 'go.mod')));
  }

  #packagesIn(folders: string[]): Resolution {
    return { files: [], folders, unbuilt: folders.flatMap((folder) => this.#filesIn(folder).unbuilt) };
  }

  #filesIn(folder: string): { built: string[]; unbuilt: string[] } {
    return getOrCreate(this.#folders, folder, () => {
      const isTests = baseName(folder) === TESTS;
      const dir = isTests ? parentOf(folder) : folder;
      const files = { built: [] as string[], unbuilt: [] as string[] };
      // Generated files are compiled, whether or not git holds them.
      for (const path of [...this.#tree.childrenOf(dir), ...this.#tree.ignoredIn(dir)]) {
        if (!path.endsWith('.go') || isTestFile(path) !== isTests || !isBuilt(path, undefined, this.#tags))
          continue;
        const condition = this.#outlineOf(path)?.unit?.condition;
        (isBuilt(path, condition, this.#tags) ? files.built : files.unbuilt).push(path);
      }
      return files;
    });
  }

  /** A pattern that fits a folder takes all that is in it. */
  #embedded(dir: string, written: string): string[] {
    const pattern = written.replace(/^all:/, '');
    const fits = picomatch(pattern, { dot: true, nobrace: true, noextglob: true, nonegate: true });
    return this.#tree
      .under(dir)
      .filter((path) =>
        upFrom(pathWithin(dir, path)).some((part) => part !== '' && (part === pattern || fits(part))),
      );
  }
}

// From a path as it is written in an import to the files that it may mean.
import { getOrCreate, unique } from '../../model/collections.ts';
import { ancestorsOf, childOf, isInside, parentOf, pathWithin, resolveFrom } from '../../model/paths.ts';
import type { ImportSettings } from '../../model/suite.ts';
import { isTestSide } from '../../model/test-side.ts';
import type { FileTree } from '../file-tree.ts';
import { entriesOf, packagesOf } from './packages.ts';

export const SOURCE_FILE = /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)$/;
export const DECLARATION_FILE = /\.d\.[cm]?ts$/;

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.json', '.vue', '.svelte'];
const OUTPUT_FOLDERS = /^(?:dist|build|lib|out|esm?|cjs)\/(?:(?:esm?|cjs|types|src)\/)?/;
const BUILD_SETTINGS = /(?:^|\/)(?:build|esbuild|tsup|tsdown|rollup|rolldown|vite|webpack)\.[\w.]+$/;

export class FileFinder {
  readonly #tree: FileTree;
  readonly #extensions: string[];
  readonly #found = new Map<string, string[]>();
  readonly #sources = new Map<string, string[]>();

  constructor(tree: FileTree, { extensions = [], checksTypes }: ImportSettings) {
    this.#tree = tree;
    this.#extensions = unique([
      ...EXTENSIONS,
      ...extensions,
      ...(checksTypes ? ['.d.ts', '.d.mts', '.d.cts'] : []),
    ]);
  }

  /** Tools try extensions in different orders, so this is every file that fits. */
  at(path: string): string[] {
    return getOrCreate(this.#found, path, () => {
      const files = this.#withExtensions(path);
      if (!this.#tree.hasFolder(path)) return files;
      const inner = this.#tree.once(packagesOf).at(path);
      const entries = ['index', ...(inner ? entriesOf(inner, '.') : [])].flatMap(
        (entry) => resolveFrom(path, entry) ?? [],
      );
      return unique([
        ...files,
        ...entries.flatMap((entry) =>
          [entry, childOf(entry, 'index')].flatMap((stem) => this.#withExtensions(stem)),
        ),
      ]);
    });
  }

  /**
   * What stands in for a package's built file: the source of the same name, since bundlers and compilers keep
   * that, or else all the package's sources.
   */
  sourcesOf(dir: string, built: string): string[] {
    const stem = pathWithin(dir, built)
      .replace(OUTPUT_FOLDERS, '')
      .replace(/(?:\.d)?\.[cm]?[jt]s$/, '');
    const namesakes = this.at(childOf(dir, `src/${stem}`));
    return namesakes.length > 0 ? namesakes : this.#inputsOf(dir).filter((path) => SOURCE_FILE.test(path));
  }

  /** The files beside the sources that a package's build may use. */
  buildInputsOf(dir: string): string[] {
    const settings = this.#tree.childrenOf(dir).filter((path) => BUILD_SETTINGS.test(path));
    return [...settings, ...this.#inputsOf(dir).filter((path) => !SOURCE_FILE.test(path))];
  }

  /** The package of a file that git holds but that looks built, since a test script may build it again. */
  packageBuilding(path: string): string | undefined {
    const dir = this.#tree.once(packagesOf).around(parentOf(path))[0]?.dir ?? '';
    const isBuilt = OUTPUT_FOLDERS.test(pathWithin(dir, path)) && this.#tree.hasFolder(childOf(dir, 'src'));
    return isBuilt ? dir : undefined;
  }

  #inputsOf(dir: string): string[] {
    return getOrCreate(this.#sources, dir, () => {
      const src = childOf(dir, 'src');
      const files = this.#tree.under(this.#tree.hasFolder(src) ? src : dir);
      return files.filter((path) => !isTestSide(path.slice(dir.length)));
    });
  }

  /** The same path under each of the other folders that `rootDirs` merges with its own. */
  static merged(path: string, rootDirs: readonly string[]): string[] {
    return rootDirs
      .filter((root) => isInside(path, root))
      .flatMap((root) => rootDirs.map((other) => childOf(other, pathWithin(root, path))));
  }

  #withExtensions(path: string): string[] {
    // TypeScript names a module by the file that it will be compiled to.
    const stem = path.replace(/\.(?:[cm]?js|jsx)$/, '');
    const compiled = stem === path ? [] : this.#extensions.filter((extension) => extension.includes('ts'));
    const candidates = [
      path,
      ...this.#extensions.map((extension) => path + extension),
      ...compiled.map((extension) => stem + extension),
    ];
    return candidates.filter((candidate) => this.#tree.has(candidate));
  }
}

export function isInOutputFolder(path: string): boolean {
  return ancestorsOf(path).some((folder) => OUTPUT_FOLDERS.test(pathWithin(folder, path)));
}

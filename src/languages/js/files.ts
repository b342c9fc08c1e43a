// From a path as it is written in an import to the files that it may mean.
import { getOrCreate, unique } from '../../model/collections.ts';
import { childOf, isInside, parentOf, resolveFrom } from '../../model/paths.ts';
import type { ImportSettings } from '../../model/suite.ts';
import { isTestSide } from '../../model/test-side.ts';
import type { FileTree } from '../file-tree.ts';
import { entriesOf, packagesOf } from './packages.ts';

export const SOURCE_FILE = /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)$/;
export const DECLARATION_FILE = /\.d\.[cm]?ts$/;

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.json', '.vue', '.svelte'];
const OUTPUT_FOLDER = /^(?:dist|build|lib|out|esm?|cjs)(?:\/|$)/;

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

  /** All that a package may be built from. */
  sourcesOf(dir: string): string[] {
    return getOrCreate(this.#sources, dir, () => {
      const src = childOf(dir, 'src');
      const files = this.#tree.under(this.#tree.hasFolder(src) ? src : dir);
      return files.filter((path) => !/\.mdx?$/i.test(path) && !isTestSide(path.slice(dir.length)));
    });
  }

  /** The sources behind a file that looks built, which a test script may build again. */
  behind(path: string): string[] {
    const dir = this.#tree.once(packagesOf).around(parentOf(path))[0]?.dir ?? '';
    const isBuilt =
      OUTPUT_FOLDER.test(path.slice(dir ? dir.length + 1 : 0)) && this.#tree.hasFolder(childOf(dir, 'src'));
    return isBuilt ? this.sourcesOf(dir) : [];
  }

  /** The same path under each of the other folders that `rootDirs` merges with its own. */
  static merged(path: string, rootDirs: readonly string[]): string[] {
    return rootDirs
      .filter((root) => isInside(path, root))
      .flatMap((root) => rootDirs.map((other) => childOf(other, path.slice(root ? root.length + 1 : 0))));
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

// The files and imports of one graph, each read and resolved once, when first asked for.
import type { FileTree } from '../languages/file-tree.ts';
import type { Language, Resolution, Resolver } from '../languages/language.ts';
import type { Import } from '../languages/outline.ts';
import type { Sources } from '../languages/sources.ts';
import { addTo, getOrCreate } from '../model/collections.ts';
import type { Node, Part } from './graph.ts';
import { indexOutline, type Module } from './module.ts';

export interface File {
  readonly path: string;
  /** Undefined for a file that is absent, behind a link, or not of this language. */
  readonly module: Module | undefined;
  readonly parts: Partial<Record<Part, Node>>;
  readonly definitions: Map<string, Node>;
  /** The node that each dotted name stands for here. */
  readonly uses: Map<string, Node>;
}

/** Where an import leads. */
export interface Target {
  readonly resolution: Resolution;
  readonly files: readonly File[];
  /** Where modules nest as attributes do: the module of that name inside this one. */
  inner(name: string): Target | undefined;
}

export interface FilesContext {
  tree: FileTree;
  sources: Sources;
  language: Language;
  resolver: Resolver;
  tests: ReadonlySet<string>;
}

const NO_FILES: readonly File[] = [];

export class Files {
  readonly all = new Map<string, File>();
  readonly #context: FilesContext;
  readonly #targetOfEntry = new Map<File, Map<Import, Target>>();
  readonly #targets = new Map<Resolution, Target>();
  readonly #starIndexOf = new Map<File, Map<string, File[]>>();
  readonly #starIndexes = new Map<string, Map<string, File[]>>();
  readonly #isAllRerouted: boolean;

  constructor(context: FilesContext, setupFiles: readonly string[]) {
    this.#context = context;
    this.#isAllRerouted = setupFiles.some((path) => this.get(path).module?.reroutes);
  }

  get(path: string): File {
    return this.all.get(path) ?? this.#read(path);
  }

  targetOf(from: File, entry: Import): Target {
    const known = getOrCreate(this.#targetOfEntry, from, newMap<Import, Target>);
    let target = known.get(entry);
    if (!target) {
      target = this.#resolve(from.path, entry, this.#isAllRerouted || from.module?.reroutes === true);
      known.set(entry, target);
    }
    return target;
  }

  /** The files that give this one the name through star imports, however many lie between. */
  providersOf(file: File, name: string): readonly File[] {
    if (!file.module?.stars.length) return NO_FILES;
    const index = getOrCreate(this.#starIndexOf, file, () => {
      const starred = this.#starredBy(file);
      return getOrCreate(this.#starIndexes, starred.map(({ path }) => path).join('\0'), () =>
        this.#indexNames(starred),
      );
    });
    return index.get(name) ?? NO_FILES;
  }

  #read(path: string): File {
    const { language, sources, tests, tree } = this.#context;
    const isSource = language.owns(path) || (tests.has(path) && language.runsAsTest?.(path));
    const outline = isSource && tree.realPath(path) === path ? sources.outline(language, path) : undefined;
    const file = {
      path,
      module: outline && indexOutline(outline),
      parts: {},
      definitions: new Map(),
      uses: new Map(),
    };
    this.all.set(path, file);
    return file;
  }

  #resolve(from: string, entry: Import, isRerouted: boolean): Target {
    const { resolver } = this.#context;
    return getOrCreate(this.#targets, resolver.resolve(from, entry, isRerouted), (resolution) => {
      const inners = new Map<string, Target | undefined>();
      const findInner = (name: string): Target | undefined => {
        const inner = resolver.submodule?.(from, entry, name, isRerouted);
        return inner && this.#resolve(from, inner, isRerouted);
      };
      return {
        resolution,
        // A file that need only exist is not read.
        files: entry.kind === 'presence' ? NO_FILES : resolution.files.map((path) => this.get(path)),
        inner: (name) => (resolution.folders?.length ? getOrCreate(inners, name, findInner) : undefined),
      };
    });
  }

  #starredBy(file: File): File[] {
    return file.module?.stars.flatMap((star) => this.targetOf(file, star).files) ?? [];
  }

  #indexNames(starred: readonly File[]): Map<string, File[]> {
    const index = new Map<string, File[]>();
    const files = new Set(starred);
    for (const file of files) {
      const { module, path } = file;
      if (!module) files.add(this.get(this.#context.tree.realPath(path)));
      for (const name of module?.definitions.keys() ?? []) addTo(index, name, file);
      for (const name of module?.bindings.keys() ?? []) addTo(index, name, file);
      for (const next of this.#starredBy(file)) files.add(next);
    }
    return index;
  }
}

function newMap<Key, Value>(): Map<Key, Value> {
  return new Map();
}

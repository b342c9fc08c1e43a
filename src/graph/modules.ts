import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FileTree } from '../languages/file-tree.ts';
import type { Language, Resolution, Resolver } from '../languages/language.ts';
import type { Definition, Import, Outline } from '../languages/outline.ts';
import type { Sources } from '../languages/sources.ts';
import { addTo, getOrCreate } from '../model/collections.ts';
import { isNamedAsTest } from '../model/test-side.ts';

/** A file's outline, indexed by name. */
export interface Module {
  file: string;
  outline: Outline;
  definitions: Map<string, Definition>;
  /** The imports that bind each name, with the name that they take. */
  bindings: Map<string, [entry: Import, imported: string][]>;
  stars: Import[];
  /** It changes where imports are searched for. */
  reroutes: boolean;
}

export interface ModulesContext {
  tree: FileTree;
  sources: Sources;
  language: Language;
  resolver: Resolver;
}

/** The modules of one language, read when they are first asked for. */
export class Modules {
  readonly #context: ModulesContext;
  readonly #tests: ReadonlySet<string>;
  readonly #modules = new Map<string, Module | undefined>();
  readonly #starIndexes = new Map<string, Map<string, string[]>>();
  readonly #starIndexOf = new Map<Module, Map<string, string[]>>();
  readonly #isAllRerouted: boolean;

  constructor(context: ModulesContext, tests: ReadonlySet<string>, setupFiles: readonly string[]) {
    this.#context = context;
    this.#tests = tests;
    this.#isAllRerouted = setupFiles.some((file) => this.get(file)?.reroutes);
  }

  isTest(file: string): boolean {
    return this.#tests.has(file) && isNamedAsTest(file);
  }

  /** A file that git ignores counts too. */
  exists(file: string): boolean {
    const { tree } = this.#context;
    return tree.has(file) || existsSync(join(tree.checkout.root, file));
  }

  /** Undefined for a file that is absent, or not of this language. */
  get(file: string): Module | undefined {
    return getOrCreate(this.#modules, file, () => {
      const { language, sources } = this.#context;
      const isSource = language.owns(file) || (this.#tests.has(file) && language.runsAsTest?.(file));
      const outline = isSource ? sources.outline(language, file) : undefined;
      return outline && indexed(file, outline);
    });
  }

  resolve(module: Module, entry: Import): Resolution {
    return this.#context.resolver.resolve(module.file, entry, this.#isAllRerouted || module.reroutes);
  }

  submodule(module: Module, entry: Import, name: string): Import | undefined {
    return this.#context.resolver.submodule?.(
      module.file,
      entry,
      name,
      this.#isAllRerouted || module.reroutes,
    );
  }

  /** The files that give this module the name through star imports, however many lie between. */
  providersOf(module: Module, name: string): readonly string[] {
    if (module.stars.length === 0) return [];
    const index = getOrCreate(this.#starIndexOf, module, () => {
      const files = this.#starredBy(module);
      return getOrCreate(this.#starIndexes, files.join('\0'), () => this.#indexNames(files));
    });
    return index.get(name) ?? [];
  }

  #starredBy(module: Module): string[] {
    return module.stars.flatMap((star) => this.resolve(module, star).files);
  }

  #indexNames(starred: readonly string[]): Map<string, string[]> {
    const index = new Map<string, string[]>();
    const files = new Set(starred);
    for (const file of files) {
      const module = this.get(file);
      if (!module) continue;
      for (const name of new Set([...module.definitions.keys(), ...module.bindings.keys()]))
        addTo(index, name, file);
      for (const next of this.#starredBy(module)) files.add(next);
    }
    return index;
  }
}

function indexed(file: string, outline: Outline): Module {
  const module: Module = {
    file,
    outline,
    definitions: new Map(),
    bindings: new Map(),
    stars: [],
    reroutes: false,
  };
  for (const entry of outline.imports) {
    if (entry.star) module.stars.push(entry);
    for (const [local, imported] of entry.names ?? []) addTo(module.bindings, local, [entry, imported]);
  }
  for (const definition of outline.definitions) module.definitions.set(definition.name, definition);
  module.reroutes = [outline.load, ...outline.definitions].some(({ can }) => can?.includes('reroute'));
  return module;
}

// Turns outlines into nodes and edges, going forward from the tests and only as far as they reach.
import type { Resolution } from '../languages/language.ts';
import { type Ability, type Code, EXAMPLES, type Import, MAIN } from '../languages/outline.ts';
import { addTo, getOrCreate, unique } from '../model/collections.ts';
import { isTestSide } from '../model/test-side.ts';
import type { Node, Part } from './graph.ts';
import type { Module, Modules, ModulesContext } from './modules.ts';
import { sourcesNamed } from './named-sources.ts';

export interface LinkSettings {
  checksTypes: boolean;
  doctests: boolean;
  configFiles: ReadonlySet<string>;
}

const NAMED_PARTS: readonly Part[] = ['definition', 'use'];

export class Linker {
  readonly nodes: Node[] = [];
  readonly loads = new Map<string, Node>();
  readonly importers = new Map<string, Node[]>();
  readonly #byFile = new Map<string, Map<string, Node>>();
  readonly #context: ModulesContext;
  readonly #modules: Modules;
  readonly #settings: LinkSettings;
  #registeredFiles: string[] | undefined;
  #linked = 0;

  constructor(context: ModulesContext, modules: Modules, settings: LinkSettings) {
    this.#context = context;
    this.#modules = modules;
    this.#settings = settings;
  }

  find(file: string, part: Part, name?: string): Node | undefined {
    return this.#byFile.get(file)?.get(keyOf(part, name));
  }

  node(file: string, part: Part, name?: string): Node {
    const ofFile = getOrCreate(this.#byFile, file, () => new Map<string, Node>());
    const key = keyOf(part, name);
    let node = ofFile.get(key);
    if (!node) {
      node = { file, part, name, dependents: [], can: undefined, paths: undefined, doubt: undefined };
      ofFile.set(key, node);
      this.nodes.push(node);
      if (part === 'load') this.loads.set(file, node);
    }
    return node;
  }

  depend(from: Node, file: string, part: Part, name?: string): void {
    const { dependents } = this.node(file, part, name);
    if (dependents.at(-1) !== from) dependents.push(from);
  }

  /** Links every node that was asked for so far, and those that they lead to. */
  finish(): void {
    for (; this.#linked < this.nodes.length; this.#linked++) this.#link(this.nodes[this.#linked] as Node);
  }

  #link(node: Node): void {
    const { file, part, name = '' } = node;
    if (part === 'test' || part === 'setup' || part === 'presence' || part === 'content') return;
    if (part === 'folder') {
      // A package holds its tests as attributes only once the runner has loaded them.
      this.#takeAll(
        node,
        this.#context.resolver.modulesIn?.(file).filter((inner) => !this.#modules.isTest(inner)) ?? [],
      );
      return;
    }
    if (part !== 'load') this.depend(node, file, 'load');
    // A file behind a link resolves its own imports from where it really lies.
    const real = this.#context.tree.realPath(file);
    if (real !== file) this.depend(node, real, part, node.name);
    const module = real === file ? this.#modules.get(file) : undefined;
    if (!module) return;
    if (part === 'load') this.#linkLoad(node, module);
    else if (part === 'definition') this.#linkDefinition(node, module, name);
    else if (part === 'use') this.#linkUse(node, module, name);
    else this.#linkWhole(node, module, part === 'all');
  }

  #linkLoad(node: Node, module: Module): void {
    const { resolver } = this.#context;
    node.doubt = module.outline.problem;
    this.#linkCode(node, module, module.outline.load);
    for (const file of resolver.settingsOf?.(module.file) ?? []) this.depend(node, file, 'load');
  }

  #linkDefinition(node: Node, module: Module, name: string): void {
    const definition = module.definitions.get(name);
    if (definition) this.#linkCode(node, module, definition);
    if (definition || module.bindings.has(name)) return;
    const { fallbackName, wholeName } = this.#context.language;
    if (name === wholeName) this.depend(node, module.file, 'all');
    if (fallbackName && module.definitions.has(fallbackName))
      this.depend(node, module.file, 'definition', fallbackName);
  }

  #linkUse(node: Node, module: Module, chain: string): void {
    const [root = '', ...rest] = chain.split('.');
    this.depend(node, module.file, 'definition', root);
    for (const [entry, imported] of module.bindings.get(root) ?? []) {
      this.#reachInto(node, module, entry, imported ? [imported, ...rest] : rest);
    }
    for (const file of this.#modules.providersOf(module, root)) this.#use(node, file, chain);
    for (const star of this.#context.resolver.submodule ? module.stars : []) {
      const inner = this.#modules.submodule(module, star, root);
      if (inner) this.#reachInto(node, module, inner, rest);
    }
  }

  #linkWhole(node: Node, module: Module, withModules: boolean): void {
    const runsExamples =
      !withModules && (this.#settings.doctests || !this.#context.language.owns(module.file));
    for (const name of module.definitions.keys()) {
      if (name !== MAIN && (name !== EXAMPLES || runsExamples))
        this.depend(node, module.file, 'definition', name);
    }
    // pytest collects the tests and fixtures that a file imports as well as those that it defines.
    if (!withModules && !this.#context.language.findsNamesByConvention) return;
    for (const [local, bindings] of module.bindings) {
      for (const [entry, imported] of local.startsWith(EXAMPLES) ? [] : bindings) {
        const inner = imported ? this.#modules.submodule(module, entry, imported) : entry;
        if (!inner) this.#reachInto(node, module, entry, [imported]);
        else if (withModules) this.#takeAll(node, this.#modules.resolve(module, inner).files);
        // A package may define a name of its own in place of its module of that name.
        if (inner && imported)
          for (const file of this.#modules.resolve(module, entry).files)
            this.depend(node, file, 'definition', imported);
      }
    }
    for (const star of module.stars) {
      for (const file of this.#modules.resolve(module, star).files) this.depend(node, file, node.part);
    }
  }

  #linkCode(node: Node, module: Module, { uses = [], imports = [], can, paths }: Code): void {
    this.#give(node, can);
    for (const chain of uses) this.#use(node, module.file, chain);
    for (const index of imports) this.#linkImport(node, module, module.outline.imports[index] as Import);
    if (can?.includes('reflect')) this.depend(node, module.file, 'all');
    // A runner's config lists sources to include or leave out, and neither reads nor runs them.
    const isConfig = this.#settings.configFiles.has(module.file);
    const { language } = this.#context;
    node.paths = isConfig
      ? paths?.filter((path) => /^[^*]+\.\w+$/.test(path) && !language.owns(path))
      : paths;
    const sources = node.paths?.filter(language.owns) ?? [];
    if (sources.length === 0 || !this.#mayHandOnPaths(module)) return;
    for (const file of sources.flatMap((path) => sourcesNamed(this.#context.tree, module.file, path))) {
      this.depend(node, file, 'all');
      this.depend(node, file, 'definition', MAIN);
    }
  }

  /** Our own code shows an ability where it runs a file by its path. A package that does so shows nothing. */
  #mayHandOnPaths(module: Module): boolean {
    const packages = module.outline.imports.flatMap(
      (entry) => this.#modules.resolve(module, entry).packages ?? [],
    );
    return (
      isTestSide(module.file) ||
      packages.some((name) => this.#context.language.abilitiesOfPackage(name).length > 0)
    );
  }

  #linkImport(node: Node, module: Module, entry: Import): void {
    if (entry.kind === 'type' && !this.#settings.checksTypes) return;
    const resolution = this.#modules.resolve(module, entry);
    if (entry.kind === 'presence') {
      for (const file of resolution.files) this.depend(node, file, 'presence');
      return;
    }
    this.#linkLoading(node, module, resolution);
    if (resolution.takes) this.#reachInto(node, module, entry, [resolution.takes]);
    else if (entry.whole && entry.kind === 'mention') this.#takeAll(node, resolution.files);
    else if (entry.whole) this.#reachInto(node, module, entry, []);
    for (const [, imported] of entry.names ?? []) {
      const inner = imported && this.#modules.submodule(module, entry, imported);
      if (inner) this.#linkLoading(node, module, this.#modules.resolve(module, inner));
    }
    for (const file of (entry.star && this.#context.resolver.loadedByStar?.(resolution)) || [])
      this.depend(node, file, 'load');
  }

  #linkLoading(
    node: Node,
    module: Module,
    { files, parents = [], standIns = [], buildInputs = [], packages = [], doubt }: Resolution,
  ): void {
    const { language, resolver } = this.#context;
    node.doubt ??= doubt;
    for (const file of parents) this.depend(node, file, 'load');
    for (const file of files) {
      this.depend(node, file, 'load');
      if (!language.owns(file)) this.#give(node, language.abilitiesOfAsset?.(file));
    }
    this.#takeAll(node, standIns);
    for (const file of buildInputs) this.depend(node, file, 'content');
    for (const name of packages) {
      addTo(this.importers, name, node);
      const abilities = language.abilitiesOfPackage(name);
      // What a config imports is a plugin of the runner, and works on the files that tests import.
      if (abilities.length === 0 || this.#settings.configFiles.has(module.file)) continue;
      this.#give(node, abilities);
      this.#registeredFiles ??= resolver.registeredFiles?.() ?? [];
      this.#takeAll(node, this.#registeredFiles);
    }
  }

  /** Depends on a dotted name inside an imported module; with no name, on all of the module. */
  #reachInto(node: Node, module: Module, entry: Import, [first, ...rest]: readonly string[]): void {
    const { files, folders = [] } = this.#modules.resolve(module, entry);
    if (first === undefined) {
      this.#takeAll(node, files);
      for (const folder of folders) this.depend(node, folder, 'folder');
      return;
    }
    for (const file of files) this.#use(node, file, [first, ...rest].join('.'));
    const inner = this.#modules.submodule(module, entry, first);
    if (inner) this.#reachInto(node, module, inner, rest);
  }

  #use(node: Node, file: string, chain: string): void {
    const module = this.#modules.get(file);
    const dot = chain.indexOf('.');
    const root = dot < 0 ? chain : chain.slice(0, dot);
    if (!module) this.depend(node, file, 'load');
    else if (module.bindings.has(root) || module.stars.length > 0) this.depend(node, file, 'use', chain);
    else this.depend(node, file, 'definition', root);
  }

  #give(node: Node, abilities: readonly Ability[] | undefined): void {
    if (abilities?.length) node.can = node.can ? unique([...node.can, ...abilities]) : abilities;
  }

  #takeAll(node: Node, files: readonly string[]): void {
    for (const file of files) this.depend(node, file, 'all');
  }
}

function keyOf(part: Part, name: string | undefined): string {
  return NAMED_PARTS.includes(part) ? `${part[0]} ${name}` : part;
}

// Gives nodes their edges, going forward from the tests and only as far as they reach.
import { type Code, EXAMPLES, type Import, MAIN, rootOf } from '../languages/outline.ts';
import { isNamedAsTest } from '../model/test-side.ts';
import type { File, Files, FilesContext, Target } from './files.ts';
import type { Node } from './graph.ts';
import type { Module } from './module.ts';
import { depend, type Nodes } from './nodes.ts';
import { Outside } from './outside.ts';

export interface LinkSettings {
  checksTypes: boolean;
  doctests: boolean;
  configFiles: ReadonlySet<string>;
}

export class Linker {
  readonly outside: Outside;
  readonly #context: FilesContext;
  readonly #files: Files;
  readonly #nodes: Nodes;
  readonly #settings: LinkSettings;
  #linked = 0;

  constructor(context: FilesContext, files: Files, nodes: Nodes, settings: LinkSettings) {
    this.#context = context;
    this.#files = files;
    this.#nodes = nodes;
    this.#settings = settings;
    this.outside = new Outside(context, files, nodes, settings.configFiles);
  }

  /** Links every node that was made so far, and those that they lead to. */
  finish(): void {
    const { all } = this.#nodes;
    for (; this.#linked < all.length; this.#linked++) this.#link(all[this.#linked] as Node);
  }

  #link(node: Node): void {
    const { part, name } = node;
    if (part === 'test' || part === 'setup' || part === 'presence' || part === 'content' || part === 'bytes')
      return;
    if (part === 'folder') {
      this.#linkFolder(node);
      return;
    }
    const file = this.#files.get(node.file);
    const { module } = file;
    if (part !== 'load') depend(node, this.#nodes.part(file, 'load'));
    if (!module) this.#linkToRealFile(node);
    else if (part === 'definition') this.#linkCode(node, file, module.definitions.get(name) ?? {});
    else if (part === 'use') this.#linkUse(node, file, module);
    else if (part === 'load') this.#linkLoad(node, file, module);
    else this.#linkWhole(node, file, module);
  }

  /** A file behind a link resolves its own imports from where it really lies. */
  #linkToRealFile(node: Node): void {
    const real = this.#context.tree.realPath(node.file);
    if (real !== node.file) depend(node, this.#nodes.part(this.#files.get(real), node.part));
  }

  #linkFolder(node: Node): void {
    const { language, resolver, tests } = this.#context;
    // Unless it is compiled with them, a package holds its tests only once the runner has loaded them.
    const isHeld = (path: string): boolean =>
      language.isCompiled || !(tests.has(path) && isNamedAsTest(path));
    const modules = resolver.modulesIn?.(node.file).filter(isHeld) ?? [];
    this.#takeAll(
      node,
      modules.map((path) => this.#files.get(path)),
    );
  }

  #linkLoad(node: Node, file: File, { outline }: Module): void {
    node.doubt = outline.problem;
    this.#linkCode(node, file, outline.load);
    for (const path of this.#context.resolver.settingsOf?.(file.path) ?? []) this.#load(node, path);
  }

  #linkUse(node: Node, file: File, module: Module): void {
    const chain = node.name;
    const root = rootOf(chain);
    depend(node, this.#nodes.definition(file, root));
    for (const { entry, imported } of module.bindings.get(root) ?? []) {
      this.#reachInto(
        node,
        this.#files.targetOf(file, entry),
        imported ? imported + chain.slice(root.length) : chain.slice(root.length + 1),
      );
    }
    for (const provider of this.#files.providersOf(file, root)) depend(node, this.#nodes.use(provider, root));
    for (const star of this.#context.resolver.submodule ? module.stars : []) {
      const inner = this.#files.targetOf(file, star).inner(root);
      if (inner) this.#reachInto(node, inner, '');
    }
  }

  #linkWhole(node: Node, file: File, module: Module): void {
    const { language } = this.#context;
    const withModules = node.part === 'all';
    const runsExamples = !withModules && (this.#settings.doctests || !language.owns(file.path));
    for (const name of module.definitions.keys()) {
      if (name !== MAIN && (name !== EXAMPLES || runsExamples))
        depend(node, this.#nodes.definition(file, name));
    }
    // pytest collects the tests and fixtures that a file imports as well as those that it defines.
    if (!withModules && !language.findsNamesByConvention) return;
    for (const bindings of module.bindings.values()) {
      for (const { local, entry, imported } of bindings) {
        if (local.startsWith(EXAMPLES)) continue;
        const target = this.#files.targetOf(file, entry);
        const inner = imported ? target.inner(imported) : target;
        if (!inner) this.#reachInto(node, target, imported);
        else if (withModules) this.#takeAll(node, inner.files);
        // A package may define a name of its own in place of its module of that name.
        if (inner && imported)
          for (const parent of target.files) depend(node, this.#nodes.definition(parent, imported));
      }
    }
    for (const star of module.stars) {
      for (const starred of this.#files.targetOf(file, star).files)
        depend(node, this.#nodes.part(starred, node.part));
    }
  }

  #linkCode(node: Node, file: File, { uses, imports, can, paths }: Code): void {
    node.can = can;
    if (uses) for (const chain of uses) depend(node, this.#nodes.use(file, chain));
    if (imports)
      for (const index of imports)
        this.#linkImport(node, file, file.module?.outline.imports[index] as Import);
    if (can?.includes('reflect')) depend(node, this.#nodes.part(file, 'all'));
    if (paths) this.outside.linkPaths(node, file, paths);
  }

  #linkImport(node: Node, file: File, entry: Import): void {
    if (entry.kind === 'type' && !this.#settings.checksTypes) return;
    const target = this.#files.targetOf(file, entry);
    const { resolution } = target;
    if (entry.kind === 'presence') {
      for (const path of resolution.files) depend(node, this.#nodes.part(this.#files.get(path), 'presence'));
      return;
    }
    this.#linkLoading(node, file, target);
    if (resolution.takes) this.#reachInto(node, target, resolution.takes);
    else if (entry.whole && entry.kind === 'mention') this.#takeAll(node, target.files);
    else if (entry.whole) this.#reachInto(node, target, '');
    // `from package import name` loads a module, if there is one of that name.
    for (const [, imported] of (resolution.folders?.length && entry.names) || []) {
      const inner = imported && target.inner(imported);
      if (inner) this.#linkLoading(node, file, inner);
    }
    if (!this.#context.resolver.submodule) this.#linkClashes(node, target, entry);
    if (entry.star)
      for (const path of this.#context.resolver.loadedByStar?.(resolution) ?? []) this.#load(node, path);
  }

  /** Importing a name that two `export *` supply fails as the importer loads. */
  #linkClashes(node: Node, { files }: Target, { names = [] }: Import): void {
    for (const file of files) {
      for (const [, imported] of file.module?.stars.length ? names : [])
        if (this.#files.providersOf(file, imported).length > 1) depend(node, this.#nodes.use(file, imported));
    }
  }

  #linkLoading(node: Node, from: File, target: Target): void {
    for (const path of target.resolution.parents ?? []) this.#load(node, path);
    for (const file of target.files) depend(node, this.#nodes.part(file, 'load'));
    this.outside.linkImport(node, from, target);
  }

  /** Depends on a dotted name inside an imported module; with no name, on all of the module. */
  #reachInto(node: Node, target: Target, chain: string): void {
    if (chain === '') {
      this.#takeAll(node, target.files);
      for (const folder of target.resolution.folders ?? [])
        depend(node, this.#nodes.part(this.#files.get(folder), 'folder'));
      return;
    }
    for (const file of target.files) depend(node, this.#nodes.use(file, chain));
    const root = rootOf(chain);
    const inner = target.inner(root);
    if (inner) this.#reachInto(node, inner, chain.slice(root.length + 1));
  }

  #load(node: Node, path: string): void {
    depend(node, this.#nodes.part(this.#files.get(path), 'load'));
  }

  #takeAll(node: Node, files: readonly File[]): void {
    for (const file of files) depend(node, this.#nodes.part(file, 'all'));
  }
}

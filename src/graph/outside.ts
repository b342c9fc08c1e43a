// What code depends on by way of things that are not followed: packages, assets, built output and paths.
import { type Ability, MAIN } from '../languages/outline.ts';
import { addTo, getOrCreate, unique } from '../model/collections.ts';
import { isTestSide } from '../model/test-side.ts';
import type { File, Files, FilesContext, Target } from './files.ts';
import type { Node, Part } from './graph.ts';
import { sourcesNamed } from './named-sources.ts';
import { depend, type Nodes } from './nodes.ts';

export class Outside {
  /** The nodes that import each package. */
  readonly importers = new Map<string, Node[]>();
  readonly #context: FilesContext;
  readonly #files: Files;
  readonly #nodes: Nodes;
  readonly #configFiles: ReadonlySet<string>;
  readonly #abilities = new Map<string, Ability[]>();
  #registeredFiles: string[] | undefined;

  constructor(context: FilesContext, files: Files, nodes: Nodes, configFiles: ReadonlySet<string>) {
    this.#context = context;
    this.#files = files;
    this.#nodes = nodes;
    this.#configFiles = configFiles;
  }

  linkImport(node: Node, from: File, { resolution, files }: Target): void {
    const { language, resolver } = this.#context;
    const { standIns, buildInputs, embedded, unbuilt, packages = [], doubt } = resolution;
    node.doubt ??= doubt;
    for (const { path, module } of files)
      if (!module && !language.owns(path)) give(node, language.abilitiesOfAsset?.(path));
    if (standIns) this.#dependOn(node, standIns, 'all');
    if (buildInputs) this.#dependOn(node, buildInputs, 'content');
    if (embedded) this.#dependOn(node, embedded, 'bytes');
    if (unbuilt) this.#dependOn(node, unbuilt, 'presence');
    for (const name of packages) {
      addTo(this.importers, name, node);
      const abilities = this.#abilitiesOf(name);
      // What a config imports is a plugin of the runner, and works on the files that tests import.
      if (abilities.length === 0 || this.#configFiles.has(from.path)) continue;
      give(node, abilities);
      this.#registeredFiles ??= resolver.registeredFiles?.() ?? [];
      this.#dependOn(node, this.#registeredFiles, 'all');
    }
  }

  linkPaths(node: Node, from: File, paths: readonly string[]): void {
    const { language, tree } = this.#context;
    // A runner's config lists sources to include or leave out, and neither reads nor runs them.
    const isConfig = this.#configFiles.has(from.path);
    node.paths = isConfig ? paths.filter((path) => /^[^*]+\.\w+$/.test(path) && !language.owns(path)) : paths;
    const sources = node.paths.filter(language.owns);
    if (sources.length === 0 || !this.#mayHandOnPaths(from)) return;
    for (const path of sources.flatMap((source) => sourcesNamed(tree, from.path, source))) {
      const file = this.#files.get(path);
      depend(node, this.#nodes.part(file, 'all'));
      depend(node, this.#nodes.definition(file, MAIN));
    }
  }

  /** Our own code shows an ability where it runs a file by its path. A package that does so shows nothing. */
  #mayHandOnPaths(file: File): boolean {
    if (isTestSide(file.path)) return true;
    const packages = file.module?.outline.imports.flatMap(
      (entry) => this.#files.targetOf(file, entry).resolution.packages ?? [],
    );
    return packages?.some((name) => this.#abilitiesOf(name).length > 0) ?? false;
  }

  #abilitiesOf(name: string): Ability[] {
    return getOrCreate(this.#abilities, name, this.#context.language.abilitiesOfPackage);
  }

  #dependOn(node: Node, paths: readonly string[], part: Part): void {
    for (const path of paths) depend(node, this.#nodes.part(this.#files.get(path), part));
  }
}

function give(node: Node, abilities: readonly Ability[] | undefined): void {
  if (abilities?.length) node.can = node.can ? unique([...node.can, ...abilities]) : abilities;
}

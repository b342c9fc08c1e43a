// Finds the node that a file or a name stands for, and makes it on first use.
import type { Language } from '../languages/language.ts';
import { rootOf } from '../languages/outline.ts';
import type { File, Files } from './files.ts';
import type { Node, Part } from './graph.ts';

export class Nodes {
  /** In the order of their making. Each is linked later, in its turn. */
  readonly all: Node[] = [];
  readonly #files: Files;
  readonly #language: Language;

  constructor(files: Files, language: Language) {
    this.#files = files;
    this.#language = language;
  }

  /** A new node, which no file keeps for a later lookup. */
  create(file: string, part: Part, name = ''): Node {
    const node: Node = {
      file,
      part,
      name,
      dependents: [],
      can: undefined,
      paths: undefined,
      doubt: undefined,
    };
    this.all.push(node);
    return node;
  }

  part(file: File, part: Part): Node {
    file.parts[part] ??= this.create(file.path, part);
    return file.parts[part];
  }

  /** A name that the file does not define can only come from its load, or from the language's fallback. */
  definition(file: File, name: string): Node {
    let node = file.definitions.get(name);
    if (node) return node;
    const { module } = file;
    if (module?.definitions.has(name)) {
      node = this.create(file.path, 'definition', name);
      file.definitions.set(name, node);
      return node;
    }
    if (!module || module.bindings.has(name)) return this.part(file, 'load');
    const { fallbackName, wholeName } = this.#language;
    if (fallbackName && module.definitions.has(fallbackName)) return this.definition(file, fallbackName);
    return this.part(file, name === wholeName ? 'all' : 'load');
  }

  /** What a dotted name leads to, as code in the file would use it. */
  use(file: File, chain: string): Node {
    let node = file.uses.get(chain);
    if (!node) {
      node = this.#use(file, chain);
      file.uses.set(chain, node);
    }
    return node;
  }

  #use(file: File, chain: string): Node {
    const { module } = file;
    // It is behind a link, or no source at all.
    if (!module) return this.part(file, 'all');
    const root = rootOf(chain);
    const bindings = module.bindings.get(root);
    if (!bindings && module.stars.length === 0) return this.definition(file, root);
    // Attributes are told apart only on a module. Of a class or an object, all is used.
    const isModule = (): boolean =>
      bindings?.some(
        ({ entry, imported }) => !imported || this.#files.targetOf(file, entry).inner(imported),
      ) ?? false;
    return root === chain || isModule() ? this.create(file.path, 'use', chain) : this.use(file, root);
  }
}

export function depend(from: Node, { dependents }: Node): void {
  if (dependents[dependents.length - 1] !== from) dependents.push(from);
}

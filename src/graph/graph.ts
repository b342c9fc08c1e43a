import type { Ability } from '../languages/outline.ts';

/**
 * Something that a test can depend on.
 * - `test`: a test file as the runner runs it, with its set-up.
 * - `setup`: what the tests of one group share.
 * - `load`: what runs when a file is loaded; for a file that is no source, the file itself.
 * - `definition`: the code of one top-level name.
 * - `use`: a name that a file takes from elsewhere and passes on.
 * - `code`: a file's load and all its definitions.
 * - `all`: that, and all that can be reached by way of the file's names.
 * - `folder`: all the modules in a folder.
 * - `content`: what a file holds, but nothing that it imports.
 * - `bytes`: the same, comments and layout included.
 * - `presence`: that the file exists, and whether it is compiled.
 */
export type Part =
  | 'test'
  | 'setup'
  | 'load'
  | 'definition'
  | 'use'
  | 'code'
  | 'all'
  | 'folder'
  | 'content'
  | 'bytes'
  | 'presence';

export interface Node {
  readonly file: string;
  readonly part: Part;
  /** For a definition or a use; otherwise ''. */
  readonly name: string;
  /** The edges point backwards, since every question is "what depends on this?". */
  readonly dependents: Node[];
  can?: readonly Ability[];
  paths?: readonly string[];
  /** Why it may depend on anything. */
  doubt?: string;
}

/** What the tests of one suite can reach, under one set of import settings. */
export interface Graph {
  tests: ReadonlyMap<string, Node>;
  nodes: readonly Node[];
  /** The `load` node of each file. */
  loads: ReadonlyMap<string, Node>;
  /** The files that some test loads. */
  loadedByTests: ReadonlySet<string>;
  /** Sources among the tests that no test imports, such as an app that a test starts by its path. */
  fixtures: ReadonlySet<Node>;
  /** The nodes that import each package, by the name that they import. */
  importers: ReadonlyMap<string, readonly Node[]>;
  setupFiles: ReadonlySet<string>;
  checksTypes: boolean;
  find(file: string, part: Part, name?: string): Node | undefined;
}

/** All that depends on some nodes, each with a shortest way there. */
export class Reach {
  /** Each node's neighbour on the way to a seed. */
  readonly #next = new Map<Node, Node | undefined>();

  /** Adds the seeds and their dependents, and returns the nodes that are new, nearest first. */
  extend(seeds: Iterable<Node>): Node[] {
    const found: Node[] = [];
    const add = (node: Node, next: Node | undefined): void => {
      if (this.#next.has(node)) return;
      this.#next.set(node, next);
      found.push(node);
    };
    for (const seed of seeds) add(seed, undefined);
    for (const node of found) for (const dependent of node.dependents) add(dependent, node);
    return found;
  }

  has(node: Node): boolean {
    return this.#next.has(node);
  }

  /** From the seed to the node. */
  wayTo(node: Node): Node[] {
    const way: Node[] = [];
    for (let at: Node | undefined = node; at; at = this.#next.get(at)) way.push(at);
    return way.reverse();
  }
}

export function reachOf(seeds: Iterable<Node>): Reach {
  const reach = new Reach();
  reach.extend(seeds);
  return reach;
}

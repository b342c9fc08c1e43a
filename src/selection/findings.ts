import { type Graph, type Node, Reach } from '../graph/graph.ts';
import { type Ability, EXAMPLES } from '../languages/outline.ts';
import { addTo } from '../model/collections.ts';
import type { Cause, Evidence } from '../model/selection.ts';
import { isTestSide } from '../model/test-side.ts';

/** Nodes that a change touches, each with the reason that its dependents get. */
export type Seeds = Map<Node, string>;

/** The tests of one graph that are selected so far. The first cause found for a test stands. */
export class Findings {
  readonly graph: Graph;
  readonly causes = new Map<string, Cause>();
  /** Test-side sources that no test imports, but that the change reaches. */
  readonly affectedFixtures: string[] = [];
  readonly #affected = new Reach();
  readonly #able = new Map<Ability, Node[]>();

  constructor(graph: Graph) {
    this.graph = graph;
    for (const node of graph.nodes) {
      for (const ability of node.can ?? []) addTo(this.#able, ability, node);
    }
  }

  get isComplete(): boolean {
    return this.causes.size === this.graph.tests.size;
  }

  /** Selects every test that depends on a seed. */
  select(evidence: Evidence, seeds: Seeds): void {
    for (const node of this.#affected.extend(seeds.keys())) {
      if (evidence !== 'doubt' && this.graph.fixtures.has(node)) this.affectedFixtures.push(node.file);
      this.#note(node, evidence, this.#affected, seeds);
    }
  }

  /** Selects the tests that depend on a seed and pass a further check. */
  selectWhere(evidence: Evidence, seeds: Seeds, passes: (test: Node) => boolean): void {
    const reach = new Reach();
    for (const node of reach.extend(seeds.keys())) {
      if (node.part === 'test' && !this.causes.has(node.file) && passes(node))
        this.#note(node, evidence, reach, seeds);
    }
  }

  isAffected(node: Node | undefined): boolean {
    return node !== undefined && this.#affected.has(node);
  }

  able(...abilities: Ability[]): Node[] {
    return abilities.flatMap((ability) => this.#able.get(ability) ?? []);
  }

  isTestSide({ file }: Node): boolean {
    return this.graph.tests.has(file) || this.graph.setupFiles.has(file) || isTestSide(file);
  }

  #note(node: Node, evidence: Evidence, reach: Reach, seeds: Seeds): void {
    if (node.part !== 'test' || this.causes.has(node.file)) return;
    const way = reach.wayTo(node);
    this.causes.set(node.file, { evidence, reason: seeds.get(way[0] as Node) ?? '', chain: chainOf(way) });
  }
}

export function seedsOf(nodes: Iterable<Node>, reasonFor: (node: Node) => string): Seeds {
  return new Map([...nodes].map((node) => [node, reasonFor(node)]));
}

/** `total in shop/cart.py`, or the file alone. */
export function labelOf({ file, part, name }: Node): string {
  if (name === EXAMPLES) return `the examples in ${file}`;
  if (part === 'definition') return `${name} in ${file}`;
  return part === 'folder' && !file.includes('*') ? `${file || '.'}/` : file;
}

/** A way through the graph as people read it: a file is named alone only where none of its names is. */
function chainOf(way: readonly Node[]): string[] {
  const steps = way.filter(({ part }) => part !== 'setup');
  const named = new Set(steps.filter(({ part }) => part === 'definition').map(({ file }) => file));
  const isShown = ({ part, file }: Node): boolean =>
    part === 'definition' || part === 'test' || !named.has(file);
  return steps
    .filter(isShown)
    .map(labelOf)
    .filter((label, at, labels) => label !== labels[at - 1]);
}

import { type Comparison, testsEdited } from '../../change/comparison.ts';
import { getOrCreate, once } from '../../model/collections.ts';
import type { Cause } from '../../model/selection.ts';
import type { Recording } from '../../model/trace.ts';
import { gapsFor, type TracedSuite } from './by-files.ts';
import { type Touch, touchOfChange, touchOfSeeds } from './touch.ts';
import { TraceGraph, type TraceSeeds } from './trace-graph.ts';

/** A recording, with what has changed since it was made. */
export interface AgedRecording {
  id: string;
  recording: Recording;
  since: Comparison;
  /** The ignored files and the variables that it used, and that differ now. */
  changedIgnored: string[];
  changedVariables: string[];
  hasSameSurroundings: boolean;
}

/** The test files that a change affects in ways that no trace shows. */
export type Unseen = (comparison: Comparison) => ReadonlyMap<string, Cause>;

/** What one recording can say of its tests today. Each answer is worked out when it is first wanted. */
export class Witness {
  readonly id: string;
  readonly graph: TraceGraph;
  readonly #aged: AgedRecording;
  readonly #unseen: Unseen;
  readonly #editedTests = new Map<string, ReadonlySet<string>>();
  readonly #bySince: () => Touch;
  readonly #byChange: () => Touch;
  readonly #byOthers: () => Touch;
  readonly #byOutside: () => Touch;

  constructor(aged: AgedRecording, change: Comparison, suite: TracedSuite, unseen: Unseen) {
    const graph = new TraceGraph(aged.recording);
    this.id = aged.id;
    this.graph = graph;
    this.#aged = aged;
    this.#unseen = unseen;
    this.#bySince = once(() => touchOfChange(graph, aged.since, suite));
    this.#byChange = aged.since === change ? this.#bySince : once(() => touchOfChange(graph, change, suite));
    this.#byOthers = once(() => touchOfSeeds(graph, this.#otherDoubts()));
    const outside = [...graph.all('network'), ...graph.all('program')];
    this.#byOutside = once(() => touchOfSeeds(graph, new Map(outside.map(([node]) => [node, '']))));
  }

  /** How the change under test reaches the node. */
  causeOf(node: number): Cause | undefined {
    return this.#byChange()(node);
  }

  /** Why the node's trace may not be what a run would record now. */
  whyStale(file: string, node: number): string | undefined {
    const cause = this.#bySince()(node) ?? this.#unseen(this.#aged.since).get(file);
    return cause ? `its trace is out of date: it ${cause.reason} since` : this.#byOthers()(node)?.reason;
  }

  /** The file's test functions that were edited since, so that their parameters may be others now. */
  testsEditedSince(file: string): ReadonlySet<string> {
    return getOrCreate(this.#editedTests, file, () => testsEdited(this.#aged.since, file));
  }

  /** For a trace that is not stale: nothing but its inputs can make a run end otherwise. */
  isRepeatable(node: number): boolean {
    return this.#aged.hasSameSurroundings && !this.#byOutside()(node);
  }

  #otherDoubts(): TraceSeeds {
    const { since, changedIgnored, changedVariables } = this.#aged;
    const seeds: TraceSeeds = new Map();
    const add = (node: number | undefined, reason: string): void => {
      if (node !== undefined) seeds.set(node, reason);
    };
    for (const [node, reason] of gapsFor(this.graph, since.changes))
      add(node, `its trace has a gap: ${reason}`);
    for (const name of changedVariables)
      add(this.graph.find('variable', '', name), `its trace was recorded with another value of ${name}`);
    for (const path of changedIgnored) {
      const [kinds, entry] = path.endsWith('/')
        ? ([['list', 'tree'], path.slice(0, -1)] as const)
        : ([['load', 'read', 'probe'], path] as const);
      for (const kind of kinds)
        add(this.graph.find(kind, entry), `its trace was recorded with another ${path}, which git ignores`);
    }
    return seeds;
  }
}

import type { Comparison } from '../../change/comparison.ts';
import { getOrCreate, unique } from '../../model/collections.ts';
import type { Cause } from '../../model/selection.ts';
import { seedsByFile, type TracedSuite } from './by-files.ts';
import { type Route, routesByName } from './by-names.ts';
import { labelOfInput, type TraceGraph, type TraceReach, type TraceSeeds } from './trace-graph.ts';

/** Tells why a node of a recording is touched; undefined where it is not. The chain stops short of the node. */
export type Touch = (node: number) => Cause | undefined;

export function touchOfChange(graph: TraceGraph, comparison: Comparison, suite: TracedSuite): Touch {
  const direct: Route = { seeds: seedsByFile(graph, comparison, suite), alongWith: [] };
  return touchOfRoutes(graph, [direct, ...routesByName(graph, comparison.edits, suite.names)]);
}

export function touchOfSeeds(graph: TraceGraph, seeds: TraceSeeds): Touch {
  return touchOfRoutes(graph, [{ seeds, alongWith: [] }]);
}

function touchOfRoutes(graph: TraceGraph, routes: readonly Route[]): Touch {
  const walked = routes
    .filter(({ seeds }) => seeds.size > 0)
    .map(({ seeds, alongWith }) => ({
      seeds,
      reach: graph.reach(seeds.keys()),
      others: alongWith.map((nodes) => graph.reach(nodes)),
      causes: new Map<number, Cause>(),
    }));
  const causeAt = (reach: TraceReach, seeds: TraceSeeds, node: number): Cause => {
    const way = reach.wayTo(node);
    const chain = way.flatMap((step) => {
      const input = graph.recording.inputs[step];
      return (input && labelOfInput(input)) ?? [];
    });
    return { evidence: 'trace', reason: seeds.get(way[0] as number) ?? '', chain: unique(chain) };
  };
  return (node) => {
    for (const { seeds, reach, others, causes } of walked) {
      if (reach.has(node) && others.every((other) => other.has(node)))
        return getOrCreate(causes, reach.via(node), (via) => causeAt(reach, seeds, via));
    }
    return undefined;
  };
}

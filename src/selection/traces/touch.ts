import type { Comparison } from '../../change/comparison.ts';
import { getOrCreate, unique } from '../../model/collections.ts';
import type { Cause, Way } from '../../model/selection.ts';
import type { Input, InputKind } from '../../model/trace.ts';
import { seedsByFile, seedsByProject, type TracedSuite } from './by-files.ts';
import { routesByName } from './by-names.ts';
import type { Route } from './routes.ts';
import { labelOfInput, type TraceGraph, type TraceReach, type TraceSeeds } from './trace-graph.ts';

/** Tells why a node of a recording is touched; undefined where it is not. The chain stops short of the node. */
export type Touch = (node: number) => Cause | undefined;

export function touchOfChange(graph: TraceGraph, comparison: Comparison, suite: TracedSuite): Touch {
  const direct: Route = { seeds: seedsByFile(graph, comparison, suite), alongWith: [] };
  const project: Route = { seeds: seedsByProject(graph, comparison, suite), alongWith: [], way: 'project' };
  return touchOfRoutes(graph, [direct, project, ...routesByName(graph, comparison.edits, suite.names)]);
}

export function touchOfSeeds(graph: TraceGraph, seeds: TraceSeeds): Touch {
  return touchOfRoutes(graph, [{ seeds, alongWith: [] }]);
}

function touchOfRoutes(graph: TraceGraph, routes: readonly Route[]): Touch {
  const walked = routes
    .filter(({ seeds }) => seeds.size > 0)
    .map((route) => ({
      route,
      reach: graph.reach(route.seeds.keys()),
      others: route.alongWith.map((nodes) => graph.reach(nodes)),
      causes: new Map<number, Cause>(),
    }));
  const causeAt = (reach: TraceReach, route: Route, node: number): Cause => {
    const nodes = reach.wayTo(node);
    const inputs = nodes.map((step) => graph.recording.inputs[step]).filter((input) => input !== undefined);
    return {
      evidence: 'trace',
      way: wayThrough(inputs, route),
      reason: route.seeds.get(nodes[0] as number) ?? '',
      chain: unique(inputs.flatMap((input) => labelOfInput(input) ?? [])),
    };
  };
  return (node) => {
    for (const { route, reach, others, causes } of walked) {
      if (reach.has(node) && others.every((other) => other.has(node)))
        return getOrCreate(causes, reach.via(node), (via) => causeAt(reach, route, via));
    }
    return undefined;
  };
}

const WAY_FROM_SEED: Partial<Record<InputKind, Way>> = {
  function: 'body',
  load: 'load',
  package: 'package',
  missing: 'package',
  program: 'child',
};

function wayThrough(inputs: readonly Input[], route: Route): Way {
  const [seed = 'load', ...later] = inputs.map(([kind]) => kind);
  const way = route.way ?? WAY_FROM_SEED[seed] ?? 'data';
  if (way !== 'body' && way !== 'name') return way;
  if (later.includes('kept')) return 'cache';
  if (later.includes('child')) return 'child';
  if (later.includes('load') || later.includes('file')) return 'import time';
  return later.includes('startup') ? 'hooks' : way;
}

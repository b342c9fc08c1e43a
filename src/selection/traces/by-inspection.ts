// For classes that changed only to code which looks inside them: the project's own, a package's or the runner's.
import { REACHES } from '../../languages/anatomy.ts';
import { getOrCreate, once } from '../../model/collections.ts';
import { nodesMentioning, type Route, seedsOf } from './routes.ts';
import { type Inspection, type Look, Spread, type SpreadContext } from './spread.ts';
import type { TraceGraph } from './trace-graph.ts';

export function routesByInspection(
  graph: TraceGraph,
  first: readonly Inspection[],
  { context, loads }: { context: SpreadContext; loads: number[] },
): Route[] {
  const groups = new Map<string, { by: Look[]; users: Spread; holders: Spread }>();
  const inspections = [...first];
  const heirs = new Spread(context);
  // The list grows, since a class that holds another has changed in turn.
  for (const { by, file, header, origin, concernsHolders } of inspections) {
    const { users, holders } = getOrCreate(groups, `${by}`, () => ({
      by,
      users: new Spread(context),
      holders: new Spread(context),
    }));
    users.addStep(file, header, origin);
    if (concernsHolders) holders.addHolders(file, header, origin);
    for (const heir of holders.heirs.splice(0)) heirs.addStep(...heir);
    inspections.push(...holders.inspected.splice(0).map((next) => ({ ...next, by })));
  }
  const callers = once(() => callersOfPackages(graph));
  const route = (hits: Spread['hits'], ...others: (() => number[])[]): Route[] => {
    const seeds = seedsOf(graph, hits);
    return seeds.size > 0
      ? [{ seeds, alongWith: [loads, ...others.map((nodes) => nodes())], way: 'name' }]
      : [];
  };
  const byLook = [...groups.values()].flatMap(({ by, users, holders: { hits } }) => [
    ...route(
      hits.filter(([[kind, path]]) => kind === 'load' && (context.isTest(path) || context.isSetup?.(path))),
    ),
    ...route(hits.filter(([[kind, path]]) => kind === 'load' && callers().files.has(path))),
    ...route(hits, () => callers().nodes),
    ...route(
      [...users.hits, ...hits],
      ...by.map((look) => () => nodesMentioning(graph, context.index, REACHES[look])),
    ),
  ]);
  return [...route(heirs.hits), ...byLook];
}

/** The files that import a package, and the nodes that can hand it something: their functions, or a span that imports it. */
function callersOfPackages(graph: TraceGraph): { files: Set<string>; nodes: number[] } {
  const files = new Set<string>();
  const spans: number[] = [];
  for (const user of graph.all('package').flatMap(([node]) => graph.usersOf(node))) {
    const [kind, path = ''] = graph.recording.inputs[user] ?? [];
    if (kind === 'load') files.add(path);
    else if (kind !== 'package') spans.push(user);
  }
  return {
    files,
    nodes: [...spans, ...graph.all('function').flatMap(([node, [, path]]) => (files.has(path) ? node : []))],
  };
}

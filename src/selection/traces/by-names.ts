// The nodes of a recording that changed names can affect.
import type { Edits } from '../../change/edits.ts';
import { isClass, REACHES } from '../../languages/anatomy.ts';
import { getOrCreate, once } from '../../model/collections.ts';
import type { Way } from '../../model/selection.ts';
import type { Input } from '../../model/trace.ts';
import type { MentionIndex } from './mention-index.ts';
import { type Inspection, type Look, Spread, type SpreadContext } from './spread.ts';
import { labelOfInput, type TraceGraph, type TraceSeeds } from './trace-graph.ts';

/** Selects the users of `seeds` that also use something in each of `alongWith`. */
export interface Route {
  seeds: TraceSeeds;
  alongWith: number[][];
  /** Absent where the kind of each seed tells it. */
  way?: Way;
}

export interface Names {
  index(): MentionIndex;
  isTest(file: string): boolean;
  isSetup(file: string): boolean;
}

export function routesByName(graph: TraceGraph, edits: ReadonlyMap<string, Edits>, names: Names): Route[] {
  const edited = [...edits].filter(
    ([file, { steps }]) => steps.length > 0 && graph.find('load', file) !== undefined,
  );
  if (edited.length === 0) return [];
  const editedSteps = new Set(
    edited.flatMap(([file, { steps }]) =>
      steps.flatMap(({ step, how }) =>
        how === 'added' || (step.test && how !== 'gone') ? `${file} ${step.hash}` : [],
      ),
    ),
  );
  const context: SpreadContext = {
    index: names.index(),
    isTest: names.isTest,
    isSetup: names.isSetup,
    listsTests: (file) => names.isTest(file) && listsTests(graph, file),
    isEdited: (file, { hash }) => editedSteps.has(`${file} ${hash}`),
    natureOf: (file, name) =>
      (['own', 'mixed'] as const).find((nature) => graph.find(`${nature} class`, file, name) !== undefined),
  };
  const spread = new Spread(context);
  for (const [file, { steps }] of edited) {
    // A class that is new, and has nothing to do at load, is listed in no recording.
    const newClasses = new Set(
      steps.flatMap(({ step, how }) => (how === 'added' && isClass(step) ? step.binds : [])),
    );
    for (const edit of steps) if (!newClasses.has(edit.step.owner ?? '')) spread.addEdit(file, edit);
  }
  // Names are matched by their spelling, so this keeps out the tests that never load the changed files.
  const loads = edited.map(([file]) => graph.find('load', file) as number);
  const routes: Route[] = [{ seeds: seedsOf(graph, spread.hits), alongWith: [loads], way: 'name' }];

  return [
    ...routes,
    ...routesByInspection(graph, spread.inspected, { context, loads }),
    ...routesByStartUp(graph, edited),
  ];
}

/** What an import loads shows in a fresh process, and tests of start-up look there. */
function routesByStartUp(graph: TraceGraph, edited: readonly [string, Edits][]): Route[] {
  return edited
    .filter(([, { steps }]) => steps.some(({ step }) => step.source))
    .map(([file]) => {
      const reason = `started a process that loads ${file}, whose imports changed`;
      const loading = graph.reach([graph.find('load', file) as number]);
      const children = graph.all('child').filter(([node]) => loading.has(node));
      return { seeds: new Map(children.map(([node]) => [node, reason])), alongWith: [], way: 'child' };
    });
}

/** For classes that changed only to code which looks inside them: the project's own, a package's or the runner's. */
function routesByInspection(
  graph: TraceGraph,
  first: readonly Inspection[],
  { context, loads }: { context: SpreadContext; loads: number[] },
): Route[] {
  const groups = new Map<string, { by: Look[]; users: Spread; holders: Spread }>();
  const inspections = [...first];
  // The list grows, since a class that holds another has changed in turn.
  for (const { by, file, header, origin, concernsHolders } of inspections) {
    const { users, holders } = getOrCreate(groups, `${by}`, () => ({
      by,
      users: new Spread(context),
      holders: new Spread(context),
    }));
    users.addStep(file, header, origin);
    if (concernsHolders) holders.addHolders(file, header, origin);
    inspections.push(...holders.inspected.splice(0).map((next) => ({ ...next, by })));
  }
  const callers = once(() => callersOfPackages(graph));
  const route = (hits: Spread['hits'], ...others: (() => number[])[]): Route[] => {
    const seeds = seedsOf(graph, hits);
    return seeds.size > 0
      ? [{ seeds, alongWith: [loads, ...others.map((nodes) => nodes())], way: 'name' }]
      : [];
  };
  return [...groups.values()].flatMap(({ by, users, holders: { hits } }) => [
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

/** Its tests have traces of their own, and are found by the usual names. */
export function listsTests(graph: TraceGraph, file: string): boolean {
  return graph.files.get(file)?.names.every((name) => /^test|^\w+::/.test(name)) === true;
}

export function nodesMentioning(graph: TraceGraph, index: MentionIndex, mention: string): number[] {
  return index
    .sitesOf('', mention)
    .flatMap(
      (site) =>
        (site.step ? graph.find('load', site.file) : graph.find('function', site.file, site.routine.id)) ??
        [],
    );
}

function seedsOf(graph: TraceGraph, hits: readonly [Input, string][]): TraceSeeds {
  const seeds: TraceSeeds = new Map();
  for (const [input, origin] of hits) {
    const node = graph.find(...input);
    if (node !== undefined && !seeds.has(node)) seeds.set(node, reasonFor(input, origin));
  }
  return seeds;
}

function reasonFor(input: Input, origin: string): string {
  const [kind, path, detail] = input;
  if (kind === 'word') return `ran generated code that names ${detail}, and ${origin} changed`;
  if (kind === 'module') return `may look up any name of ${path}, and ${origin} changed`;
  if (kind === 'load') return `loads ${path}, whose loading depends on ${origin}, which changed`;
  const label = labelOfInput(input);
  return label === origin
    ? `ran ${label}, which changed`
    : `ran ${label}, which depends on ${origin}, which changed`;
}

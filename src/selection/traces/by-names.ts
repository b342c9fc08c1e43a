// The nodes of a recording that changed names can affect.
import type { Edits } from '../../change/edits.ts';
import { isClass, REACHES } from '../../languages/anatomy.ts';
import type { Way } from '../../model/selection.ts';
import type { Input } from '../../model/trace.ts';
import type { MentionIndex } from './mention-index.ts';
import { Spread, type SpreadContext } from './spread.ts';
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
}

export function routesByName(graph: TraceGraph, edits: ReadonlyMap<string, Edits>, names: Names): Route[] {
  const edited = [...edits].filter(
    ([file, { steps }]) => steps.length > 0 && graph.find('load', file) !== undefined,
  );
  if (edited.length === 0) return [];
  const context: SpreadContext = {
    index: names.index(),
    isTest: names.isTest,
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

  for (const by of ['members', 'notes'] as const) {
    const users = new Spread(context);
    for (const { file, header, origin } of spread.inspected.filter((one) => one.by === by))
      users.addStep(file, header, origin);
    if (users.hits.length === 0) continue;
    const inspectors = nodesMentioning(graph, context.index, REACHES[by]);
    routes.push({ seeds: seedsOf(graph, users.hits), alongWith: [loads, inspectors], way: 'name' });
  }
  return routes;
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

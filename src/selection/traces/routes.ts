import type { Way } from '../../model/selection.ts';
import type { Input } from '../../model/trace.ts';
import type { MentionIndex } from './mention-index.ts';
import { labelOfInput, type TraceGraph, type TraceSeeds } from './trace-graph.ts';

/** Selects the users of `seeds` that also use something in each of `alongWith`. */
export interface Route {
  seeds: TraceSeeds;
  alongWith: number[][];
  /** Absent where the kind of each seed tells it. */
  way?: Way;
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

export function seedsOf(graph: TraceGraph, hits: readonly [Input, string][]): TraceSeeds {
  const seeds: TraceSeeds = new Map();
  for (const [input, origin] of hits) {
    const node = graph.find(...input);
    if (node !== undefined && !seeds.has(node)) seeds.set(node, reasonFor(input, origin));
  }
  return seeds;
}

function reasonFor(input: Input, origin: string): string {
  const [kind, path, detail] = input;
  if (kind === 'word') return `looked up the name ${detail} as it ran, and ${origin} changed`;
  if (kind === 'module') return `may look up any name of ${path}, and ${origin} changed`;
  if (kind === 'annotations')
    return `loads ${path} through an import hook, which may check its annotations, and ${origin} changed`;
  if (kind === 'load') return `loads ${path}, whose loading depends on ${origin}, which changed`;
  const label = labelOfInput(input);
  return label === origin
    ? `ran ${label}, which changed`
    : `ran ${label}, which depends on ${origin}, which changed`;
}

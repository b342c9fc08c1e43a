import { type Graph, type Node, Reach } from '../graph/graph.ts';
import { labelOf } from './findings.ts';

/** Code whose dependencies cannot be read, so that its tests run on nearly every change. */
export interface BlindSpot {
  where: string;
  why: string;
  test_files: number;
}

/** Each costs a walk of the graph, so a repository with more than this has only its first ones counted. */
const MOST_COUNTED = 300;

export function findBlindSpots(graphs: readonly Graph[]): BlindSpot[] {
  const spots = new Map<string, BlindSpot>();
  for (const graph of graphs) {
    for (const node of graph.nodes
      .filter((node) => node.part !== 'test' && whyOf(node))
      .slice(0, MOST_COUNTED)) {
      const tests = new Reach().extend([node]).filter(({ part }) => part === 'test').length;
      const where = labelOf(node);
      if (tests > 0)
        spots.set(where, {
          where,
          why: whyOf(node) ?? '',
          test_files: tests + (spots.get(where)?.test_files ?? 0),
        });
    }
  }
  return [...spots.values()].sort((one, other) => other.test_files - one.test_files);
}

function whyOf({ doubt, can = [] }: Node): string | undefined {
  if (doubt) return doubt;
  if (can.includes('import')) return 'can import by a computed name';
  return can.includes('spawn') ? 'starts a process' : undefined;
}

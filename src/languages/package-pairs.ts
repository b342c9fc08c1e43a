// Lockfiles name instances by place or by peers, and both shift when an unrelated package changes. So two
// graphs are not matched by id: they are walked side by side, following edges of the same name.
import { getOrCreate } from '../model/collections.ts';
import type { PackageGraph, PackageInstance } from './package-graph.ts';

/** What one name led to before and after the edit. At least one side is present. */
export interface Pair {
  name: string;
  before: PackageInstance | undefined;
  after: PackageInstance | undefined;
  dependants: Pair[];
  /** One side is missing only because an edge is: the package itself may be in both graphs. */
  isEdgeOnly: boolean;
}

export interface ImportedPair {
  dir: string;
  /** An alias, where the project uses one. */
  name: string;
  isDeclared: boolean;
  pair: Pair;
}

/** Real lockfiles give about one pair for each instance. The bound keeps the walk linear on any input. */
const PAIRS_PER_INSTANCE = 64;

export function contentOf({ name, version, source }: PackageInstance): string {
  return `${name}\0${version}\0${source}`;
}

export function pairUp(old: PackageGraph, next: PackageGraph): { pairs: Pair[]; imported: ImportedPair[] } {
  const pairs: Pair[] = [];
  const known = new Map<PackageInstance | undefined, Map<PackageInstance | undefined, Pair>>();
  const compared = new Set<PackageInstance>();
  const limit = PAIRS_PER_INSTANCE * (old.instances.size + next.instances.size);

  const pairOf = (before?: PackageInstance, after?: PackageInstance): Pair | undefined => {
    const name = (after ?? before)?.name;
    if (name === undefined) return undefined;
    const partners = getOrCreate(known, before, () => new Map<PackageInstance | undefined, Pair>());
    return getOrCreate(partners, after, () => {
      const pair: Pair = { name, before, after, dependants: [], isEdgeOnly: !before || !after };
      if (pairs.push(pair) > limit) throw new Error('its packages were rearranged beyond comparison');
      if (before && after) compared.add(before).add(after);
      return pair;
    });
  };
  const pairAt = (beforeId?: string, afterId?: string): Pair | undefined =>
    pairOf(instanceAt(old, beforeId), instanceAt(next, afterId));

  let walked = 0;
  const walk = (): void => {
    for (; walked < pairs.length; walked++) {
      const pair = pairs[walked];
      if (!pair?.before || !pair.after) continue;
      for (const [, beforeId, afterId] of sideBySide(pair.before.dependencies, pair.after.dependencies)) {
        pairAt(beforeId, afterId)?.dependants.push(pair);
      }
    }
  };

  const imported: ImportedPair[] = [];
  for (const [dir, importsBefore, importsAfter] of sideBySide(old.importers, next.importers)) {
    for (const [name, before, after] of sideBySide(importsBefore, importsAfter)) {
      const pair = pairAt(before?.id, after?.id);
      if (pair)
        imported.push({ dir, name, isDeclared: Boolean(before?.isDeclared || after?.isDeclared), pair });
    }
  }
  walk();

  // What no importer leads to on both sides is matched by content, or else it is new or gone.
  const leftOver = [
    ...matchByContent(next, old, compared).map(([after, before]) => [before, after]),
    ...matchByContent(old, next, compared),
  ];
  for (const [before, after] of leftOver) {
    const pair = pairOf(before, after);
    if (pair) pair.isEdgeOnly = false;
  }
  walk();
  return { pairs, imported };
}

/** Each key of either map, with its value in both. */
export function* sideBySide<Value>(
  before: ReadonlyMap<string, Value> = new Map(),
  after: ReadonlyMap<string, Value> = new Map(),
): Generator<[string, Value | undefined, Value | undefined]> {
  for (const [key, value] of after) yield [key, before.get(key), value];
  for (const [key, value] of before) if (!after.has(key)) yield [key, value, undefined];
}

function instanceAt(graph: PackageGraph, id: string | undefined): PackageInstance | undefined {
  return id === undefined ? undefined : graph.instances.get(id);
}

/** Each instance not yet compared, with one of equal content in the other graph; of several, that of its id. */
function matchByContent(
  graph: PackageGraph,
  other: PackageGraph,
  compared: ReadonlySet<PackageInstance>,
): [PackageInstance, PackageInstance | undefined][] {
  const byContent = new Map([...other.instances.values()].map((instance) => [contentOf(instance), instance]));
  return [...graph.instances]
    .filter(([, instance]) => !compared.has(instance))
    .map(([id, instance]) => {
      const [content, namesake] = [contentOf(instance), other.instances.get(id)];
      return [instance, namesake && contentOf(namesake) === content ? namesake : byContent.get(content)];
    });
}

// The reverse closure of a change to a package graph.
import { isInside } from '../model/paths.ts';
import type { PackageGraph } from './package-graph.ts';
import { contentOf, type Pair, pairUp } from './package-pairs.ts';

/** A package that may behave differently for the code in `dir`. */
export interface PackageChange {
  dir: string;
  name: string;
  isDeclared: boolean;
  isTypesOnly: boolean;
  reason: string;
}

interface Cause {
  /** The pair that itself changed. */
  origin: Pair;
  clause: string;
  isTypesOnly: boolean;
}

/**
 * One change for each (dir, name), sorted. `root` is the folder that the graph installs for. `edited` gives a
 * reason for each package that counts as changed whatever the graphs say.
 */
export function packageChanges(
  root: string,
  before: PackageGraph,
  after: PackageGraph,
  edited: ReadonlyMap<string, string> = new Map(),
): PackageChange[] {
  const { pairs, imported } = pairUp(before, after);
  const causes = spread(pairs, edited);
  const changes = new Map<string, PackageChange>();
  const add = (dir: string, name: string, isDeclared: boolean, pair: Pair, cause: Cause): void => {
    const reason = cause.origin === pair ? cause.clause : `${cause.clause}, which ${name} depends on`;
    const key = `${dir}\0${name}`;
    if (!changes.has(key))
      changes.set(key, { dir, name, isDeclared, isTypesOnly: cause.isTypesOnly, reason });
  };

  const intact = new Set<string>();
  for (const { dir, name, isDeclared, pair } of imported) {
    // A linked project may lie outside the repository.
    if (isInside(dir, '..')) continue;
    const cause = causes.get(pair);
    if (cause) add(dir, name, isDeclared && !isLocal(pair), pair, cause);
    else intact.add(name);
  }
  // Hoisting lets code import what it never declared, unless the name is known to lead to an intact copy.
  for (const [pair, cause] of causes) {
    if (!pair.isEdgeOnly && !isLocal(pair) && !intact.has(pair.name))
      add(root, pair.name, false, pair, cause);
  }
  return [...changes].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, change]) => change);
}

/** Breadth first, so each reason names the nearest change. What alters running code spreads before types. */
function spread(pairs: readonly Pair[], edited: ReadonlyMap<string, string>): Map<Pair, Cause> {
  const running = new Map<Pair, Cause>();
  const typed = new Map<Pair, Cause>();
  const reach = (pair: Pair, { origin, clause, isTypesOnly: wasTypesOnly }: Cause): void => {
    const isTypesOnly = wasTypesOnly || Boolean((pair.after ?? pair.before)?.isTypes);
    const reached = isTypesOnly ? typed : running;
    if (!running.has(pair) && !reached.has(pair)) reached.set(pair, { origin, clause, isTypesOnly });
  };
  for (const pair of pairs) {
    const clause = edited.get(pair.name) ?? differenceIn(pair);
    if (clause) reach(pair, { origin: pair, clause, isTypesOnly: false });
  }
  for (const reached of [running, typed]) {
    for (const [pair, cause] of reached) for (const dependant of pair.dependants) reach(dependant, cause);
  }
  return new Map([...running, ...[...typed].filter(([pair]) => !running.has(pair))]);
}

function differenceIn({ name, before, after }: Pair): string | undefined {
  if (!before || !after)
    return `${after ? 'adds' : 'removes'} ${name} ${(after ?? before)?.version}`.trimEnd();
  if (contentOf(before) === contentOf(after)) return undefined;
  if (before.name !== name) return `replaces ${before.name} with ${name}`;
  if (before.version === after.version)
    return `changes how ${name} ${after.version}`.trimEnd().concat(' is installed');
  return `bumps ${name} ${before.version || '(local)'} → ${after.version || '(local)'}`;
}

function isLocal({ before, after }: Pair): boolean {
  return [before, after].every((instance) => !instance || instance.isLocal);
}

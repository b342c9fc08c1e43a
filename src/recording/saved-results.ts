// Credits the work that went into a saved result to the code that can get that result without doing the work.
import type { Keeping } from '../languages/anatomy.ts';
import { addTo, getOrCreate } from '../model/collections.ts';
import type { MentionIndex } from '../selection/traces/mention-index.ts';
import { Spread } from '../selection/traces/spread.ts';
import type { GraphBuilder } from './graph-builder.ts';
import type { UnloggedContext } from './unlogged.ts';

/** A function that saves its results, by its node. */
interface Keeper {
  node: number;
  /** For each process: what its results were made from, as that grew. */
  versions: Map<number, { clock: number; node: number }[]>;
  used: Set<number>;
}

/** A span's direct inputs. Without a clock, it may have got any result of any process. */
interface Use {
  user: number;
  used: ArrayLike<number>;
  log: number;
  clock?: number;
}

export class SavedResults {
  readonly #graph: GraphBuilder;
  readonly #keepers = new Map<number, Keeper>();
  readonly #uses: Use[] = [];
  /** Code that hands a caching function on. Whoever gets it may call it at any later time. */
  readonly #holders = new Map<number, Keeper[]>();
  #count = 0;

  constructor(graph: GraphBuilder) {
    this.#graph = graph;
  }

  addFilling(node: number, log: number, clock: number, used: Int32Array): void {
    const keeper = getOrCreate(this.#keepers, node, () => ({
      node,
      versions: new Map(),
      used: new Set<number>(),
    }));
    const [, path = '', id] = this.#graph.inputs[node] ?? [];
    const version = this.#graph.node('kept', path, `${id}#${++this.#count}`);
    this.#graph.link(version, [keeper.versions.get(log)?.at(-1)?.node ?? node, ...used]);
    addTo(keeper.versions, log, { clock, node: version });
    for (const one of used) keeper.used.add(one);
  }

  addUse(use: Use): void {
    this.#uses.push(use);
  }

  /** A span can have got only what was saved before it ended. Alone, it would do that same work itself. */
  link(context: UnloggedContext, index: () => MentionIndex): void {
    if (this.#keepers.size === 0) return;
    const readBy = this.#findReaders(context, index());
    const behind = new Map<Keeper, Set<Keeper>>();
    const withInner = (keeper: Keeper): Set<Keeper> => {
      const found = new Set([keeper]);
      for (const { used } of found)
        for (const node of used) for (const inner of readBy.get(node) ?? []) found.add(inner);
      return found;
    };
    const isLoad = this.#graph.inputs.map(([kind]) => kind === 'load');
    for (const { user, used, log, clock } of this.#uses) {
      // What a module mentions as it loads is its own affair, and not that of each span which imports it.
      const read = new Set(readBy.get(user));
      for (let at = 0; at < used.length; at++) {
        const keepers = readBy.get(used[at] as number);
        if (keepers && !isLoad[used[at] as number]) for (const keeper of keepers) read.add(keeper);
      }
      const all = new Set([...read].flatMap((keeper) => [...getOrCreate(behind, keeper, withInner)]));
      const nodes = [...all].flatMap((keeper) =>
        clock === undefined
          ? latestOf(keeper)
          : (keeper.versions.get(log)?.findLast((one) => one.clock <= clock)?.node ?? []),
      );
      if (nodes.length > 0) this.#graph.link(user, nodes);
    }
    for (const [node, keepers] of this.#holders)
      this.#graph.link(
        node,
        keepers.flatMap((keeper) => [...getOrCreate(behind, keeper, withInner)].flatMap(latestOf)),
      );
  }

  #findReaders({ anatomyOf }: UnloggedContext, index: MentionIndex): Map<number, Keeper[]> {
    const graph = this.#graph;
    const readBy = new Map<number, Keeper[]>();
    for (const keeper of this.#keepers.values()) {
      const [, path = '', id = ''] = graph.inputs[keeper.node] ?? [];
      // Without a mark of its own, it is one that another file wraps in a cache.
      const wrapped: Keeping = { names: [`:${id.replace(/.*\./, '')}`], isCallable: true };
      const { names, isCallable, isHandedOn } =
        anatomyOf(path)?.routines.find((one) => one.id === id)?.keeps ?? wrapped;
      const mentioning = (mentions: string[]): number[] => {
        const spread = new Spread({ index, natureOf: () => 'own', isTest: () => false });
        spread.addMentions(path, mentions, id);
        return spread.hits.flatMap(([input]) => graph.find(...input) ?? []);
      };
      for (const node of new Set([keeper.node, ...mentioning(names)])) addTo(readBy, node, keeper);
      const holders = isCallable ? mentioning(names.map((name) => `&${name}`)) : [];
      for (const node of isHandedOn ? [graph.node('load', path, '')] : holders)
        addTo(this.#holders, node, keeper);
    }
    return readBy;
  }
}

function latestOf({ versions }: Keeper): number[] {
  return [...versions.values()].flatMap((list) => list.at(-1)?.node ?? []);
}

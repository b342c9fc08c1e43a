// Deals a selection to the jobs of a CI matrix.
import { sumOf } from '../model/collections.ts';
import { hashOf } from '../model/hash.ts';
import { parentOf } from '../model/paths.ts';
import { MOST_SHARDS, type Shard } from '../model/schedule.ts';
import type { Selection } from '../model/selection.ts';
import { keepLots, type Lot, lotsOf } from './lots.ts';
import { type Ranking, rank } from './rank.ts';

/** Trading stops this close to an even split, since durations are no more exact than that. */
const CLOSE_ENOUGH = 1.002;
const MOST_TRADES = 200;

type Timed = Pick<Lot, 'ms'>;

interface Hand<Item> {
  items: Item[];
  ms: number;
}

/** @param isShared every shard has this very selection and ranking, so durations may decide */
export function takeShard(
  selection: Selection,
  ranking: Ranking,
  shard: Shard,
  isShared: boolean,
): Selection {
  const isOurs = (key: string): boolean => hashOf(key) % shard.count === shard.index - 1;
  const lots = filesOf(selection, ranking);
  const own = isShared
    ? (balance(lots, shard.count)[shard.index - 1]?.items ?? [])
    : // The other shards may be able to list this suite's tests, and then each runs only its own.
      lots.filter(
        ({ key, suite }) =>
          isOurs(key) || (!suite.isOpaque && (suite.doubt !== undefined || suite.groups.length === 0)),
      );
  return keepLots(selection, own, 'another shard runs it', (source) => isOurs(parentOf(source)));
}

/** The fewest shards that end within the target, or as soon as the slowest file lets them. */
export function suggestShards(
  selection: Selection,
  ranking: Ranking,
  targetMs: number,
): { count: number; slowestMs: number } {
  const lots = filesOf(selection, ranking);
  const reachableMs = lots.reduce((most, { ms }) => Math.max(most, ms), targetMs);
  const fewest = Math.ceil(sumOf(lots, ({ ms }) => ms) / reachableMs);
  for (let count = Math.min(Math.max(fewest, 1), MOST_SHARDS); ; count += Math.ceil(count / 50)) {
    const slowestMs = slowest(balance(lots, count)).ms;
    if (slowestMs <= reachableMs || count >= MOST_SHARDS)
      return { count: Math.min(count, MOST_SHARDS), slowestMs };
  }
}

/** Go builds and starts a package's tests as one. The order is one that `--order` cannot change. */
function filesOf(selection: Selection, ranking: Ranking): Lot[] {
  const ranked = rank(selection, { ...ranking, order: 'path' });
  return lotsOf(selection, ranked, ({ suite, file }) => (suite.language === 'go' ? parentOf(file) : file));
}

/** Longest first, each to the hand with the least; then the slowest hand trades while that helps. */
export function balance<Item extends Timed>(items: readonly Item[], count: number): Hand<Item>[] {
  const hands = Array.from({ length: count }, (): Hand<Item> => ({ items: [], ms: 0 }));
  for (const item of items.toSorted((one, other) => other.ms - one.ms)) {
    const lightest = hands.reduce((best, hand) =>
      (hand.ms - best.ms || hand.items.length - best.items.length) < 0 ? hand : best,
    );
    lightest.items.push(item);
    lightest.ms += item.ms;
  }
  const evenMs = sumOf(items, ({ ms }) => ms) / count;
  for (let trades = 0; trades < MOST_TRADES && slowest(hands).ms > CLOSE_ENOUGH * evenMs; trades++)
    if (!trade(slowest(hands), hands)) break;
  return hands;
}

function slowest<Item>(hands: readonly Hand<Item>[]): Hand<Item> {
  return hands.reduce((worst, hand) => (hand.ms > worst.ms ? hand : worst));
}

/** Gives one item away, for a shorter one or for none, where that evens two hands out the most. */
function trade<Item extends Timed>(from: Hand<Item>, hands: readonly Hand<Item>[]): boolean {
  let best: { to: Hand<Item>; given: Item; taken?: Item; gain: number } | undefined;
  for (const to of hands.filter((hand) => hand !== from))
    for (const given of from.items)
      for (const taken of [undefined, ...to.items]) {
        const moved = given.ms - (taken?.ms ?? 0);
        const gain = Math.min(moved, from.ms - to.ms - moved);
        if (gain > (best?.gain ?? 0)) best = { to, given, taken, gain };
      }
  if (!best) return false;
  const move = (item: Item, source: Hand<Item>, target: Hand<Item>): void => {
    source.items.splice(source.items.indexOf(item), 1);
    target.items.push(item);
    source.ms -= item.ms;
    target.ms += item.ms;
  };
  move(best.given, from, best.to);
  if (best.taken) move(best.taken, best.to, from);
  return true;
}

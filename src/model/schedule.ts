// The ways in which a user shapes a selection into what one job runs.

export const ORDERS = ['risk', 'formula', 'path'] as const;

export type Order = (typeof ORDERS)[number];

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export const MOST_SHARDS = 1000;

/** Undefined for all but the form `2/8`. */
export function shardIn(text: string): Shard | undefined {
  const [index = 0, count = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  return index >= 1 && index <= count && count <= MOST_SHARDS ? { index, count } : undefined;
}

export function shardLabel({ index, count }: Shard): string {
  return `${index}/${count}`;
}

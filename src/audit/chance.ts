import { createHash } from 'node:crypto';

/** Numbers above 0 and below 1, the same for the same seed on every machine. */
export function createRandom(seed: string): () => number {
  let drawn = 0;
  return () => (createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() + 0.5) / 2 ** 32;
}

/** In a random order, in which a heavier item tends to come sooner. */
export function shuffled<Item>(
  items: readonly Item[],
  random: () => number,
  weightOf = (_: Item): number => 1,
): Item[] {
  return items
    .map((item): [Item, number] => [item, -Math.log(random()) / weightOf(item)])
    .sort(([, one], [, other]) => one - other)
    .map(([item]) => item);
}

/** The one-sided 95% Clopper–Pearson bound: with a lower rate, this many successes have a chance under 5%. */
export function lowerBound(successes: number, trials: number): number {
  if (successes === 0) return 0;
  const chanceOfAtLeast = (rate: number): number => {
    let logTerm = trials * Math.log(rate);
    let sum = Math.exp(logTerm);
    for (let failures = 1; failures <= trials - successes; failures++) {
      logTerm += Math.log(((trials - failures + 1) / failures) * ((1 - rate) / rate));
      sum += Math.exp(logTerm);
    }
    return sum;
  };
  let [low, high] = [0, 1];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (chanceOfAtLeast(middle) < 0.05) low = middle;
    else high = middle;
  }
  return low;
}

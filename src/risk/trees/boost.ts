// Gradient-boosted trees for the chance of a yes or no, with the share that each feature has in a score.

/** In log-odds. A node without a `split` is a leaf. */
export interface TreeNode {
  value: number;
  split?: { feature: number; atMost: number; low: TreeNode; high: TreeNode };
}

export interface Forest {
  bias: number;
  trees: TreeNode[];
}

export interface Example {
  features: readonly number[];
  isPositive: boolean;
}

/** Small steps and shallow trees, since there are few examples and their labels are noisy. */
const SETTINGS = { trees: 200, rate: 0.03, depth: 3, bins: 32, smallestLeaf: 20, ridge: 10, rowShare: 0.5 };

interface Binned {
  /** By feature, each example's bin and each bin's upper end. */
  bins: Uint8Array[];
  edges: number[][];
}

interface Slopes {
  gradients: Float64Array;
  hessians: Float64Array;
}

/** The same examples give the same forest. */
export function fitForest(examples: readonly Example[]): Forest {
  const positives = examples.filter(({ isPositive }) => isPositive).length;
  const bias = Math.log((positives + 0.5) / (examples.length - positives + 0.5));
  const binned = toBins(examples);
  const scores = new Float64Array(examples.length).fill(bias);
  const slopes = {
    gradients: new Float64Array(examples.length),
    hessians: new Float64Array(examples.length),
  };
  const random = seeded();
  const trees: TreeNode[] = [];
  for (let count = 0; count < SETTINGS.trees; count++) {
    const rows: number[] = [];
    examples.forEach(({ isPositive }, row) => {
      const chance = sigmoid(scores[row] as number);
      slopes.gradients[row] = Number(isPositive) - chance;
      slopes.hessians[row] = chance * (1 - chance);
      if (random() < SETTINGS.rowShare) rows.push(row);
    });
    const tree = grow(rows, binned, slopes, SETTINGS.depth);
    trees.push(tree);
    examples.forEach(({ features }, row) => {
      scores[row] = (scores[row] as number) + leafOf(tree, features).value;
    });
  }
  return { bias, trees };
}

export function chanceOf({ bias, trees }: Forest, features: readonly number[]): number {
  return sigmoid(trees.reduce((sum, tree) => sum + leafOf(tree, features).value, bias));
}

/** By feature, how far its splits moved the score, in log-odds. */
export function sharesOf({ trees }: Forest, features: readonly number[]): number[] {
  const shares = features.map(() => 0);
  for (const tree of trees)
    leafOf(tree, features, (feature, step) => {
      shares[feature] = (shares[feature] as number) + step;
    });
  return shares;
}

function leafOf(
  tree: TreeNode,
  features: readonly number[],
  onStep?: (feature: number, step: number) => void,
): TreeNode {
  let node = tree;
  while (node.split) {
    const { feature, atMost, low, high } = node.split;
    const next = (features[feature] as number) <= atMost ? low : high;
    onStep?.(feature, next.value - node.value);
    node = next;
  }
  return node;
}

function grow(rows: readonly number[], binned: Binned, slopes: Slopes, depth: number): TreeNode {
  let [gradient, hessian] = [0, 0];
  for (const row of rows) {
    gradient += slopes.gradients[row] as number;
    hessian += slopes.hessians[row] as number;
  }
  const value = (SETTINGS.rate * gradient) / (hessian + SETTINGS.ridge);
  const best = depth > 0 ? bestSplit(rows, binned, slopes, [gradient, hessian]) : undefined;
  if (!best) return { value };
  const { feature, bin } = best;
  const isLow = (row: number): boolean => (binned.bins[feature]?.[row] as number) <= bin;
  const below = (part: number[]): TreeNode => grow(part, binned, slopes, depth - 1);
  const [low, high] = [below(rows.filter(isLow)), below(rows.filter((row) => !isLow(row)))];
  return { value, split: { feature, atMost: binned.edges[feature]?.[bin] as number, low, high } };
}

function bestSplit(
  rows: readonly number[],
  { bins }: Binned,
  { gradients, hessians }: Slopes,
  [gradient, hessian]: [number, number],
): { feature: number; bin: number } | undefined {
  const worth = (sum: number, weight: number): number => (sum * sum) / (weight + SETTINGS.ridge);
  let best: { feature: number; bin: number } | undefined;
  let bestWorth = worth(gradient, hessian);
  for (const [feature, column] of bins.entries()) {
    // For each bin: its gradient, its hessian and its size.
    const sums = new Float64Array(3 * SETTINGS.bins);
    for (const row of rows) {
      const at = 3 * (column[row] as number);
      sums[at] = (sums[at] as number) + (gradients[row] as number);
      sums[at + 1] = (sums[at + 1] as number) + (hessians[row] as number);
      sums[at + 2] = (sums[at + 2] as number) + 1;
    }
    for (let bin = 0, low = 0, weight = 0, size = 0; bin < SETTINGS.bins; bin++) {
      low += sums[3 * bin] as number;
      weight += sums[3 * bin + 1] as number;
      size += sums[3 * bin + 2] as number;
      const splitWorth = worth(low, weight) + worth(gradient - low, hessian - weight);
      if (Math.min(size, rows.length - size) < SETTINGS.smallestLeaf || splitWorth <= bestWorth) continue;
      [best, bestWorth] = [{ feature, bin }, splitWorth];
    }
  }
  return best;
}

function toBins(examples: readonly Example[]): Binned {
  const columns = (examples[0]?.features ?? []).map((_, feature) =>
    Float64Array.from(examples, ({ features }) => features[feature] as number),
  );
  const edges = columns.map((column) => {
    const sorted = column.toSorted();
    const ends = Array.from(
      { length: SETTINGS.bins },
      (_, at) => Math.ceil(((at + 1) * sorted.length) / SETTINGS.bins) - 1,
    );
    return [...new Set(ends.map((at) => sorted[at] as number))];
  });
  const bins = columns.map((column, feature) =>
    Uint8Array.from(column, (value) => (edges[feature] as number[]).findIndex((edge) => value <= edge)),
  );
  return { bins, edges };
}

function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** Park and Miller's generator. */
function seeded(): () => number {
  const modulus = 2 ** 31 - 1;
  let state = 1;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}

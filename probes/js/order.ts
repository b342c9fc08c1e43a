/** Keeps the given order among the files that `first` does not name. */
export function hastened<Test>(
  tests: readonly Test[],
  pathOf: (test: Test) => string,
  first: readonly string[],
): Test[] {
  const ranks = new Map(first.map((path, rank) => [path, rank]));
  const rankOf = (test: Test): number => ranks.get(pathOf(test)) ?? ranks.size;
  return [...tests].sort((one, other) => rankOf(one) - rankOf(other));
}

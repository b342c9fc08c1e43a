import type { Ability } from './outline.ts';

export type AbilityTable = ReadonlyMap<string, Ability[]>;

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Each row gives its abilities to the names in its text. */
export function abilityTable(rows: [Ability[], string][]): AbilityTable {
  return new Map(
    rows.flatMap(([abilities, names]) => words(names).map((name) => [name, abilities] as const)),
  );
}

/** A row covers everything below its dotted name, and the longest match wins. */
export function longestMatch(table: AbilityTable, dottedName: string): Ability[] | undefined {
  for (let name = dottedName; ; name = name.slice(0, name.lastIndexOf('.'))) {
    const abilities = table.get(name);
    if (abilities || !name.includes('.')) return abilities;
  }
}

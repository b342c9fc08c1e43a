import { sumOf } from '../model/collections.ts';

/** Quotes a word for a POSIX shell, if it needs it. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Windows allows about 8,000 characters through cmd.exe; Linux and macOS allow several times our limit. */
const COMMAND_LINE_BYTES = process.platform === 'win32' ? 7000 : 100_000;

/** Deals `items` into as few batches as fit on a command line after `fixed`. */
export function fitCommandLines(fixed: readonly string[], items: readonly string[]): string[][] {
  const sizeOf = (word: string): number => Buffer.byteLength(word) + 3;
  const room = COMMAND_LINE_BYTES - sumOf(fixed, sizeOf);
  const batches: string[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const item of items) {
    used += sizeOf(item);
    if (used > room) {
      batches.push([]);
      used = sizeOf(item);
    }
    batches.at(-1)?.push(item);
  }
  return batches;
}

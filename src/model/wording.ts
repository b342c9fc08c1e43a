/** `counted(1, 'test')` is "1 test"; `counted(1200, 'test')` is "1,200 tests". */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

// toLocaleString would do, but loading its locale data costs a tenth of a warm `select`.
export function grouped(count: number): string {
  return String(count).replace(/(?<!\.\d*)\B(?=(?:\d{3})+$)/g, ',');
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** "a, b, c and 4 more". */
export function listed(items: readonly string[], limit = 3): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${grouped(items.length - limit)} more` : shown;
}

/** As JSON gives times: to the millisecond. */
export function toSeconds(ms: number): number {
  return Math.round(ms) / 1000;
}

/** `[1, 2, 3, 7]` is `['1-3', '7']`. */
export function lineRanges(sorted: readonly number[]): string[] {
  const firsts = sorted.filter((line, at) => sorted[at - 1] !== line - 1);
  const lasts = sorted.filter((line, at) => sorted[at + 1] !== line + 1);
  return firsts.map((first, at) => (first === lasts[at] ? `${first}` : `${first}-${lasts[at]}`));
}

const LONGEST_HEADLINE = 120;

/** The start of a failure's message or signature. */
export function headlineOf(text: string): string {
  const [first = ''] = text.split('\n', 1);
  return first.length > LONGEST_HEADLINE ? `${first.slice(0, LONGEST_HEADLINE - 1)}…` : first;
}

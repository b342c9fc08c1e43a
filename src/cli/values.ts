// Readers for the values of options.
import { InvalidArgumentError } from 'commander';

export function toCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

/** An unset variable in a CI script arrives as an empty value. */
export function toName(text: string): string {
  if (text.trim() === '')
    throw new InvalidArgumentError('It is empty. Give a value, or leave the option out.');
  return text;
}

export function toCountWithin(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** Up to a hundred years. */
export const toDays = toCountWithin(0, 36_500);

/** For an option that may be given several times. */
export function toList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|[+-]\d\d:?\d\d)$/;

/** Undefined for all but ISO 8601 with a zone. */
export function timeIn(text: string): Date | undefined {
  const [, day, time = '', zone] = ISO_TIME.exec(text.trim().toUpperCase()) ?? [];
  const date = new Date(`${day}T${time.replace(',', '.')}${zone}`);
  // Date would read 30 February as 2 March.
  const isReal =
    !Number.isNaN(date.getTime()) && new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`);
  return isReal ? date : undefined;
}

/** Commander does not tell the words after `--` from those before it. */
export function runnerArguments(): string[] {
  const dashes = process.argv.indexOf('--');
  return dashes < 0 ? [] : process.argv.slice(dashes + 1);
}

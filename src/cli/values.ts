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

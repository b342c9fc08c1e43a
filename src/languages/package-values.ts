// Reading parsed JSON, TOML and YAML. A value of the wrong shape throws, since to pass over it could hide a change.
import { isRecord } from '../model/collections.ts';

export type Table = Record<string, unknown>;

/** An absent table is an empty one. */
export function tableOf(value: unknown): Table {
  if (value === undefined || value === null) return {};
  if (isRecord(value)) return value;
  throw new Error(`expected a table but found ${shown(value)}`);
}

export function entriesOf(value: unknown): [string, unknown][] {
  return Object.entries(tableOf(value));
}

export function listOf(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value;
  throw new Error(`expected a list but found ${shown(value)}`);
}

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value !== 'object') return String(value);
  throw new Error(`expected text but found ${shown(value)}`);
}

/** The same text for values that differ only in the order of their keys. */
export function canonical(value: unknown): string {
  const sortKeys = (_key: string, part: unknown): unknown =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  return JSON.stringify(value, sortKeys) ?? '';
}

export function without(table: Table, keys: readonly string[]): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));
}

export function unknownVersion(version: unknown): Error {
  return new Error(
    version === undefined ? 'it states no format version' : `format version ${shown(version)} is unknown`,
  );
}

function shown(value: unknown): string {
  return canonical(value).slice(0, 40);
}

// Tells the expressions that only look names up from those that run code, and finds the lookups that may fail.
import { words } from '../../ability-table.ts';
import { afterChain, chainAt } from '../brackets.ts';
import { canonicalTokens } from '../canonical.ts';
import { CONSTANTS, KEYWORDS, type Token } from '../tokens.ts';

const BUILTINS = new Set(
  words(`None True False bool bytes bytearray complex dict float frozenset int list object set str tuple type
    property staticmethod classmethod Exception BaseException ValueError TypeError KeyError RuntimeError OSError`),
);

/** How often each name has been bound so far. */
export type Bound = ReadonlyMap<string, number>;

/** Literals, names and attributes, alone or in tuples, lists, sets and dictionaries. */
export function isPlainValue(tokens: readonly Token[]): boolean {
  return tokens.every(({ kind, text }, at) => {
    if (kind === 'name') return !KEYWORDS.has(text) || CONSTANTS.has(text);
    if (kind !== 'operator') return kind !== 'template';
    const [before, after] = [tokens[at - 1], tokens[at + 1]];
    const startsValue = before === undefined || /^[,:([{]$/.test(before.text);
    if (/^[-+*]$/.test(text))
      return after?.kind === 'number' && (before?.kind === 'number' || (startsValue && text !== '*'));
    return /^[([{]$/.test(text) ? startsValue : /^(?:[,:)\]}.]|\.\.\.)$/.test(text);
  });
}

/** What may fail in a plain value: an attribute, a name that is not there, a key that cannot be hashed. */
export function lookupsInValue(tokens: readonly Token[], bound: Bound): string[] {
  const lookups: string[] = [];
  const open: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const { kind, text } = tokens[at] as Token;
    const isKey = open.at(-1) === '{' && tokens[at - 1]?.text !== ':';
    if (isKey && (kind === 'name' || /^[([{]$/.test(text)) && !CONSTANTS.has(text))
      return [lookupOf(tokens, bound)];
    if (/^[([{]$/.test(text)) open.push(text);
    else if (/^[)\]}]$/.test(text)) open.pop();
    if (kind !== 'name') continue;
    const end = afterChain(at, chainAt(tokens, at));
    if (end > at + 1 || !isThere(text, bound)) lookups.push(lookupOf(tokens.slice(at, end), bound));
    at = end - 1;
  }
  return lookups;
}

/** The same for an expression of any kind, which is safe only where it is one name or one string. */
export function lookupsIn(tokens: readonly Token[], bound: Bound): string[] {
  const [only] = tokens;
  if (!only) return [];
  const isSafe = tokens.length === 1 && (only.kind === 'string' || isThere(only.text, bound));
  return isSafe ? [] : [lookupOf(tokens, bound)];
}

/** An expression, with the binding that each of its names has at this point. */
export function lookupOf(tokens: readonly Token[], bound: Bound): string {
  const bindings = tokens.flatMap(({ kind, text }) => (kind === 'name' ? (bound.get(text) ?? 0) : []));
  return `${canonicalTokens(tokens)} ${bindings}`;
}

/** The kind of a plain value, as far as code that only looks it up can care. */
export function shapeOf(tokens: readonly Token[]): string {
  const [first] = tokens;
  if (first?.kind === 'name') return /^(?:True|False)$/.test(first.text) ? 'bool' : canonicalTokens(tokens);
  if (first?.kind === 'string' && tokens.length === 1) return 'string';
  // A tuple can be a key only while all that it holds can.
  const brackets = new Set(tokens.flatMap(({ text }) => (/^[([{]$/.test(text) ? text : [])));
  return [...brackets].join('') || (tokens.some(({ text }) => text === ',') ? '(' : (first?.kind ?? ''));
}

function isThere(name: string, bound: Bound): boolean {
  return bound.has(name) || BUILTINS.has(name);
}

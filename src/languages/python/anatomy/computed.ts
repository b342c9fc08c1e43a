// Values that the standard library works out with no effect on anything: types, patterns, tests of the platform.
import { words } from '../../ability-table.ts';
import { afterChain, chainAt, closerOf } from '../brackets.ts';
import { canonicalTokens } from '../canonical.ts';
import type { Inert } from '../inert.ts';
import { CONSTANTS, KEYWORDS, type Token } from '../tokens.ts';

/** Whatever value a name in their arguments has, it can be a type. */
const MAKES_TYPES = words('TypeVar ParamSpec TypeVarTuple NewType');
export const HARMLESS_CALLS: ReadonlySet<string> = new Set([
  ...MAKES_TYPES,
  ...words('compile frozenset set tuple list dict object attrgetter itemgetter Struct startswith'),
]);
/** What is the same throughout a run. */
const FACT = /^(?:sys\.(?:platform(?:\.startswith)?|version_info|maxsize)|os\.name)$/;
const TYPE_NAME = /^(?:[A-Z][a-z]\w*|IO|list|dict|tuple|set|frozenset|type)$/;
const COMPARISONS = words('== != <= >= < >');
/** After one of these a bracket opens a value, and neither calls nor subscripts. */
const BEFORE_A_VALUE = new Set([...COMPARISONS, ...words(', : ( [ { | =')]);
const HARMLESS_OPERATORS = new Set([...BEFORE_A_VALUE, ...words(') ] } ...')]);

/**
 * The kind of such a value; undefined for any other. No edit to another name can make it fail, but one that
 * changes that name's kind.
 */
export function shapeOfComputed(tokens: readonly Token[], inert: Inert): string | undefined {
  // Up to here the values of names would matter, so only facts and the flags of `re` may be named.
  let literalsUntil = tokens.some(({ text }) => COMPARISONS.includes(text)) ? tokens.length : -1;
  for (let at = 0; at < tokens.length; at++) {
    const { kind, text } = tokens[at] as Token;
    if (kind === 'template' || (KEYWORDS.has(text) && !CONSTANTS.has(text))) return undefined;
    if (kind === 'operator' && !HARMLESS_OPERATORS.has(text)) return undefined;
    const previous = tokens[at - 1];
    const followsExpression = previous && previous.kind !== 'name' && !BEFORE_A_VALUE.has(previous.text);
    if ((text === '(' || text === '[') && followsExpression) return undefined;
    if (kind !== 'name' || KEYWORDS.has(text)) continue;
    const chain = chainAt(tokens, at);
    const [start, last] = [at, chain.at(-1) ?? ''];
    at = afterChain(at, chain) - 1;
    const next = tokens[at + 1]?.text;
    const isStandard = inert.isStandardName(chain);
    if (next === '(') {
      const isHarmless = last === 'startswith' ? FACT.test(chain.join('.')) : HARMLESS_CALLS.has(last);
      if (!isStandard || !isHarmless) return undefined;
      if (!MAKES_TYPES.includes(last)) literalsUntil = Math.max(literalsUntil, closerOf(tokens, at + 1));
    } else if (next === '[') {
      if (!isStandard || !TYPE_NAME.test(last)) return undefined;
    } else if (next !== '=' && start < literalsUntil) {
      if (!isStandard || !(FACT.test(chain.join('.')) || chain[0] === 're')) return undefined;
    }
  }
  const head = chainAt(tokens, 0);
  const open = afterChain(0, head);
  const isOneCall = tokens[open]?.text === '(' && closerOf(tokens, open) === tokens.length - 1;
  return isOneCall && !MAKES_TYPES.includes(head.at(-1) ?? '') ? head.join('.') : canonicalTokens(tokens);
}

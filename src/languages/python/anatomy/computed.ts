// Values that the standard library works out with no effect on anything: types, patterns, tests of the platform.
import { words } from '../../ability-table.ts';
import { chainAt, closerOf } from '../brackets.ts';
import { canonicalTokens } from '../canonical.ts';
import type { Inert } from '../inert.ts';
import type { Token } from '../tokens.ts';
import { KEYWORDS } from './mentions.ts';

/** Whatever value a name in their arguments has, it can be a type. */
const MAKES_TYPES = words('TypeVar ParamSpec TypeVarTuple NewType');
export const HARMLESS_CALLS: ReadonlySet<string> = new Set([
  ...MAKES_TYPES,
  ...words('compile frozenset set tuple list dict object attrgetter itemgetter Struct startswith'),
]);
const FACT = /^(?:sys\.(?:platform(?:\.startswith)?|version_info|maxsize)|os\.name)$/;
const TYPE_NAME = /^(?:[A-Z][a-z]\w*|IO|list|dict|tuple|set|frozenset|type)$/;

/**
 * The kind of such a value; undefined for any other. No edit to another name can make it fail, but one that
 * changes that name's kind.
 */
export function shapeOfComputed(tokens: readonly Token[], inert: Inert): string | undefined {
  let literalsUntil = tokens.some(({ text }) => /^(?:[=!<>]=|[<>])$/.test(text)) ? tokens.length : -1;
  for (let at = 0; at < tokens.length; at++) {
    const { kind, text } = tokens[at] as Token;
    if (kind === 'template' || (KEYWORDS.has(text) && !/^(?:None|True|False)$/.test(text))) return undefined;
    if (kind === 'operator' && !/^(?:[,:()[\]{}|=<>]|[=!<>]=|\.\.\.)$/.test(text)) return undefined;
    // A call or a subscript of anything but a name.
    if (
      /^[([]$/.test(text) &&
      at > 0 &&
      tokens[at - 1]?.kind !== 'name' &&
      !/^[,:([{|=<>]=?$|^!=$/.test(tokens[at - 1]?.text ?? '')
    )
      return undefined;
    if (kind !== 'name' || KEYWORDS.has(text)) continue;
    const chain = chainAt(tokens, at);
    const [start, last] = [at, chain.at(-1) ?? ''];
    at += 2 * chain.length - 2;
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
  const isOneCall =
    tokens[2 * head.length - 1]?.text === '(' && closerOf(tokens, 2 * head.length - 1) === tokens.length - 1;
  return isOneCall && !MAKES_TYPES.includes(head.at(-1) ?? '') ? head.join('.') : canonicalTokens(tokens);
}

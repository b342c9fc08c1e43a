// Spells code in one way, so that what a formatter changes compares equal.
import { words } from '../ability-table.ts';
import { closerOf, depthChange, findOutermost } from './brackets.ts';
import { importsOf } from './imports.ts';
import type { Statement } from './statements.ts';
import type { Token } from './tokens.ts';

export function canonicalStatement({ tokens, decorators = [], body }: Statement): string {
  const header = [
    ...decorators.map((decorator) => `@${canonicalTokens(decorator)}`),
    canonicalTokens(tokens),
  ];
  return `${header.join('\n')}${body ? `:{\n${body.map(canonicalStatement).join('\n')}\n}` : ''}`;
}

export function canonicalTokens(tokens: readonly Token[]): string {
  const imports = importsOf(tokens);
  if (imports) return `${tokens[0]?.text} ${JSON.stringify(imports)}`;
  return withoutTrailingCommas(withoutWrappingParentheses(tokens)).map(spell).join(' ');
}

function spell({ kind, text, body = '' }: Token): string {
  if (kind !== 'string') return text;
  const prefix = text.slice(0, text.search(/['"]/)).toLowerCase().replace('u', '');
  const unquoted = prefix.includes('r')
    ? body
    : body.replace(/\\(.)/gs, (sequence, character: string) =>
        `'"`.includes(character) ? character : sequence,
      );
  return prefix + JSON.stringify(unquoted);
}

const WRAPPED_AFTER = new Set(['=', 'return', 'if', 'elif', 'while', 'assert', 'in']);

/** Drops the parentheses that let a whole value or condition span lines. */
function withoutWrappingParentheses(tokens: readonly Token[]): readonly Token[] {
  if (tokens.at(-1)?.text !== ')') return tokens;
  const keyword = tokens[0]?.text === 'for' ? 'in' : (tokens[0]?.text ?? '');
  const open = findOutermost(tokens, WRAPPED_AFTER.has(keyword) ? keyword : '=') + 1;
  if (open === 0 || tokens[open]?.text !== '(' || closerOf(tokens, open) !== tokens.length - 1) return tokens;
  const inner = tokens.slice(open + 1, -1);
  const areNeeded =
    inner.length === 0 || [',', 'for', 'yield', ':='].some((text) => findOutermost(inner, text) >= 0);
  return areNeeded ? tokens : [...tokens.slice(0, open), ...inner];
}

/** A bracket after one of these opens a value. After any other name it calls or subscripts. */
const BEFORE_A_VALUE = new Set(
  words(
    'and as assert await case del elif else except for from if in is match not or raise return while with yield',
  ),
);

/** A last comma means nothing, except where it makes a tuple of one: `(a,)` and `x[a,]`. */
function withoutTrailingCommas(tokens: readonly Token[]): Token[] {
  const kept: Token[] = [];
  const brackets: { mayBeTuple: boolean; commas: number; hasLambda: boolean }[] = [];
  for (const token of tokens) {
    const change = depthChange(token);
    const previous = kept.at(-1);
    const innermost = brackets.at(-1);
    if (change > 0) {
      const followsValue =
        previous !== undefined &&
        (previous.kind === 'operator'
          ? /^[)\]}]$|^\.\.\.$/.test(previous.text)
          : !BEFORE_A_VALUE.has(previous.text));
      // `match` and `case` may be names too, so after them either reading is possible.
      const isSoft = previous?.text === 'match' || previous?.text === 'case';
      const mayBeTuple = token.text === '(' ? !followsValue : token.text === '[' && (followsValue || isSoft);
      brackets.push({ mayBeTuple, commas: 0, hasLambda: false });
    } else if (change < 0 && innermost) {
      brackets.pop();
      const makesTuple = innermost.mayBeTuple && (innermost.commas === 1 || innermost.hasLambda);
      if (previous?.text === ',' && !makesTuple) kept.pop();
    } else if (innermost) {
      if (token.text === ',') innermost.commas++;
      if (token.text === 'lambda') innermost.hasLambda = true;
    }
    kept.push(token);
  }
  return kept;
}

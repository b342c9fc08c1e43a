// Ways to take a run of tokens apart at its outermost level.
import type { Token } from './tokens.ts';

export function depthChange({ text }: Token): number {
  if (text === '(' || text === '[' || text === '{') return 1;
  return text === ')' || text === ']' || text === '}' ? -1 : 0;
}

/** The position of the bracket that closes the one at `open`. */
export function closerOf(tokens: readonly Token[], open: number): number {
  for (let at = open, depth = 0; at < tokens.length; at++) {
    depth += depthChange(tokens[at] as Token);
    if (depth === 0) return at;
  }
  return tokens.length;
}

/** The first `text` outside brackets and outside the parameters of a lambda; -1 if there is none. */
export function findOutermost(tokens: readonly Token[], text: string, from = 0): number {
  for (let at = from, depth = 0, lambdas = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    if (depth === 0) {
      if (token.text === text && lambdas === 0) return at;
      if (token.text === 'lambda') lambdas++;
      else if (token.text === ':' && lambdas > 0) lambdas--;
    }
    depth += depthChange(token);
  }
  return -1;
}

/** The non-empty runs between the outermost separators. */
export function splitOutermost(tokens: readonly Token[], separator: string): Token[][] {
  const parts: Token[][] = [];
  for (let start = 0; start < tokens.length; ) {
    const found = findOutermost(tokens, separator, start);
    const end = found < 0 ? tokens.length : found;
    if (end > start) parts.push(tokens.slice(start, end));
    start = end + 1;
  }
  return parts;
}

/** The comma-separated items inside the bracket at `open`. */
export function itemsIn(tokens: readonly Token[], open: number): Token[][] {
  return splitOutermost(tokens.slice(open + 1, closerOf(tokens, open)), ',');
}

/** The value of an expression that is one plain string. */
export function literalOf(expression: readonly Token[] | undefined): string | undefined {
  return expression?.length === 1 && expression[0]?.kind === 'string' ? expression[0].body : undefined;
}

/** The names of the dotted path that starts at `at`: `a.b.c` gives three. */
export function chainAt(tokens: readonly Token[], at: number): string[] {
  const names: string[] = [];
  for (let next = at; tokens[next]?.kind === 'name'; next += 2) {
    names.push((tokens[next] as Token).text);
    if (tokens[next + 1]?.text !== '.') break;
  }
  return names;
}

/** The position after a dotted path that starts at `at`: each of its names but the last is followed by a dot. */
export function afterChain(at: number, chain: readonly string[]): number {
  return at + 2 * chain.length - 1;
}

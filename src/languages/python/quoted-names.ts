// Strings that name modules or classes, which code may look up when it runs.
import type { Import } from '../outline.ts';
import { afterChain, chainAt, findOutermost, literalOf } from './brackets.ts';
import type { Token } from './tokens.ts';

/** The values of names that are set to one string. */
export type Strings = ReadonlyMap<string, string>;

const WORD = String.raw`[\p{L}_][\p{L}\w]*`;
const BARE_NAME = new RegExp(`^${WORD}$`, 'u');
const DOTTED_NAMES = [
  // A patch target, a plugin setting or an app factory: `shop.cart.total`, `shop.web:create()`.
  String.raw`^(${WORD}(?:[.:]${WORD})+)(?:\(\))?$`,
  // One whose last part is computed.
  String.raw`^(${WORD}(?:\.${WORD})+)[.:](?:$|[{%])`,
  // The category in a warning filter.
  String.raw`^(?:error|ignore|always|default|module|once):[^:]*:(${WORD}(?:\.${WORD})+)(?::|$)`,
].map((pattern) => new RegExp(pattern, 'u'));

/** Calls whose first argument names a module, so that one word is enough. */
const TAKES_A_MODULE = /^(?:multiple|import_plugin|from_object|config_from_object|PackageLoader)$/;

/** The module that the string at `at` may name. */
export function mentionAt(tokens: readonly Token[], at: number, strings: Strings): Import | undefined {
  const text = withKnownStart(tokens, at, strings);
  const isArgument = tokens[at - 1]?.text === '(' && TAKES_A_MODULE.test(tokens[at - 2]?.text ?? '');
  const isKeyword = tokens[at - 1]?.text === '=' && tokens[at - 2]?.text === 'module';
  let name = (isArgument || isKeyword) && BARE_NAME.test(text) ? text : undefined;
  if (/[.:]/.test(text)) for (const pattern of DOTTED_NAMES) name ??= pattern.exec(text)?.[1];
  return name ? { specifier: name.replace(':', '.'), kind: 'mention', whole: true } : undefined;
}

/** Fills in the constant in `f"{MODULE}.total"` and `MODULE + ".total"`. */
function withKnownStart(tokens: readonly Token[], at: number, strings: Strings): string {
  const { body = '', fields } = tokens[at] as Token;
  const [field] = fields ?? [];
  if (field?.length === 1 && body.startsWith('{}.'))
    return (strings.get(field[0]?.text ?? '') ?? '{}') + body.slice(2);
  const isAppended = body.startsWith('.') && tokens[at - 1]?.text === '+';
  return isAppended ? (strings.get(tokens[at - 2]?.text ?? '') ?? '') + body : body;
}

/** Notes `NAME = "text"`. */
export function noteString(tokens: readonly Token[], strings: Map<string, string>): void {
  const value = tokens.length === 3 && tokens[1]?.text === '=' ? literalOf(tokens.slice(2)) : undefined;
  if (value !== undefined) strings.set(tokens[0]?.text ?? '', value);
}

/** The classes in a quoted annotation, or a name for `getattr`: `list[models.User]` gives `models.User`. */
export function classesIn(text: string): string[] {
  if (!/^[\w.[\], |'"]+$/.test(text)) return [];
  return [...text.matchAll(/[\w.]+/g)].flatMap(([name]) => (/(?:^|\.)_?[A-Z]/.test(name) ? name : []));
}

/** pandas looks `limit` up among its caller's names in `query("price > @limit")`. */
export function variablesIn(text: string): string[] {
  return text.match(/(?<=(?:^|[^\w.])@)[A-Za-z_]\w*/g) ?? [];
}

/** The name in `Items = list["Item"]`. What a type variable or a table quotes is never evaluated as a type. */
export function aliasIn(tokens: readonly Token[]): string | undefined {
  const [target, next] = tokens;
  if (!/^[=:]$/.test(next?.text ?? '') || !/^_?[A-Z]\w*$/.test(target?.text ?? '')) return undefined;
  const value = findOutermost(tokens, '=') + 1;
  const generic = chainAt(tokens, value);
  return generic.length > 0 && tokens[afterChain(value, generic)]?.text === '[' ? target?.text : undefined;
}

/** The modules that a statement adds to `pytest_plugins`, or 'computed'. Undefined for any other statement. */
export function pluginsIn(tokens: readonly Token[]): string[] | 'computed' | undefined {
  if (tokens[0]?.text !== 'pytest_plugins') return undefined;
  const start = ['=', '+=', '('].map((text) => findOutermost(tokens, text)).find((at) => at >= 0);
  const value = tokens.slice(start ?? tokens.length);
  const isLiteral = value.every(({ kind, text }) => kind === 'string' || /^(?:[()[\],=\d]|\+=)$/.test(text));
  return isLiteral ? value.flatMap(({ body }) => body?.match(/[^\s,]+/g) ?? []) : 'computed';
}

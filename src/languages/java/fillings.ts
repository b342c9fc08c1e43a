import { unique } from '../../model/collections.ts';
import { type FillingSyntax, findFillings } from '../brace-fillings.ts';
import type { Range, Tokens } from '../brace-tokens.ts';
import { type Member, withNested } from './syntax.ts';

/** Of a field whose value works something out when it is first asked for. */
export const SOUNDS_SAVED = /memoiz|lazy|cache|pool|ThreadLocal|ClassValue/i;

/** The last is of JUnit's store for extensions. */
const COMPUTES = /^(?:compute|computeIfAbsent|getOrComputeIfAbsent)$/;

const JAVA: Omit<FillingSyntax, 'mayBeGlobal'> = {
  checkAt(tokens, at, body) {
    const first = tokens.after(at + 1);
    const condition = tokens.inside(at + 1);
    if (tokens.text(first) === '{')
      return { condition, block: tokens.inside(first), end: tokens.after(first) };
    const end = tokens.find({ from: first, to: body.to }, ';') + 1;
    return { condition, block: { from: first, to: end }, end };
  },
  declares: (tokens, at) =>
    /^[=;,):]$/.test(tokens.text(at + 1)) &&
    (/^(?:>+|\]|\.\.\.)$/.test(tokens.text(at - 1)) ||
      (tokens.isName(at - 1) &&
        !/^(?:return|else|throw|case|instanceof|yield|assert|do)$/.test(tokens.text(at - 1)))),
  builtIn:
    /^(?:if|for|while|switch|synchronized|catch|ArrayList|(?:Linked)?Hash(?:Map|Set)|StringBuilder|put|get|add)$/,
};

/** The names of a file's fields, as far as they tell a filling. */
export interface Fields {
  statics: ReadonlySet<string>;
  /** Those that are filled by code in another file, as with `memoize(Config::load)`. */
  filledElsewhere: ReadonlySet<string>;
}

export function fieldsOf(tokens: Tokens, members: readonly Member[]): Fields {
  const statics = withNested(members).filter(
    ({ kind, words }) => kind === 'field' && words.includes('static'),
  );
  const filledElsewhere = statics.filter(
    (field) =>
      field.body !== undefined &&
      tokens.join(field).includes(' :: ') &&
      SOUNDS_SAVED.test(tokens.join(field)),
  );
  const namesOf = (fields: Member[]): Set<string> => new Set(fields.map(({ name }) => name));
  return { statics: namesOf(statics), filledElsewhere: namesOf(filledElsewhere) };
}

/** The lines on which a method starts to work out a result that it keeps. */
export function fillingLines(tokens: Tokens, whole: Range, open: number, fields: Fields): number[] {
  const body = tokens.inside(open);
  const mayBeGlobal = (name: string): boolean => fields.statics.has(name) || /^\p{Lu}/u.test(name);
  const positions = [
    ...findFillings(tokens, whole, body, { ...JAVA, mayBeGlobal }),
    ...tokens
      .positions(body)
      .filter((at) => asksCache(tokens, at, fields) || storesInBranch(tokens, at, fields)),
  ];
  return unique(positions.map((at) => tokens.at(at).line));
}

/** A call that has a library run the project's code for the first caller alone. */
function asksCache(tokens: Tokens, at: number, { filledElsewhere }: Fields): boolean {
  const name = tokens.text(at);
  if (COMPUTES.test(name)) return true;
  if (name !== 'get' || tokens.text(at - 1) !== '.' || tokens.text(at + 1) !== '(') return false;
  // As in Guava's and Caffeine's `cache.get(key, () -> load(key))`.
  const given = tokens.inside(at + 1);
  const loader = { from: tokens.find(given, ','), to: given.to };
  return filledElsewhere.has(tokens.text(at - 2)) || tokens.find(loader, '->', '::') < loader.to;
}

/** As in `table != null ? table : (table = load())`. */
function storesInBranch(tokens: Tokens, at: number, { statics }: Fields): boolean {
  if (!statics.has(tokens.text(at)) || tokens.text(at + 1) !== '=') return false;
  const before = tokens.join({ from: at - 2, to: at });
  return /(?:\?|[?:] \()$/.test(before);
}

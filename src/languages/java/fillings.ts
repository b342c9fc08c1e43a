import { type FillingSyntax, findFillings } from '../brace-fillings.ts';
import type { Range, Tokens } from '../brace-tokens.ts';

export const SOUNDS_SAVED = /memoiz|lazy|cache|pool|ThreadLocal|ClassValue/i;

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

/** The lines on which a method starts to work out a result that it keeps. */
export function fillingLines(
  tokens: Tokens,
  whole: Range,
  open: number,
  statics: ReadonlySet<string>,
): number[] {
  const body = tokens.inside(open);
  const syntax = { ...JAVA, mayBeGlobal: (name: string) => statics.has(name) || /^\p{Lu}/u.test(name) };
  const handedOver = tokens.positions(body).filter((at) => /^compute(?:IfAbsent)?$/.test(tokens.text(at)));
  return [
    ...new Set([...findFillings(tokens, whole, body, syntax), ...handedOver].map((at) => tokens.at(at).line)),
  ];
}

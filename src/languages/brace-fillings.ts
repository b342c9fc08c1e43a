// Finds where a function works out a result to keep, so that a later caller gets it without doing the work.
import type { Range, Tokens } from './brace-tokens.ts';

/** An `if` statement. */
export interface Check {
  condition: Range;
  block: Range;
  /** The position after the block. */
  end: number;
}

export interface FillingSyntax {
  checkAt(tokens: Tokens, at: number, body: Range): Check;
  /** The name at this position is declared there. */
  declares(tokens: Tokens, at: number): boolean;
  /** For a name that is no local: it may outlive every object. */
  mayBeGlobal(name: string): boolean;
  /** Calls that run none of the project's code. */
  builtIn: RegExp;
}

const ABSENCE =
  /[=!]= (?:null|nil|0|"")|(?:null|nil) [=!]=|contains|isEmpty|\b(?:ok|found|exists|present|hit)$/;
const FLAG = /(?:^|[;&|] )(?:! )?((?:\w+ \. )*\w+)(?: \( \))?$/;
/** An object has many flags, and few of them guard a result. */
const SOUNDS_DONE =
  /init|load|ready|built|done|resolved|computed|cached|setup|started|prepared|configured|registered|parsed/i;
const IS_UNSET = /^(?:! ((?:\w+ \. )*\w+)|((?:\w+ \. )*\w+) == (?:null|nil))$/;
const IS_SET = /^(?:\w+ \. )*\w+(?: != (?:null|nil))?$/;
const STORES = /^(?:put|putIfAbsent|[sS]et|Store|LoadOrStore|[cC]ompareAndS(?:et|wap))$/;

/** The positions at which the work starts, each that of a statement's first token. */
export function findFillings(tokens: Tokens, whole: Range, body: Range, syntax: FillingSyntax): number[] {
  const checks = tokens.positions(body).filter((at) => tokens.text(at) === 'if');
  if (checks.length === 0) return [];
  const names = tokens.positions(whole).filter((at) => tokens.isName(at));
  const locals = new Set(names.flatMap((at) => (syntax.declares(tokens, at) ? tokens.text(at) : [])));
  const isKept = (at: number): boolean => tokens.text(at - 1) === '.' || !locals.has(tokens.text(at));
  const isGlobal = (name: string): boolean => !locals.has(name) && syntax.mayBeGlobal(name);
  const stores = names.filter((at) => at >= body.from && isKept(at) && isStore(tokens, at));
  const lastCall =
    names.findLast((at) => tokens.text(at + 1) === '(' && !syntax.builtIn.test(tokens.text(at))) ?? -1;

  /** What a condition looks at, itself or by way of a local that was given it before. */
  const subjectsOf = ({ from, to }: Range): Set<string> => {
    const seen = tokens.positions({ from, to }).filter((at) => tokens.isName(at));
    const earlier = seen.flatMap((at) => {
      const given = isKept(at) ? undefined : names.findLast((one) => one < from && assigns(tokens, one, at));
      return given ? tokens.positions({ from: given, to: tokens.find({ from: given, to: from }, ';') }) : [];
    });
    return new Set([...seen, ...earlier].filter(isKept).map((at) => tokens.text(at)));
  };

  return checks.flatMap((at) => {
    const { condition, block, end } = syntax.checkAt(tokens, at, body);
    const text = tokens.join(condition);
    const flag = FLAG.exec(text)?.[1];
    const isCheck =
      ABSENCE.test(text) || (flag && (SOUNDS_DONE.test(flag) || isGlobal(flag.replace(/ .*/, ''))));
    if (!isCheck || /\berr [=!]= nil$/.test(text) || lastCall < block.from) return [];
    const subjects = subjectsOf(condition);
    const store = stores.find((one) => one >= block.from && subjects.has(tokens.text(one)));
    if (store === undefined) {
      // `if (table == null) load();` leaves the storing to another function.
      const isHandedOver = /^(?:\w+ \. )?\w+ \( \)(?: ;)?$/.test(tokens.join(block));
      return isHandedOver && IS_UNSET.test(text) && isKept(condition.to - (text[0] === '!' ? 1 : 3))
        ? block.from
        : [];
    }
    if (store < block.to) return IS_SET.test(text) ? [] : block.from;
    if (tokens.text(end) === 'else') return tokens.text(end + 1) === '{' ? end + 2 : [];
    const leaves = tokens.positions(block).some((one) => tokens.text(one) === 'return');
    return leaves && lastCall >= end ? end + Number(tokens.text(end) === ';') : [];
  });
}

function isStore(tokens: Tokens, at: number): boolean {
  const next = tokens.text(at + 1) === '[' ? tokens.after(at + 1) : at + 1;
  // That empties it.
  if (/^= (?:null|nil|false|0) ;$/.test(tokens.join({ from: next, to: next + 3 }))) return false;
  const isFirstOfTwo = tokens.text(next) === ',' && tokens.text(next + 2) === '=';
  return (
    tokens.text(next) === '=' ||
    isFirstOfTwo ||
    (tokens.text(next) === '.' && STORES.test(tokens.text(next + 1)))
  );
}

function assigns(tokens: Tokens, at: number, name: number): boolean {
  const sign = tokens.text(at + 1) === ',' ? at + 3 : at + 1;
  return tokens.text(at) === tokens.text(name) && /^:?=$/.test(tokens.text(sign));
}

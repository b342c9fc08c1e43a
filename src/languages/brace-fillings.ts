// Finds where a function works out a result to keep, so that a later caller gets it without doing the work.
// Such a place is a filling. The patterns here read tokens that are joined by spaces.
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

const ASKS_IF_PRESENT =
  /[=!]= (?:null|nil|0|"")|(?:null|nil) [=!]=|contains|isEmpty|\b(?:ok|found|exists?|has|seen|present|hit)$/;
const ASKS_FOR_ERROR = /\berr [=!]= nil$/;
/** A condition that ends in `ready`, `!state.ready` or `ready.get()`. */
const ENDS_IN_FLAG = /(?:^|[;&|] )(?:! )?((?:\w+ \. )*\w+)(?: \( \))?$/;
/** These read a flag and set it in one step. The first two are true for whoever comes first, and the last is false. */
const CLAIMS = [
  {
    pattern: /^(?:! )?((?:\w+ \. )*\w+) \. [cC]ompareAndS(?:et|wap) \( (?:false , true|0 , 1) \)$/,
    first: true,
  },
  { pattern: /^(?:! )?atomic \. CompareAndSwap\w+ \( & ((?:\w+ \. )*\w+) , 0 , 1 \)$/, first: true },
  { pattern: /^(?:! )?((?:\w+ \. )*\w+) \. (?:getAndSet|Swap) \( true \)$/, first: false },
];
/** An object has many flags, and few of them guard a result. */
const SOUNDS_DONE =
  /init|load|ready|built|done|resolved|computed|cached|setup|started|prepared|configured|registered|parsed/i;
const IS_UNSET = /^(?:! (?:\w+ \. )*\w+|(?:\w+ \. )*\w+ == (?:null|nil))$/;
const IS_SET = /^(?:\w+ \. )*\w+(?: != (?:null|nil))?$/;
const IS_ONE_CALL = /^(?:\w+ \. )?\w+ \( \)(?: ;)?$/;
const STORING_METHOD = /^(?:[pP]ut|putIfAbsent|[sS]et|Add|Store|LoadOrStore|[cC]ompareAndS(?:et|wap))$/;
const EMPTIES = /^= (?:null|nil|false|0) ;$/;

/** The positions at which the work starts, each that of a statement's first token. */
export function findFillings(tokens: Tokens, whole: Range, body: Range, syntax: FillingSyntax): number[] {
  const checks = tokens.positions(body).filter((at) => tokens.text(at) === 'if');
  if (checks.length === 0) return [];
  const reader = new FunctionReader(tokens, whole, body, syntax);
  return checks.flatMap((at) => reader.fillingOf(syntax.checkAt(tokens, at, body)) ?? []);
}

class FunctionReader {
  readonly #tokens: Tokens;
  readonly #syntax: FillingSyntax;
  readonly #names: number[];
  readonly #locals: Set<string>;
  /** The names that are given a value which outlives the call. */
  readonly #stores: number[];
  /** After this position, none of the project's code runs. */
  readonly #lastCall: number;

  constructor(tokens: Tokens, whole: Range, body: Range, syntax: FillingSyntax) {
    this.#tokens = tokens;
    this.#syntax = syntax;
    const names = tokens.positions(whole).filter((at) => tokens.isName(at));
    this.#names = names;
    this.#locals = new Set(names.filter((at) => syntax.declares(tokens, at)).map((at) => tokens.text(at)));
    this.#stores = names.filter((at) => at >= body.from && this.#outlivesCall(at) && isStore(tokens, at));
    this.#lastCall =
      names.findLast((at) => tokens.text(at + 1) === '(' && !syntax.builtIn.test(tokens.text(at))) ?? -1;
  }

  fillingOf(check: Check): number | undefined {
    const { condition, block } = check;
    if (this.#lastCall < block.from) return undefined;
    const text = this.#tokens.join(condition);
    const isNegated = text.startsWith('!');
    for (const { pattern, first } of CLAIMS) {
      if (this.#guardsResult(pattern.exec(text)?.[1]))
        return first === isNegated ? this.#whereSkipped(check) : block.from;
    }
    const asksIfDone = ASKS_IF_PRESENT.test(text) || this.#guardsResult(ENDS_IN_FLAG.exec(text)?.[1]);
    if (!asksIfDone || ASKS_FOR_ERROR.test(text)) return undefined;

    const subjects = this.#subjectsOf(condition);
    const store = this.#stores.find((at) => at >= block.from && subjects.has(this.#tokens.text(at)));
    if (store === undefined) {
      // `if (table == null) load();` leaves the storing to another function.
      const isHandedOver = IS_UNSET.test(text) && IS_ONE_CALL.test(this.#tokens.join(block));
      return isHandedOver && this.#outlivesCall(condition.to - (isNegated ? 1 : 3)) ? block.from : undefined;
    }
    if (store >= block.to) return this.#whereSkipped(check);
    return IS_SET.test(text) ? undefined : block.from;
  }

  /** Where the code starts that runs only if the block does not, as after `if (done) return;`. */
  #whereSkipped({ block, end }: Check): number | undefined {
    const tokens = this.#tokens;
    if (tokens.text(end) === 'else') return tokens.text(end + 1) === '{' ? end + 2 : undefined;
    const returns = tokens.positions(block).some((at) => tokens.text(at) === 'return');
    if (!returns || this.#lastCall < end) return undefined;
    return tokens.text(end) === ';' ? end + 1 : end;
  }

  #guardsResult(flag: string | undefined): boolean {
    if (flag === undefined) return false;
    const [root = ''] = flag.split(' ');
    return SOUNDS_DONE.test(flag) || (!this.#locals.has(root) && this.#syntax.mayBeGlobal(root));
  }

  #outlivesCall(at: number): boolean {
    return this.#tokens.text(at - 1) === '.' || !this.#locals.has(this.#tokens.text(at));
  }

  /** What a condition looks at, itself or by way of a local that was given it before. */
  #subjectsOf(condition: Range): Set<string> {
    const tokens = this.#tokens;
    const named = tokens.positions(condition).filter((at) => tokens.isName(at));
    const behindLocals = named.flatMap((local) => {
      if (this.#outlivesCall(local)) return [];
      const from = this.#names.findLast((at) => at < condition.from && assigns(tokens, at, local));
      return from ? tokens.positions({ from, to: tokens.find({ from, to: condition.from }, ';') }) : [];
    });
    return new Set(
      [...named, ...behindLocals].filter((at) => this.#outlivesCall(at)).map((at) => tokens.text(at)),
    );
  }
}

function isStore(tokens: Tokens, at: number): boolean {
  const next = tokens.text(at + 1) === '[' ? tokens.after(at + 1) : at + 1;
  if (EMPTIES.test(tokens.join({ from: next, to: next + 3 }))) return false;
  const isFirstOfTwo = tokens.text(next) === ',' && tokens.text(next + 2) === '=';
  return (
    tokens.text(next) === '=' ||
    isFirstOfTwo ||
    (tokens.text(next) === '.' && STORING_METHOD.test(tokens.text(next + 1)))
  );
}

function assigns(tokens: Tokens, at: number, name: number): boolean {
  const sign = tokens.text(at + 1) === ',' ? at + 3 : at + 1;
  return tokens.text(at) === tokens.text(name) && /^:?=$/.test(tokens.text(sign));
}

// Python's lexical grammar, as in the language reference, up to the nested f-strings and t-strings of 3.14.
import { words } from '../ability-table.ts';

export interface Token {
  /** `template` is an f-string or t-string. */
  kind: 'name' | 'number' | 'operator' | 'string' | 'template';
  /** As written, with a string's prefix and quotes. */
  text: string;
  /** A string's text between its quotes, escapes unread. In a template each field is `{}`. */
  body?: string;
  /** The tokens of each of a template's fields. */
  fields?: Token[][];
}

/** One logical line: physical lines joined by brackets or backslashes. */
export interface Line {
  indent: number;
  tokens: Token[];
  first: number;
  last: number;
}

export class PythonSyntaxError extends Error {
  constructor(problem: string, line: number) {
    super(`line ${line}: ${problem}`);
  }
}

export const CONSTANTS: ReadonlySet<string> = new Set(words('False None True'));
export const KEYWORDS: ReadonlySet<string> = new Set([
  ...CONSTANTS,
  ...words(`and as assert async await break class continue def del elif else except finally for from global if import
    in is lambda nonlocal not or pass raise return try while with yield`),
]);

const NAME = /[\w\u0080-\uffff]+/y;
const NUMBER = /0[xob][\da-f_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[+-]?\d[\d_]*)?j?/iy;
const OPERATOR = /(?:\*\*|\/\/|>>|<<|[-+*/%&|^@<>=!:])=?|\.\.\.|[~.]/y;
const STRING_PREFIX = /^(?:[rubft]|r[bft]|[bft]r)$/i;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const PUNCTUATION = new Map(
  [...'()[]{},;'].map((text): [string, Token] => [text, { kind: 'operator', text }]),
);

export function tokenize(source: string): Line[] {
  return new Scanner(source.replace(/\r\n?/g, '\n')).lines();
}

class Scanner {
  readonly #source: string;
  #at = 0;
  #line = 1;

  constructor(source: string) {
    this.#source = source;
  }

  lines(): Line[] {
    const lines: Line[] = [];
    for (; this.#at < this.#source.length; this.#at++, this.#line++) {
      const indent = this.#indent();
      const first = this.#line;
      const tokens = this.#tokens('\n');
      if (tokens.length > 0) lines.push({ indent, tokens, first, last: this.#line });
    }
    return lines;
  }

  #indent(): number {
    for (let column = 0; ; this.#at++) {
      const character = this.#source[this.#at];
      if (character === ' ') column++;
      else if (character === '\t') column += 8 - (column % 8);
      else if (character === '\f') column = 0;
      else return column;
    }
  }

  /** Reads up to one of the `stops` outside all brackets, and leaves it unread. */
  #tokens(stops: string): Token[] {
    const source = this.#source;
    const tokens: Token[] = [];
    const awaited: string[] = [];
    while (this.#at < source.length) {
      const character = source[this.#at] as string;
      if (awaited.length === 0 && stops.includes(character)) return tokens;
      const punctuation = PUNCTUATION.get(character);
      if (punctuation) {
        const closer = CLOSERS[character];
        if (closer) awaited.push(closer);
        else if (')]}'.includes(character) && awaited.pop() !== character)
          this.#fail(`unmatched ${character}`);
        tokens.push(punctuation);
        this.#at++;
      } else if (character === ' ' || character === '\t' || character === '\f') {
        this.#at++;
      } else if (character === '\n' || (character === '\\' && source[this.#at + 1] === '\n')) {
        this.#at += character === '\n' ? 1 : 2;
        this.#line++;
      } else if (character === '#') {
        const end = source.indexOf('\n', this.#at);
        this.#at = end < 0 ? source.length : end;
      } else {
        tokens.push(this.#token(character));
      }
    }
    if (awaited.length > 0 || stops !== '\n') this.#fail('a bracket is never closed');
    return tokens;
  }

  #token(character: string): Token {
    if (character === '"' || character === "'") return this.#string('');
    const number = character <= '9' && this.#match(NUMBER);
    if (number) return { kind: 'number', text: number };
    const name = this.#match(NAME);
    if (name) {
      const next = this.#source[this.#at];
      if ((next === '"' || next === "'") && STRING_PREFIX.test(name)) return this.#string(name);
      // Python reads identifiers in their NFKC form.
      return { kind: 'name', text: /[^\w]/.test(name) ? name.normalize('NFKC') : name };
    }
    if (this.#source.startsWith('->', this.#at)) {
      this.#at += 2;
      return { kind: 'operator', text: '->' };
    }
    return {
      kind: 'operator',
      text: this.#match(OPERATOR) ?? this.#fail(`unexpected ${JSON.stringify(character)}`),
    };
  }

  #string(prefix: string): Token {
    const source = this.#source;
    const start = this.#at - prefix.length;
    const mark = source[this.#at] as string;
    const quote = source.startsWith(mark.repeat(3), this.#at) ? mark.repeat(3) : mark;
    const fields: Token[][] | undefined = /[ft]/i.test(prefix) ? [] : undefined;
    let body = '';
    this.#at += quote.length;
    let pieceStart = this.#at;
    for (;;) {
      const character = source[this.#at];
      if (character === mark && source.startsWith(quote, this.#at)) break;
      if (character === undefined || (character === '\n' && quote === mark))
        this.#fail('a string is never closed');
      if (character === '\\') {
        this.#skipEscape(fields !== undefined, /r/i.test(prefix));
      } else if (fields && character === '{' && source[this.#at + 1] === '{') {
        this.#at += 2;
      } else if (fields && character === '{') {
        body += `${source.slice(pieceStart, this.#at)}{}`;
        this.#field(fields);
        pieceStart = this.#at;
      } else {
        if (character === '\n') this.#line++;
        this.#at++;
      }
    }
    body += source.slice(pieceStart, this.#at);
    this.#at += quote.length;
    const text = source.slice(start, this.#at);
    return fields ? { kind: 'template', text, body, fields } : { kind: 'string', text, body };
  }

  #skipEscape(inTemplate: boolean, isRaw: boolean): void {
    const next = this.#source[++this.#at];
    if (inTemplate && next === '{') return;
    if (inTemplate && !isRaw && this.#match(/N\{[^}\n]*\}/y)) return;
    if (next === '\n') this.#line++;
    this.#at++;
  }

  /** Reads `{expression!r:format}`, whose format may hold fields of its own. */
  #field(fields: Token[][]): void {
    this.#at++;
    fields.push(this.#tokens(':}'));
    for (let character = this.#source[this.#at]; character !== '}'; character = this.#source[this.#at]) {
      if (character === undefined) this.#fail('a string is never closed');
      if (character === '\n') this.#line++;
      if (character === '{') this.#field(fields);
      else this.#at++;
    }
    this.#at++;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    if (!pattern.test(this.#source)) return undefined;
    const text = this.#source.slice(this.#at, pattern.lastIndex);
    this.#at = pattern.lastIndex;
    return text;
  }

  #fail(problem: string): never {
    throw new PythonSyntaxError(problem, this.#line);
  }
}

// Reads the tokens of a language that nests by brackets, and leaves the grammar to that language.
export interface Token {
  kind: 'name' | 'string' | 'number' | 'operator';
  text: string;
  start: number;
  line: number;
  /** For a bracket, the position of its partner; for any other token, its own. */
  pair: number;
}

export type Comment = Pick<Token, 'text' | 'start'>;

export interface Lexicon {
  /** Matches a string or a character. */
  string: string;
  /** True where a line break after this token stands for a semicolon. */
  endsStatement?(token: Token): boolean;
}

/** The tokens from `from` up to, but without, `to`. */
export interface Range {
  from: number;
  to: number;
}

export class SourceError extends Error {}

const COMMENT = String.raw`//[^\r\n]*|/\*[^]*?\*/`;
const NAME = String.raw`[\p{L}_$][\p{L}\p{N}\p{M}_$]*`;
const NUMBER = String.raw`\.?\d(?:[eEpP][+-]|[\w.])*`;
const OPERATOR = String.raw`\.\.\.|(?:<<|>>>?|&\^)=?|->|<-|::|\+\+|--|&&|\|\||[-+*/%&|^<>=!:]=|(?!/\*)[-+*/%&|^<>=!~?:;,.@()[\]{}]`;
/** In the order of the pattern's groups, after those for spaces and comments. */
const KINDS = ['string', 'name', 'number', 'operator'] as const;
const OPENER_OF = new Map(Object.entries({ ')': '(', ']': '[', '}': '{' }));

export class Tokens {
  readonly all: Token[] = [];
  readonly comments: Comment[] = [];

  constructor(text: string, { string, endsStatement }: Lexicon) {
    const pattern = new RegExp(`(\\s+)|(${COMMENT})|(${string})|(${NAME})|(${NUMBER})|(${OPERATOR})`, 'yu');
    const { all } = this;
    const open: Token[] = [];
    let line = 1;
    const endLine = (start: number): void => {
      const last = all.at(-1);
      if (last && endsStatement?.(last))
        all.push({ kind: 'operator', text: ';', start, line, pair: all.length });
    };
    for (let start = 0; start < text.length; start = pattern.lastIndex) {
      const match = pattern.exec(text);
      if (!match) throw new SourceError(`does not parse (line ${line})`);
      const [piece, space, comment] = match;
      const breaks = piece.includes('\n') ? piece.split('\n').length - 1 : 0;
      if (comment) this.comments.push({ text: piece.replaceAll('\r', '').trimEnd(), start });
      if (space || comment) {
        if (breaks > 0) endLine(start);
      } else {
        const kind = KINDS.find((_, at) => match[at + 3]) as Token['kind'];
        const token = {
          kind,
          text: breaks > 0 ? piece.replaceAll('\r', '') : piece,
          start,
          line,
          pair: all.length,
        };
        const wanted = OPENER_OF.get(piece);
        if (wanted) {
          const opener = open.pop();
          if (opener?.text !== wanted) throw new SourceError(`does not parse (line ${line})`);
          // Until now, each held its own position.
          [opener.pair, token.pair] = [token.pair, opener.pair];
        } else if (piece === '(' || piece === '[' || piece === '{') open.push(token);
        all.push(token);
      }
      line += breaks;
    }
    if (open.length > 0) throw new SourceError('does not parse (a bracket is never closed)');
    endLine(text.length);
  }

  at(index: number): Token {
    return this.all[index] as Token;
  }

  /** '' beyond either end. */
  text(index: number): string {
    return this.all[index]?.text ?? '';
  }

  isName(index: number): boolean {
    return this.all[index]?.kind === 'name';
  }

  /** The position after the token, or after all that it opens. */
  after(index: number): number {
    return Math.max(this.all[index]?.pair ?? index, index) + 1;
  }

  /** The first of these texts outside any further brackets; the range's end where there is none. */
  find({ from, to }: Range, ...texts: string[]): number {
    let at = from;
    while (at < to && !texts.includes(this.text(at))) at = this.after(at);
    return Math.min(at, to);
  }

  /** The parts between separators, less the empty ones. */
  split({ from, to }: Range, separator: string): Range[] {
    const parts: Range[] = [];
    for (let start = from; start < to; ) {
      const end = this.find({ from: start, to }, separator);
      if (end > start) parts.push({ from: start, to: end });
      start = end + 1;
    }
    return parts;
  }

  inside(open: number): Range {
    return { from: open + 1, to: this.at(open).pair };
  }

  /** The positions in a range, less those in `holes`, which are in order. */
  positions({ from, to }: Range, holes: readonly Range[] = []): number[] {
    const found: number[] = [];
    let at = from;
    for (const hole of [...holes, { from: to, to }]) {
      for (; at < hole.from; at++) found.push(at);
      at = hole.to;
    }
    return found;
  }

  join(range: Range, separator = ' '): string {
    return this.all
      .slice(range.from, range.to)
      .map(({ text }) => text)
      .join(separator);
  }
}

/** For a reader that cannot go on: the same result, with the reason as its `problem`. */
export function orProblem<Value>(read: () => Value, unreadable: (problem: string) => Value): Value {
  try {
    return read();
  } catch (error) {
    if (error instanceof SourceError) return unreadable(error.message);
    throw error;
  }
}

export interface Word {
  text: string;
  /** Holds an unquoted `*`, `?` or `[`, so a shell would expand it to file names. */
  isGlob: boolean;
  /** Has the form `NAME=value`, with the name and the sign unquoted. */
  isAssignment: boolean;
}

export interface ShellLine {
  /** The simple commands, in order. */
  commands: Word[][];
  /** False where the line does more than run its commands in turn: a pipe, `||`, a redirection, `$(…)`. */
  isPlain: boolean;
}

type Variables = Readonly<Record<string, string | undefined>>;

const PIECE = [
  /(?<gap>[ \t\r]+)/,
  /(?<operator>&&|\|\||[;\n|&()<>])/,
  /'(?<single>[^']*)(?<singleEnd>')?/,
  /"(?<double>(?:[^"\\]|\\[\s\S]?)*)(?<doubleEnd>")?/,
  /\\(?<escaped>\r\n|[\s\S])?/,
  /(?<bare>[^ \t\r;\n|&()<>'"\\]+)/,
]
  .map(({ source }) => source)
  .join('|');
/** An escape that holds between double quotes, `$NAME`, `${NAME:-fallback}`, or the start of any other expansion. */
const ESCAPE_OR_VARIABLE = /\\([$`"\\\n])|\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})|\$[({]|`/g;

/** Reads a line as a POSIX shell would. `$NAME` stays as it is unless `variables` are given. */
export function parseLine(line: string, variables?: Variables): ShellLine {
  const commands: Word[][] = [[]];
  let isPlain = true;
  let word: Word | undefined;

  const append = (text: string): Word => {
    if (!word) {
      word = { text: '', isGlob: false, isAssignment: false };
      commands.at(-1)?.push(word);
    }
    word.text += text;
    return word;
  };
  const expand = (text: string): string =>
    text.replace(ESCAPE_OR_VARIABLE, (whole, escaped, name, braced, fallback) => {
      if (escaped) return escaped === '\n' ? '' : escaped;
      if (name ?? braced) return variables ? variables[name ?? braced] || (fallback ?? '') : whole;
      isPlain = false;
      return whole;
    });
  const appendBare = (bare: string): void => {
    const startsAssignment = !word && /^[A-Za-z_]\w*=/.test(bare);
    const text = expand(bare);
    // The value of an unquoted variable is split into words, except in an assignment.
    const parts = startsAssignment || word?.isAssignment || text === bare ? [text] : text.split(/[ \t\n]+/);
    for (const [index, part] of parts.entries()) {
      if (index > 0) word = undefined;
      if (part === '') continue;
      const current = append(part);
      current.isAssignment ||= startsAssignment;
      current.isGlob ||= /[*?[]/.test(part);
    }
  };

  const pieces = new RegExp(PIECE, 'y');
  for (let match = pieces.exec(line); match; match = pieces.exec(line)) {
    const piece = match.groups ?? {};
    if (!word && piece.bare?.startsWith('#')) {
      // A quote in a comment opens nothing, so the rest of the line is not read as pieces.
      const end = line.indexOf('\n', match.index);
      pieces.lastIndex = end < 0 ? line.length : end;
    } else if (piece.gap) {
      word = undefined;
    } else if (piece.operator) {
      word = undefined;
      commands.push([]);
      isPlain &&= ['&&', ';', '\n'].includes(piece.operator);
    } else if (piece.bare) {
      appendBare(piece.bare);
    } else if (piece.single !== undefined || piece.double !== undefined) {
      append(piece.single ?? expand(piece.double ?? ''));
      isPlain &&= Boolean(piece.singleEnd ?? piece.doubleEnd);
    } else if (!piece.escaped?.endsWith('\n')) {
      append(piece.escaped ?? '\\');
    }
  }
  return { commands: commands.filter((words) => words.length > 0), isPlain };
}

/** Splits into words by POSIX rules for quotes and backslashes. Nothing is expanded. */
export function splitWords(line: string): string[] {
  return parseLine(line).commands.flatMap((words) => words.map(({ text }) => text));
}

/** Takes the leading `NAME=value` words off a command. */
export function takeAssignments(words: readonly Word[]): { env: Record<string, string>; rest: Word[] } {
  const firstOther = words.findIndex((word) => !word.isAssignment);
  const count = firstOther === -1 ? words.length : firstOther;
  const pairs = words.slice(0, count).map(({ text }) => text.split(/=(.*)/s, 2));
  return { env: Object.fromEntries(pairs), rest: words.slice(count) };
}

/** Reads one simple command, such as `TZ=UTC pytest -x`. `$NAME` is taken from the environment. */
export function parseCommand(line: string): { env: Record<string, string>; argv: string[] } {
  const { env, rest } = takeAssignments(parseLine(line, process.env).commands.flat());
  return { env, argv: rest.map(({ text }) => text) };
}

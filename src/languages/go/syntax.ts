// A Go file, as far as its top-level declarations.
import { type Comment, type Lexicon, type Range, SourceError, Tokens } from '../brace-tokens.ts';

export interface GoFile {
  tokens: Tokens;
  packageName: string;
  /** The expression of its `//go:build` line. */
  condition?: string;
  /** The other comments above its declarations that the toolchain reads. */
  header: string[];
  imports: { path: string; alias?: string }[];
  declarations: Declaration[];
}

export interface Declaration extends Range {
  keyword: 'func' | 'type' | 'var' | 'const';
  names: string[];
  /** For a method: the name of its type. */
  receiver?: string;
  /** For a function: the position of its opening brace. */
  body?: number;
  /** For a function: it takes a `*testing.M`. */
  takesM?: boolean;
  /** For a constant that counts with `iota` or repeats an earlier value: where that value is, and its own place. */
  series?: Range & { place: number };
  /** The comments that the toolchain reads: directives, and an example's output. */
  directives: string[];
}

/** The keywords after which a line break is no semicolon. */
const KEYWORD =
  /^(?:case|chan|const|default|defer|else|for|func|go|goto|if|import|interface|map|package|range|select|struct|switch|type|var)$/;

const GO: Lexicon = {
  string: String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|\x60[^\x60]*\x60`,
  endsStatement: ({ kind, text }) =>
    kind === 'operator' ? /^(?:[)\]}]|\+\+|--)$/.test(text) : !KEYWORD.test(text),
};
const DIRECTIVE = /^(?:\/\/(?:go:(?!generate)|export )|\/[/*]line |\/\/\s*\+build)/;

export function parseGo(text: string): GoFile {
  const tokens = new Tokens(text, GO);
  const [clause, ...statements] = tokens.split({ from: 0, to: tokens.all.length }, ';');
  if (tokens.text(0) !== 'package' || clause?.to !== 2) throw new SourceError('has no package clause');
  // Each comment is handed out once, to the first declaration that ends after it.
  let taken = 0;
  const commentsBefore = (position: number): Comment[] => {
    const first = taken;
    const end = tokens.all[position]?.start ?? text.length;
    while ((tokens.comments[taken]?.start ?? end) < end) taken++;
    return tokens.comments.slice(first, taken);
  };
  const directivesBefore = (position: number, takesAll = false): string[] =>
    commentsBefore(position).flatMap(({ text }) => (takesAll || DIRECTIVE.test(text) ? text : []));

  const top = directivesBefore(0);
  const file: GoFile = {
    tokens,
    packageName: tokens.text(1),
    condition: conditionIn(top),
    header: top.filter((line) => !/^\/\/(?:go:|\s*\+)build/.test(line)),
    imports: [],
    declarations: [],
  };
  for (const statement of statements) {
    const keyword = tokens.text(statement.from);
    if (keyword === 'func') {
      const found = functionIn(tokens, statement);
      const above = directivesBefore(statement.from);
      const inside = directivesBefore(statement.to - 1, found.names[0]?.startsWith('Example'));
      file.declarations.push({ ...found, directives: [...above, ...inside] });
      continue;
    }
    const second = statement.from + 1;
    const specs =
      tokens.text(second) === '('
        ? tokens.split(tokens.inside(second), ';')
        : [{ ...statement, from: second }];
    if (keyword === 'import') {
      const imports = specs.map(({ from, to }) => ({
        path: tokens.text(to - 1).slice(1, -1),
        alias: to - from > 1 ? tokens.text(from) : undefined,
      }));
      file.imports.push(...imports);
      // The comment above cgo's import is C.
      file.header.push(
        ...directivesBefore(
          statement.to - 1,
          imports.some(({ path }) => path === 'C'),
        ),
      );
    } else if (keyword === 'type' || keyword === 'var' || keyword === 'const') {
      for (const found of valuesIn(tokens, keyword, specs))
        file.declarations.push({ ...found, directives: directivesBefore(found.to - 1) });
    } else throw new SourceError(`does not parse (line ${tokens.at(statement.from).line})`);
  }
  file.header.push(...directivesBefore(tokens.all.length));
  return file;
}

/** The older `+build` lines count only where there is no `go:build`. */
function conditionIn(directives: readonly string[]): string | undefined {
  const modern = directives.find((line) => /^\/\/go:build\s/.test(line));
  if (modern) return modern.slice('//go:build'.length).trim();
  const old = directives.flatMap((line) => /^\/\/\s*\+build\s+(.*)/.exec(line)?.[1] ?? []);
  return (
    old.map((line) => `(${line.split(/\s+/).join(' || ').replaceAll(',', ' && ')})`).join(' && ') || undefined
  );
}

/** @param specs the lines of a group in brackets, or the one line of a plain declaration */
function valuesIn(
  tokens: Tokens,
  keyword: Declaration['keyword'],
  specs: readonly Range[],
): Omit<Declaration, 'directives'>[] {
  let lastWithValue: Range | undefined;
  return specs.map((spec, place) => {
    const names = [tokens.text(spec.from)];
    for (let at = spec.from + 1; tokens.text(at) === ','; at += 2) names.push(tokens.text(at + 1));
    const repeats = tokens.find(spec, '=') === spec.to;
    if (!repeats) lastWithValue = spec;
    const isSeries = keyword === 'const' && (repeats || / iota\b/.test(tokens.join(spec)));
    return { ...spec, keyword, names, series: isSeries ? { ...(lastWithValue ?? spec), place } : undefined };
  });
}

function functionIn(tokens: Tokens, { from, to }: Range): Omit<Declaration, 'directives'> {
  const isMethod = tokens.text(from + 1) === '(';
  const inside = isMethod ? tokens.inside(from + 1) : undefined;
  const typeEnd = inside && tokens.find(inside, '[', ',');
  const open = tokens.at(to - 1).pair;
  const hasBody = tokens.text(open) === '{' && !/^(?:struct|interface)$/.test(tokens.text(open - 1));
  return {
    from,
    to,
    keyword: 'func',
    names: [tokens.text(isMethod ? tokens.after(from + 1) : from + 1)],
    receiver: inside && tokens.all.slice(inside.from, typeEnd).findLast(({ kind }) => kind === 'name')?.text,
    body: hasBody ? open : undefined,
    takesM: !isMethod && tokens.text(tokens.after(from + 2) - 2) === 'M',
  };
}

/** The opening braces of the function literals in a range, those inside others included. */
export function literalsIn(tokens: Tokens, { from, to }: Range): number[] {
  const bodies: number[] = [];
  for (let at = from; at < to; at++) {
    if (tokens.text(at) !== 'func' || tokens.text(at + 1) !== '(') continue;
    // In `[]func(){…}` the braces hold elements.
    const isType = /^(?:\]|\*|chan)$/.test(tokens.text(at - 1));
    let end = at + 1;
    while (tokens.isName(end) || /^(?:[.*([]|<-)$/.test(tokens.text(end)))
      end = tokens.after(/^(?:struct|interface)$/.test(tokens.text(end)) ? end + 1 : end);
    if (!isType && tokens.text(end) === '{') bodies.push(end);
    at = end - 1;
  }
  return bodies;
}

/** `go test` runs it, if it is in a test file. An example with no output to compare is only compiled. */
export function isTest(declaration: Declaration): boolean {
  const { keyword, receiver, names, directives } = declaration;
  const [name = ''] = names;
  if (keyword !== 'func' || receiver || isTestMain(declaration)) return false;
  if (/^Example(?!\p{Ll})/u.test(name)) return directives.some((comment) => /output:/i.test(comment));
  return /^(?:Test|Fuzz)(?!\p{Ll})/u.test(name);
}

/** It runs the package's tests. A `TestMain` that takes a `*testing.T` is a test like any other. */
export function isTestMain({ names, takesM }: Declaration): boolean {
  return names[0] === 'TestMain' && takesM === true;
}

/** The name by which code means an import. Without an alias it is a guess, from how packages are usually named. */
export function importedName({ path, alias }: GoFile['imports'][number]): string {
  return alias ?? path.replace(/[./]v\d+$/, '').replace(/^.*\/(?:go-)?|[-.]go$/g, '');
}

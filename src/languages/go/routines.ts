// The functions of a Go file as a trace tells them apart. The anatomy and the tracer both count them here.
import { createNamer } from '../anatomy.ts';
import { type FillingSyntax, findFillings } from '../brace-fillings.ts';
import type { Range, Tokens } from '../brace-tokens.ts';
import { type Declaration, type GoFile, literalsIn } from './syntax.ts';

/** A function with the literals inside it, or a literal in a variable's value. */
export interface GoRoutine extends Range {
  id: string;
  declaration: Declaration;
  /** The opening brace of each way into it. */
  entries: number[];
  /** The positions at which it starts on a result that is kept. */
  fillings: number[];
  /** The functions that it hands by name to something which calls them once. */
  wraps: string[];
}

const RUNS_ONCE = /^(?:Do|Once(?:Func|Values?))$/;

const GO: FillingSyntax = {
  checkAt(tokens, at, body) {
    let open = tokens.find({ from: at, to: body.to }, '{');
    // A brace in the condition is followed by more of the condition.
    while (open < body.to && !isBlockEnd(tokens, open, body))
      open = tokens.find({ from: tokens.after(open), to: body.to }, '{');
    const block = open < body.to ? tokens.inside(open) : { from: body.to, to: body.to };
    return { condition: { from: at + 1, to: open }, block, end: block.to + 1 };
  },
  declares(tokens, at) {
    if (tokens.text(at - 1) === '.') return false;
    const isParameter =
      /^[(,]$/.test(tokens.text(at - 1)) && (tokens.isName(at + 1) || tokens.text(at + 1) === '*');
    let end = at + 1;
    while (tokens.text(end) === ',' && tokens.isName(end + 1)) end += 2;
    return isParameter || tokens.text(end) === ':=' || tokens.text(at - 1) === 'var';
  },
  mayBeGlobal: () => true,
  builtIn: /^(?:make|new|len|cap|append|copy|delete|panic|string|func|R?Lock|R?Unlock)$/,
};

export function routinesOf({ tokens, declarations }: GoFile): GoRoutine[] {
  const nameOf = createNamer();
  return declarations.flatMap((declaration): GoRoutine[] => {
    const { keyword, names, receiver, body } = declaration;
    const create = (id: string, range: Range, open: number): GoRoutine => {
      const inside = tokens.inside(open);
      const entries = [open, ...literalsIn(tokens, inside)];
      const once = entries.filter((entry) => isRunOnce(tokens, entry)).map((entry) => entry + 1);
      const fillings = [...new Set([...once, ...findFillings(tokens, range, inside, GO)])];
      return { ...range, id: nameOf(id), declaration, entries, fillings, wraps: wrapsIn(tokens, inside) };
    };
    const name = `${receiver ? `${receiver}.` : ''}${names[0]}`;
    if (body !== undefined) return [create(name, { from: declaration.from, to: declaration.to }, body)];
    if (keyword !== 'var') return [];
    const literals: GoRoutine[] = [];
    for (const open of literalsIn(tokens, declaration))
      if (open >= (literals.at(-1)?.to ?? 0))
        literals.push(create(name, { from: open, to: tokens.after(open) }, open));
    const wraps = literals.length === 0 ? wrapsIn(tokens, declaration) : [];
    // `var limit = sync.OnceValue(load)` has no code of its own, but needs a routine to keep the result.
    const { to } = declaration;
    return wraps.length > 0
      ? [{ from: to, to, id: nameOf(name), declaration, entries: [], fillings: [], wraps }]
      : literals;
  });
}

/** As in `once.Do(func() {…})`, `sync.OnceValue(func() T {…})` and `sync.Pool{New: func() any {…}}`. */
function isRunOnce(tokens: Tokens, open: number): boolean {
  let keyword = open - 1;
  while (keyword > 0 && tokens.text(keyword) !== 'func')
    keyword = Math.min(tokens.at(keyword).pair, keyword) - 1;
  const [name, sign] = [tokens.text(keyword - 2), tokens.text(keyword - 1)];
  return sign === '(' ? RUNS_ONCE.test(name) : name === 'New' && /^[:=]$/.test(sign);
}

/** A `sync.Once` may have any name, so every `Do` counts. Only an argument that names a function has any effect. */
function wrapsIn(tokens: Tokens, range: Range): string[] {
  return tokens.positions(range).flatMap((at) => {
    if (!RUNS_ONCE.test(tokens.text(at)) || tokens.text(at + 1) !== '(') return [];
    return /^(?:\w+ \. )*(\w+)$/.exec(tokens.join(tokens.inside(at + 1)))?.[1] ?? [];
  });
}

function isBlockEnd(tokens: Tokens, open: number, body: Range): boolean {
  const next = tokens.after(open);
  if (next >= body.to || /^(?:else|\})$/.test(tokens.text(next))) return true;
  // A semicolon that was written out ends the `if`'s first statement.
  return tokens.text(next) === ';' && tokens.at(next + 1).line > tokens.at(next).line;
}

// Calls whose arguments narrow what they can depend on: `open("a.txt")` reads one file, not any.
import type { Ability, Import } from '../outline.ts';
import { abilitiesOfCommand } from '../programs.ts';
import { afterChain, chainAt, closerOf, itemsIn, literalOf } from './brackets.ts';
import { abilitiesOfName } from './library.ts';
import type { Token } from './tokens.ts';

export interface Narrowed {
  can: Ability[];
  imports?: Import[];
}

/** The programs that variables were set to, as in `bash = shutil.which("bash")`. Undefined if set to more. */
export type Programs = ReadonlyMap<string, string | undefined>;

const IMPORTS_BY_NAME =
  /^(?:__import__|importlib\.(?:import_module|__import__|util\.find_spec)|pytest\.importorskip)$/;
const READS_A_RESOURCE = /^(?:importlib[._]resources\.\w+|pkgutil\.get_data)$/;
const STARTS_A_COMMAND = /^(?:subprocess\.\w+|os\.(?:system|popen))$/;
const GLOBS = /(?:^|\.)(?:i|r)?glob$/;
const READS_ONE_PATH = /^(?:open|io\.open|codecs\.open|os\.path\.(?:exists|isfile))$/;
/** A path that is known for one among any other strings, or that lies outside the repository. */
const EVIDENT_PATH = /^\/|^[\w./-]*\.[A-Za-z]\w{0,11}$/;

/** @param after the position of the token after the name */
export function narrowUse(
  name: string,
  tokens: readonly Token[],
  after: number,
  programs: Programs,
): Narrowed | undefined {
  const next = tokens[after]?.text;
  if (name === 'sys.modules' || name.startsWith('sys.modules.')) return narrowModuleTable(tokens, after);
  if (next !== '(') return undefined;
  const args = itemsIn(tokens, after);
  const [first = []] = args;
  // Given nothing, these mean the working directory.
  if (args.length === 0 && name === 'pathlib.Path') return { can: ['roam'] };
  if (args.length === 0 && /^os\.(?:listdir|scandir)$/.test(name)) return { can: ['list', 'roam'] };
  const loaded = name === '__import__' && args.length === 1 && literalOf(first);
  if (loaded) {
    // This gives the top package, and so whatever else of it is loaded.
    const taken = attributesAfter(loaded.replace(/\..*/, ''), tokens, after);
    return { can: [], imports: [{ specifier: loaded, whole: true }, ...taken] };
  }
  if (IMPORTS_BY_NAME.test(name)) return narrowImport(args);
  const holder = READS_A_RESOURCE.test(name) && literalOf(first);
  if (holder) return { can: abilitiesOfName(name) ?? [], imports: [{ specifier: holder }] };
  if (STARTS_A_COMMAND.test(name)) return { can: abilitiesOfCommand(commandOf(first, programs)) };
  if (READS_ONE_PATH.test(name) && EVIDENT_PATH.test(literalOf(first) ?? '')) return { can: [] };
  // The pattern is among the code's paths, and says which files can be found.
  const endsInExtension = /\*[^/]*\.\w+$/.test(first.findLast(({ body }) => body !== undefined)?.body ?? '');
  return GLOBS.test(name) && endsInExtension ? { can: ['read'] } : undefined;
}

/** For a use of `sys.modules`. */
function narrowModuleTable(tokens: readonly Token[], after: number): Narrowed | undefined {
  const next = tokens[after]?.text;
  if (next !== '[' && next !== '(') return isMembership(tokens, after) ? { can: [] } : undefined;
  const [key] = itemsIn(tokens, after);
  if (key?.length === 1 && key[0]?.text === '__name__') return { can: ['reflect'] };
  const specifier = literalOf(key);
  if (!specifier) return undefined;
  return {
    can: [],
    imports: [{ specifier, kind: 'mention', whole: true }, ...attributesAfter(specifier, tokens, after)],
  };
}

/** What is taken from a module that the brackets at `open` give. It may be a module in turn. */
function attributesAfter(module: string, tokens: readonly Token[], open: number): Import[] {
  const end = closerOf(tokens, open);
  if (tokens[end + 1]?.text !== '.') return [];
  return [{ specifier: [module, ...chainAt(tokens, end + 2)].join('.'), kind: 'mention', whole: true }];
}

/** `"name" in sys.modules`, as opposed to `for name in sys.modules`. */
function isMembership(tokens: readonly Token[], after: number): boolean {
  const [subject, keyword] = [tokens[after - 5], tokens[after - 4]];
  return keyword?.text === 'in' && (subject?.kind === 'string' || subject?.text === 'not');
}

function narrowImport([name = [], ...rest]: Token[][]): Narrowed | undefined {
  const pattern = patternOf(name);
  if (pattern === undefined) return undefined;
  const anchor = rest[0]?.slice(rest[0][1]?.text === '=' ? 2 : 0);
  const isOwnPackage = anchor?.length === 1 && anchor[0]?.text === '__package__';
  let specifier = pattern;
  if (pattern.startsWith('.') && name[0]?.body?.startsWith('.') && !isOwnPackage) {
    const parent = anchor?.length === 1 && anchor[0]?.text === '__name__' ? '__name__' : literalOf(anchor);
    if (parent === undefined || pattern.startsWith('..')) return undefined;
    specifier = parent === '__name__' ? pattern : parent + pattern;
  }
  const computed = specifier.indexOf('*');
  if (computed < 0) return { can: [], imports: [{ specifier, whole: true }] };
  const parent = specifier.slice(0, specifier.lastIndexOf('.', computed) + 1).replace(/(?<=\w)\.$/, '');
  return parent ? { can: [], imports: [{ specifier: parent, kind: 'glob', whole: true }] } : undefined;
}

/** A module's name with `*` for its computed parts. Only how it starts is certain. */
function patternOf(expression: readonly Token[]): string | undefined {
  const [first, second] = expression;
  if (first?.body === undefined) return undefined;
  const isJoined = second === undefined || ['+', '%', '.'].includes(second.text);
  if (!isJoined || expression.some(({ text }) => text === 'if' || text === 'or')) return undefined;
  if (second?.text === '.' && expression[2]?.text !== 'format') return undefined;
  const lead = first.fields?.[0]?.length === 1 ? first.fields[0][0]?.text : undefined;
  // In a package's __init__.py both names are the package; elsewhere `__name__` has no modules below it.
  const isRelative = (lead === '__package__' || lead === '__name__') && first.body.startsWith('{}.');
  const text = (isRelative ? first.body.slice(2) : first.body).replace(/[{%].*/s, '*');
  return second ? `${text}*` : text;
}

function commandOf(expression: readonly Token[], programs: Programs): (string | undefined)[] {
  const isList = /^[[(]$/.test(expression[0]?.text ?? '');
  return (isList ? itemsIn(expression, 0) : [expression]).map(
    (word) => literalOf(word) ?? (word.length === 1 ? programs.get(word[0]?.text ?? '') : undefined),
  );
}

/** Notes `name = shutil.which("program")`, and forgets the name if it is set to anything else. */
export function noteProgram(tokens: readonly Token[], programs: Map<string, string | undefined>): void {
  const name = tokens[0]?.text ?? '';
  if (tokens[1]?.text !== '=') return;
  const chain = chainAt(tokens, 2);
  const open = afterChain(2, chain);
  const isLookup = chain.at(-1) === 'which' && tokens.length === open + 3;
  if (isLookup && !programs.has(name)) programs.set(name, tokens[open + 1]?.body);
  else programs.set(name, undefined);
}

/** True for a statement that goes up further than from `__file__` to its folder. */
export function leavesOwnFolder(tokens: readonly Token[]): boolean {
  let levels = 0;
  for (let at = 0; at < tokens.length; at++) {
    const { text } = tokens[at] as Token;
    if (text === 'parents') return true;
    if (text === 'parent' || text === 'dirname') levels++;
    else if (text === '__file__') levels--;
  }
  return levels > 0;
}

const JOINS_PATHS = /^(?:join|joinpath|Path|PurePath|files|chdir)$/;

/** The strings beside a `/`, and those that are given to a function which builds a path. */
export function pathPartsIn(tokens: readonly Token[]): string[] {
  const parts: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const { body, text } = tokens[at] as Token;
    const next = tokens[at + 1]?.text;
    if (body !== undefined && (next === '/' || tokens[at - 1]?.text === '/')) parts.push(body);
    if (next === '(' && JOINS_PATHS.test(text))
      parts.push(...itemsIn(tokens, at + 1).flatMap((item) => literalOf(item) ?? []));
  }
  return parts;
}

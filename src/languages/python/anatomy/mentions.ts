// The names that a run of tokens depends on.
import { REACHES } from '../../anatomy.ts';
import type { Import } from '../../outline.ts';
import { afterChain, chainAt, closerOf, depthChange, itemsIn, literalOf } from '../brackets.ts';
import { variablesIn } from '../quoted-names.ts';
import { KEYWORDS, type Token } from '../tokens.ts';

const TAKES_A_NAME = /^(?:getattr|hasattr|setattr|delattr|getattr_static)$/;
const SPELLS_NAMES = /^(?:attrgetter|methodcaller)$/;
const LISTS_MEMBERS =
  /^(?:dir|vars|getmembers(?:_static)?|classify_class_attrs|__dict__|__getattribute__|create_autospec|help|(?:render_|write)?doc|register_instance|testmod|DocTest\w+|loadTestsFrom\w+)$/;
const WATCHES_IMPORTS = /^(?:modules|meta_path|ModuleFinder)$/;
const READS_NOTES =
  /^(?:__annotations__|get_type_hints|get_annotations|signature|getfullargspec|help|(?:make_)?dataclass)$/;
const READS_DOCS = /^(?:__doc__|getdoc|help)$/;
const REACHES_OWN_NAMES = /^(?:globals|eval|exec)$/;
const REACHES_ANY_MODULE = /^(?:f_globals|__globals__|getmodule)$/;
/** They look at a class and keep nothing of it. */
const ONLY_LOOKS = /^(?:isinstance|issubclass|super|raises|warns)$/;
const COMPARES = /^(?:is|not|==|!=|except|raise)$/;

export interface Scope {
  /** The names that imports bind, anywhere in the file. */
  imported: ReadonlySet<string>;
  /** Those that a function imports for itself, with the name that each has at home. */
  importedLocally: ReadonlyMap<string, string[]>;
  hasStar: boolean;
}

/** The last word of what an import binds a name to. */
export function wordImported({ specifier }: Import, imported: string): string {
  return imported || specifier.slice(specifier.lastIndexOf('.') + 1);
}

export function mentionsIn(tokens: readonly Token[], scope: Scope, found = new Set<string>()): Set<string> {
  const isPattern = tokens[0]?.text === 'case';
  let looksUntil = tokens[0]?.text === 'except' ? tokens.length : -1;
  for (let at = 0, depth = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    depth += depthChange(token);
    for (const field of token.fields ?? []) mentionsIn(field, scope, found);
    // As the target of a patch.
    if (token.body && /^(?:(?:builtins\.)?__import__|sys\.modules)$/.test(token.body))
      found.add(REACHES.imports);
    for (const name of variablesIn(token.body ?? '')) addChain([name], false, true, scope, found);
    if (token.kind !== 'name' || KEYWORDS.has(token.text)) continue;
    const previous = tokens[at - 1]?.text ?? '';
    if (previous === 'def' || previous === 'class') continue;
    const chain = chainAt(tokens, at);
    const after = afterChain(at, chain);
    const next = tokens[after]?.text ?? '';
    if (depth > 0 && next === '=' && chain.length === 1 && (previous === '(' || previous === ',')) {
      if (isPattern) found.add(`.${token.text}`);
      continue;
    }
    const isHeld = next !== '(' && at > looksUntil && !COMPARES.test(previous) && !COMPARES.test(next);
    addChain(chain, previous === '.', isHeld, scope, found);
    addReach(chain, tokens, after, found);
    if (reachesOwnNames(chain, tokens, at, scope)) found.add(REACHES.ownNames);
    if (next === '(' && ONLY_LOOKS.test(chain.at(-1) ?? '')) looksUntil = closerOf(tokens, after);
    at = after - 1;
  }
  return found;
}

function addChain(
  chain: string[],
  isAttribute: boolean,
  isHeld: boolean,
  scope: Scope,
  found: Set<string>,
): void {
  const [root = ''] = chain;
  const mayBeModule = !isAttribute && (scope.hasStar || scope.imported.has(root));
  chain.forEach((word, index) => {
    const following = chain[index + 1];
    const add = (mention: string): void => {
      found.add(mention);
      if (following === undefined ? isHeld : following.startsWith('__')) found.add(`&${mention}`);
    };
    if (index > 0 || isAttribute) {
      add(`.${word}`);
      if (mayBeModule) add(`:${word}`);
      return;
    }
    add(word);
    for (const atHome of scope.importedLocally.get(word) ?? (scope.hasStar ? [word] : [])) add(`:${atHome}`);
  });
}

function addReach(chain: string[], tokens: readonly Token[], after: number, found: Set<string>): void {
  const last = chain.at(-1) ?? '';
  const isCall = tokens[after]?.text === '(';
  for (const word of chain) {
    if (LISTS_MEMBERS.test(word) && (isCall || word.startsWith('__'))) found.add(REACHES.members);
    if (READS_NOTES.test(word) && (isCall || word.startsWith('__'))) found.add(REACHES.notes);
    const isRead = word !== last || tokens[after]?.text !== '=';
    if (READS_DOCS.test(word) && isRead && (isCall || word.startsWith('__'))) found.add(REACHES.docs);
    if (WATCHES_IMPORTS.test(word) || (word === '__import__' && !isCall)) found.add(REACHES.imports);
    if (REACHES_ANY_MODULE.test(word)) found.add(REACHES.anyModule);
  }
  if (chain[0] === 'request' && chain[1] === 'module') found.add(REACHES.anyModule);
  if (chain.includes('modules') && tokens[after - 2 * chain.length]?.text !== 'in')
    found.add(moduleLookedUp(chain, tokens, after));

  if (!isCall || !(TAKES_A_NAME.test(last) || SPELLS_NAMES.test(last))) return;
  const items = itemsIn(tokens, after);
  for (const item of TAKES_A_NAME.test(last) ? items.slice(1, 2) : items) {
    const names = literalOf(item)?.split('.');
    for (const name of names ?? []) found.add(`.${name}`).add(`&.${name}`);
    if (!names) found.add(REACHES.members);
    if (names?.some((name) => READS_NOTES.test(name))) found.add(REACHES.notes);
    if (names?.some((name) => READS_DOCS.test(name))) found.add(REACHES.docs);
  }
}

function reachesOwnNames(chain: string[], tokens: readonly Token[], at: number, scope: Scope): boolean {
  const [root = '', last = '', after] = [chain[0], chain.at(-1), afterChain(at, chain)];
  const takesNothing = tokens[after]?.text === '(' && tokens[after + 1]?.text === ')';
  const isNamed = REACHES_OWN_NAMES.test(last) || (takesNothing && /^(?:vars|locals|dir)$/.test(last));
  if (!isNamed || tokens[at - 1]?.text === '.') return false;
  // `builtins.eval` and `pandas.eval` see their caller's names, unlike a method such as `model.eval`.
  if (chain.length > 1) return scope.imported.has(root) || root === '__builtins__';
  return !takesNothing || !isArgumentOfImport(tokens, at);
}

/** `__import__` takes `globals()` only to learn the package. */
function isArgumentOfImport(tokens: readonly Token[], at: number): boolean {
  const callee = tokens.findLastIndex(({ text }, index) => index < at && text === '__import__');
  return (
    callee >= 0 && itemsIn(tokens, callee + 1).some((item) => item[0] === tokens[at] && item.length === 3)
  );
}

/** What `sys.modules[key]` may be. */
function moduleLookedUp(chain: string[], tokens: readonly Token[], after: number): string {
  if (!/^(?:_?sys|modules)$/.test(chain[0] ?? '')) return '.modules';
  const [key] = /^[[(]$/.test(tokens[after]?.text ?? '') ? itemsIn(tokens, after) : [];
  if (key?.length === 1 && key[0]?.text === '__name__') return REACHES.ownNames;
  const name = literalOf(key)?.split('.').at(-1);
  return name === undefined ? REACHES.anyModule : `&:${name}`;
}

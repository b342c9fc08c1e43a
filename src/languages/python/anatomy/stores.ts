// What the statements of a function store beyond the life of one call.
import { namesBoundBy } from '../../outline.ts';
import { afterChain, chainAt, findOutermost, itemsIn, literalOf, splitOutermost } from '../brackets.ts';
import { importsOf } from '../imports.ts';
import { declarationOf, type Statement } from '../statements.ts';
import { KEYWORDS, type Token } from '../tokens.ts';
import { bindsOf } from './names.ts';
import { type Definition, ownStatements } from './routines.ts';

const STORING_METHOD =
  /^(?:setdefault|set|put|add|append(?:left)?|extend|update|insert|store|register|save|push)$/;
const AUGMENTED = /^(?:[-+|&^]|<<|>>)=$/;

export interface Store {
  /** The variable or attribute that it goes to. */
  word: string;
  isPerObject?: true;
  /** The mentions by which other code can read it. */
  names: string[];
}

export interface Surroundings {
  /** The module's top-level names. */
  globals: ReadonlySet<string>;
  /** The names of the standard library, whose state no function of the project fills for another. */
  standard: ReadonlySet<string>;
  /** The attributes that some method of the file sets on its object. Any other may belong to the class. */
  ownAttributes: ReadonlySet<string>;
}

/** One list for each statement of `body`. */
export function storesIn(
  { statement, isMethod }: Definition,
  body: Statement[],
  around: Surroundings,
): Store[][] {
  const declaration = declarationOf(statement);
  if (!declaration) return body.map(() => []);
  // A `finally` clause puts back what was there.
  const undoing = new Set(
    body.flatMap((inner) => (inner.tokens[0]?.text === 'finally' ? ownStatements(inner) : [])),
  );
  const parameters = itemsIn(statement.tokens, declaration.open);
  const self = isMethod ? parameters[0]?.[0]?.text : undefined;
  const isClassMethod = self === 'cls' || self === 'mcs' || declaration.name === '__new__';
  const isFirstInit = declaration.name === '__init__' && !checksBeforeSetting(body, self);
  const declared = (keyword: string): Set<string> =>
    wordsOf(body.flatMap(({ tokens }) => (tokens[0]?.text === keyword ? tokens : [])));
  const [global, nonlocal] = [declared('global'), declared('nonlocal')];
  // A default such as `cache={}` is made once.
  const isFresh = (parameter: Token[]): boolean =>
    !/^[[{]$/.test(parameter[findOutermost(parameter, '=') + 1]?.text ?? '');
  const locals = new Set(
    parameters.filter(isFresh).map((tokens) => tokens.find(({ kind }) => kind === 'name')?.text),
  );
  const aliases = new Map<string, string[]>();

  const isShared = (attribute: string): boolean =>
    attribute !== '' && attribute !== '__dict__' && !around.ownAttributes.has(attribute);
  const storeOnSelf = ([attribute = '', inner = '']: string[], isItem: boolean): Store[] => {
    if (isClassMethod || attribute === '__class__') {
      const word = attribute === '__class__' ? inner : attribute;
      return [{ word, names: [`.${word}`] }];
    }
    if (isItem && !inner && isShared(attribute)) return [{ word: attribute, names: [] }];
    return isFirstInit ? [] : [{ word: attribute || (self as string), isPerObject: true, names: [] }];
  };
  const storeTo = ([first = '', ...rest]: string[], isItem: boolean): Store[] => {
    const isRebinding = !isItem && rest.length === 0;
    const aliased = isRebinding ? undefined : aliases.get(first);
    const [root = '', ...attributes] = [...(aliased ?? [first]), ...rest];
    if (root === self && !isRebinding) return storeOnSelf(attributes, isItem);
    if (!global.has(root) && !nonlocal.has(root) && (isRebinding || locals.has(root))) return [];
    if (around.standard.has(root)) return [];
    const word = attributes.find((attribute) => attribute && !attribute.startsWith('__')) ?? root;
    if (!global.has(root) && !around.globals.has(root)) return [{ word, names: [] }];
    return [{ word, names: word === root ? bindsOf(root) : [`.${word}`, `:${word}`] }];
  };

  return body.map((inner) => {
    if (undoing.has(inner)) return [];
    const { tokens } = inner;
    const targets = targetsIn(tokens);
    const found = [
      ...targets.flatMap((target) => storeTo(chainOf(target), target.at(-1)?.text === ']')),
      ...namesBoundBy(importsOf(tokens) ?? []).flatMap((name) => storeTo([name], false)),
      ...containersFilledBy(tokens).flatMap((chain) => storeTo(chain, true)),
    ];
    const value = tokens.slice(tokens.findLastIndex(({ text }) => text === '=') + 1);
    const chain = chainAt(value, 0);
    const isAlias = afterChain(0, chain) === value.length && !KEYWORDS.has(chain[0] ?? '');
    for (const name of namesBoundIn(tokens)) {
      locals.add(name);
      if (isAlias && !global.has(name)) aliases.set(name, chain);
    }
    // A value made from the one before it is a state that moves on, and no saved result.
    const isUpdate = ({ word, isPerObject }: Store): boolean =>
      isPerObject === true &&
      targets.length > 0 &&
      (value.length === tokens.length || wordsOf(value).has(word));
    const isChecked = value.some(({ text }) => text === 'or' || text === 'else');
    return found.filter(
      (store) => !isUpdate(store) || isChecked || targets.some((target) => target.at(-1)?.text === ']'),
    );
  });
}

/** A singleton's `__init__` runs on the same object again and again, and so begins by asking what it holds. */
function checksBeforeSetting(body: readonly Statement[], self: string | undefined): boolean {
  const isCheck = ({ tokens }: Statement): boolean =>
    tokens[0]?.text === 'if' && tokens.some(({ text }) => text === self);
  const sets = ({ tokens }: Statement): boolean => targetsIn(tokens).some(([root]) => root?.text === self);
  const first = body.find((statement) => isCheck(statement) || sets(statement));
  return first !== undefined && isCheck(first);
}

/** The variables that an assignment, a loop or an `as` gives a value. */
export function namesBoundIn(tokens: readonly Token[]): string[] {
  const isLoop = tokens[0]?.text === 'for' || tokens[1]?.text === 'for';
  const plainTargets = targetsIn(tokens).filter(
    (target) => !target.some(({ text }) => text === '.' || text === '['),
  );
  return [
    ...wordsOf(isLoop ? tokens.slice(0, findOutermost(tokens, 'in')) : plainTargets.flat()),
    ...tokens.flatMap(({ text }, at) =>
      tokens[at - 1]?.text === 'as' || tokens[at + 1]?.text === ':=' ? text : [],
    ),
  ];
}

export function targetsIn(tokens: readonly Token[]): Token[][] {
  const augmented = tokens.findIndex(({ text }) => AUGMENTED.test(text));
  const sides = augmented > 0 ? [tokens.slice(0, augmented)] : splitOutermost(tokens, '=').slice(0, -1);
  return sides.flatMap((side) => splitOutermost(splitOutermost(side, ':')[0] ?? [], ','));
}

/** Names, and the text of strings, which may be names too. */
export function wordsOf(tokens: readonly Token[]): Set<string> {
  const texts = tokens.flatMap(({ kind, text, body }) => (kind === 'name' ? text : (body ?? [])));
  return new Set(texts.filter((text) => !KEYWORDS.has(text)));
}

/** `type(self).x` reads as `self.__class__.x`. */
function chainOf(target: readonly Token[]): string[] {
  const [first, , argument] = target;
  if (first?.text === 'type' && argument) return [argument.text, '__class__', ...chainAt(target, 5)];
  return first?.text === '(' ? chainAt(target, 1) : chainAt(target, 0);
}

function containersFilledBy(tokens: readonly Token[]): string[][] {
  const containers: string[][] = [];
  tokens.forEach(({ text }, at) => {
    if (tokens[at + 1]?.text !== '(') return;
    // `monkeypatch.setattr` is undone when its test ends.
    if ((text === 'setattr' && tokens[at - 1]?.text !== '.') || text === '__setattr__') {
      const [object = [], name] = itemsIn(tokens, at + 1);
      containers.push([...chainOf(object), literalOf(name) ?? '__dict__', '']);
    } else if (tokens[at - 1]?.text === '.' && STORING_METHOD.test(text) && tokens[at + 2]?.text !== 'self') {
      let start = at;
      while (tokens[start - 1]?.text === '.' && tokens[start - 2]?.kind === 'name') start -= 2;
      // Where its result is used, such a method makes a new value and stores nothing.
      const chain = chainAt(tokens, text === 'setdefault' && start < at ? start : 0);
      if (chain.at(-1) === text) containers.push(chain.slice(0, -1));
      else if (tokens[afterChain(0, chain)]?.text === '[' && findOutermost(tokens, '=') < 0)
        containers.push(chain);
    }
  });
  return containers.filter(([root]) => root !== undefined && !KEYWORDS.has(root));
}

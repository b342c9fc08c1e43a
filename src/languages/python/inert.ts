// Decorators and bases that neither keep nor call what they are given.
import { words } from '../ability-table.ts';
import { chainAt } from './brackets.ts';
import { importsOf } from './imports.ts';
import { isStandard } from './library.ts';
import { declarationOf, type Statement } from './statements.ts';
import type { Token } from './tokens.ts';

export const DECORATORS = new Set(
  words(`staticmethod classmethod property cached_property abstractmethod overload override final contextmanager
    asynccontextmanager lru_cache cache dataclass total_ordering runtime_checkable unique`),
);
export const PROPERTY_PARTS = new Set(words('setter getter deleter'));
const BASES = new Set(
  words(`object dict list set frozenset tuple str bytes int float Exception BaseException ValueError TypeError
    KeyError RuntimeError OSError LookupError Warning UserWarning DeprecationWarning ABC Generic Protocol
    NamedTuple TypedDict`),
);

export interface Inert {
  /** @param member the name of the method or inner class that it decorates */
  decorator(expression: readonly Token[], member: string | undefined): boolean;
  base(expression: readonly Token[]): boolean;
  /** It is built in, or was imported from the standard library. */
  isStandardName(chain: string[]): boolean;
}

/** A name counts only where it is the standard library's: a project's own `override` may fill a registry. */
export function inertIn(module: readonly Statement[]): Inert {
  const standard = new Set<string>();
  const others = new Set<string>();
  const noteNames = (block: readonly Statement[]): void => {
    for (const statement of block) {
      const { tokens, body } = statement;
      const name =
        declarationOf(statement)?.name ??
        (/^[=:]$/.test(tokens[1]?.text ?? '') ? tokens[0]?.text : undefined);
      if (name !== undefined) others.add(name);
      else if (body) noteNames(body);
      for (const { specifier, names = [] } of importsOf(tokens) ?? []) {
        const home = isStandard(specifier) || specifier === 'typing_extensions' ? standard : others;
        for (const [local] of names) home.add(local);
      }
    }
  };
  noteNames(module);
  const isStandardName = ([root = '', attribute]: string[]): boolean =>
    !others.has(root) && (attribute === undefined || standard.has(root));

  return {
    isStandardName: (chain) =>
      isStandardName(chain) && (standard.has(chain[0] ?? '') || /^[a-z]/.test(chain[0] ?? '')),
    decorator: (expression, member) => {
      const chain = chainAt(expression, 0);
      const name = chain.at(-1) ?? '';
      if (member && PROPERTY_PARTS.has(name)) return chain.at(-2) === member;
      // Many projects bring their own `cached_property`, or pass on `override` for older Pythons.
      if (member && chain.length === 1 && DECORATORS.has(name)) return true;
      return DECORATORS.has(name) && isStandardName(chain);
    },
    base: (expression) => {
      const chain = chainAt(expression, 0);
      return BASES.has(chain.at(-1) ?? '') && isStandardName(chain);
    },
  };
}

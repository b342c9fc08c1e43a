import type { Import } from '../outline.ts';
import { splitOutermost } from './brackets.ts';
import type { Token } from './tokens.ts';

/** The imports of an `import` or `from` statement; undefined for any other. */
export function importsOf(statement: readonly Token[]): Import[] | undefined {
  const isLazy = statement[0]?.text === 'lazy' && /^(?:import|from)$/.test(statement[1]?.text ?? '');
  const tokens = isLazy ? statement.slice(1) : statement;
  if (tokens[0]?.text === 'import') return clausesOf(tokens.slice(1)).flatMap(moduleImport);
  if (tokens[0]?.text !== 'from') return undefined;

  const keyword = tokens.findIndex(({ text }) => text === 'import');
  const specifier = joined(tokens.slice(1, keyword));
  const clauses = clausesOf(tokens.slice(keyword + 1).filter(({ text }) => text !== '(' && text !== ')'));
  if (clauses[0]?.name === '*') return [{ specifier, star: true }];
  return [{ specifier, names: clauses.map(({ name, alias }) => [alias ?? name, name]) }];
}

interface Clause {
  name: string;
  alias?: string;
}

function clausesOf(tokens: readonly Token[]): Clause[] {
  return splitOutermost(tokens, ',').map((clause) =>
    clause.at(-2)?.text === 'as'
      ? { name: joined(clause.slice(0, -2)), alias: clause.at(-1)?.text }
      : { name: joined(clause) },
  );
}

/** `import a.b` loads `a.b` but binds `a`. */
function moduleImport({ name, alias }: Clause): Import[] {
  const [top = name] = name.split('.');
  if (alias || top === name) return [{ specifier: name, names: [[alias ?? name, '']] }];
  return [{ specifier: name }, { specifier: top, names: [[top, '']] }];
}

function joined(tokens: readonly Token[]): string {
  return tokens.map(({ text }) => text).join('');
}

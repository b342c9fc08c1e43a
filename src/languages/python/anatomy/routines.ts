// The bodies of a module's functions, each without those nested in it.
import { digest } from '../../../system/files.ts';
import { createNamer, type Routine } from '../../anatomy.ts';
import type { Import } from '../../outline.ts';
import { canonicalTokens } from '../canonical.ts';
import { importsOf } from '../imports.ts';
import { annotationsOf, parametersOf } from '../parameters.ts';
import { isDocstring } from '../phases.ts';
import { declarationOf, type Statement } from '../statements.ts';
import type { Token } from '../tokens.ts';
import { mentionsIn, type Scope, wordImported } from './mentions.ts';

/** What some statements amount to, with the bodies of their functions left out. */
export interface Summary {
  text: string;
  mentions: Set<string>;
  routines: string[];
  /** Those that bind a top-level name, under an `if` or a `try`. */
  imports: Import[];
}

/** A function with its statements, for those who look further into it. */
export interface Definition {
  routine: Routine;
  statement: Statement;
  isMethod: boolean;
}

interface Place {
  prefix: string;
  parent?: number;
  isInClass: boolean;
}

export class Routines {
  readonly definitions: Definition[] = [];
  readonly #scope: Scope;
  readonly #name = createNamer();

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Takes note of each function in a top-level statement, or in a member of the class `owner`. */
  summarise(statement: Statement, owner?: string, withAnnotations = true): Summary {
    const summary = emptySummary();
    const place = { prefix: owner ? `${owner}.` : '', isInClass: owner !== undefined };
    this.#add(summary, statement, place, withAnnotations);
    return summary;
  }

  /** Makes a routine of the statement's body, and returns its id. */
  define(name: string, statement: Statement, { prefix, parent, isInClass }: Place): string {
    const { first, last, body = [] } = statement;
    const id = this.#name(prefix + name);
    const routine: Routine = {
      id,
      parent,
      from: first,
      to: last,
      body: body[0]?.first,
      hash: '',
      mentions: [],
    };
    const inside = { prefix: `${id}.`, parent: this.definitions.length, isInClass: false };
    this.definitions.push({ routine, statement, isMethod: isInClass });
    const summary = emptySummary();
    for (const inner of docstringOf(statement) ? body.slice(1) : body) this.#add(summary, inner, inside);
    routine.hash = digest(summary.text);
    routine.mentions = [...summary.mentions];
    return id;
  }

  #add(summary: Summary, statement: Statement, place: Place, withAnnotations = true): void {
    const { tokens, decorators = [], body } = statement;
    for (const decorator of decorators) {
      summary.text += `@${canonicalTokens(decorator)}\n`;
      mentionsIn(decorator, this.#scope, summary.mentions);
    }
    summary.text += `${canonicalTokens(tokens)}\n`;
    const imports = importsOf(tokens);
    for (const part of imports ? [] : expressionsIn(statement, withAnnotations))
      mentionsIn(part, this.#scope, summary.mentions);
    for (const entry of imports ?? []) {
      if (place.parent === undefined && !place.isInClass) summary.imports.push(entry);
      else {
        summary.mentions.add(`@${wordImported(entry, '')}`);
        for (const [, imported] of entry.names ?? []) {
          summary.mentions.add(`:${wordImported(entry, imported)}`);
          if (place.isInClass) summary.mentions.add(`&:${wordImported(entry, imported)}`);
        }
      }
    }

    const declaration = declarationOf(statement);
    if (declaration?.keyword === 'def') {
      summary.text += `${docstringOf(statement)} ${isGenerator(statement)}\n`;
      summary.routines.push(this.define(declaration.name, statement, place));
    } else if (body) {
      const inside = declaration
        ? { ...place, prefix: `${place.prefix}${declaration.name}.`, isInClass: true }
        : place;
      summary.text += '{\n';
      for (const inner of body) this.#add(summary, inner, inside);
      summary.text += '}\n';
    }
  }
}

function emptySummary(): Summary {
  return { text: '', mentions: new Set(), routines: [], imports: [] };
}

/** The names of parameters are looked up nowhere. */
function expressionsIn(statement: Statement, withAnnotations: boolean): Token[][] {
  const { tokens } = statement;
  const { keyword, open = 0 } = declarationOf(statement) ?? {};
  if (keyword !== 'def') return [tokens];
  return [
    tokens.slice(0, open),
    ...parametersOf(tokens, open).map(({ value }) => value),
    ...(withAnnotations ? annotationsOf(tokens, open) : []),
  ];
}

/** '' where it has none. */
export function docstringOf({ body }: Pick<Statement, 'body'>): string {
  const [first] = body ?? [];
  return first && isDocstring(first) ? canonicalTokens(first.tokens) : '';
}

/** Calling a generator enters nothing, so a test may depend on this without having entered the function. */
export function isGenerator(statement: Statement): boolean {
  return ownStatements(statement).some(({ tokens }) => tokens.some(({ text }) => text === 'yield'));
}

/** The statements and clauses in a body, in order, but none of those inside a nested function or class. */
export function ownStatements({ body = [] }: Statement): Statement[] {
  return body.flatMap((inner) => (declarationOf(inner) ? [] : [inner, ...ownStatements(inner)]));
}

import { words } from '../ability-table.ts';
import {
  chainOf,
  isErased,
  isGlobImport,
  type Node,
  type Parsed,
  TYPE_KEYS,
  withoutTypes,
} from './syntax.ts';

/** Comments that a runner or compiler acts on. */
const PRAGMA =
  /@(?:jest-|vitest-|vite-|jsx|flow|noflow|module-tag|group|ngInject|refresh)|^\s*(?:glsl|html|GraphQL)\s*$/;
const LAYOUT_KEYS = new Set(['start', 'end', 'raw']);
/** Syntax that some compilers and runtimes refuse, which fails the whole file wherever in it it stands. */
const OPTIONAL_SYNTAX: ReadonlySet<string> = new Set(
  words(
    'JSXElement JSXFragment TSEnumDeclaration TSParameterProperty TSTypeAssertion Decorator AccessorProperty',
  ),
);

/** Writes syntax trees as text that layout, quotes and brackets do not alter. */
export class Writer {
  readonly names = new Set<string>();
  /** What a compiler resolves while it compiles the file, in whichever function it stands. */
  readonly compiled: string[] = [];
  readonly syntax = new Set<string>();
  problem: string | undefined;
  readonly #keepsTypes: boolean;
  readonly #standIn: ((node: Node) => string | undefined) | undefined;

  /** @param standIn gives the text for a node that is not to be written out */
  constructor(keepsTypes: boolean, standIn?: (node: Node) => string | undefined) {
    this.#keepsTypes = keepsTypes;
    this.#standIn = standIn;
  }

  write(value: unknown): string {
    if (typeof value !== 'object' || value === null)
      return typeof value === 'string' ? JSON.stringify(value) : String(value);
    if (Array.isArray(value))
      return `[${value
        .map((item) => this.write(item))
        .filter(Boolean)
        .join()}]`;
    if (!('type' in value)) return JSON.stringify(value).replaceAll('\\r\\n', '\\n');
    const syntax = optionalSyntaxOf(value as Node);
    if (syntax) this.syntax.add(syntax);
    return this.#writeNode(this.#keepsTypes ? (value as Node) : withoutTypes(value as Node));
  }

  #writeNode(node: Node): string {
    if (!this.#keepsTypes && isErased(node)) return '';
    const standIn = this.#standIn?.(node);
    if (standIn !== undefined) return standIn;
    if (node.type === 'JSXText') return jsxTextOf(node.raw ?? '');
    if (node.type === 'Identifier' || node.type === 'JSXIdentifier') this.names.add(node.name);
    if (node.type === 'Literal' && 'regex' in node && node.value === null) {
      this.problem = `has a regular expression that does not compile (${node.raw})`;
    }
    let text = '';
    for (const [key, field] of Object.entries(node)) {
      if (field === null || LAYOUT_KEYS.has(key) || (!this.#keepsTypes && TYPE_KEYS.has(key))) continue;
      if (!(field instanceof RegExp)) text += `${key}:${this.write(field)} `;
    }
    const isGlob = node.type === 'CallExpression' && isGlobImport(chainOf(node.callee));
    if (node.type === 'ImportExpression' || isGlob) this.compiled.push(text);
    return `{${text}}`;
  }
}

/** JSX drops the spaces around a line break, and text that is nothing else. */
function jsxTextOf(raw: string): string {
  const text = raw.replace(/[ \t]*\r?\n[ \t\r\n]*/g, '\n');
  return text === '' || text === '\n' ? '' : JSON.stringify(text);
}

/** What decides how the whole file is compiled, once the writer has been through all of it. */
export function compilerInput(parsed: Parsed, text: string, { compiled, syntax }: Writer): unknown[] {
  return [parsed.program.hashbang?.value, pragmasOf(parsed, text), compiled, [...syntax].sort()];
}

function pragmasOf({ comments }: Parsed, text: string): string[] {
  return comments
    .filter(({ value }) => PRAGMA.test(value))
    .map(({ type, value, start }) => {
      // Jest reads only a block comment that opens the file.
      const isUnread = value.includes('@jest-') && (type !== 'Block' || text.slice(0, start).trim() !== '');
      return `${isUnread} ${value.replace(/[\s*]+/g, ' ')}`;
    });
}

function optionalSyntaxOf(node: Node): string | undefined {
  if (node.type === 'MetaProperty') return chainOf(node);
  if (node.type === 'VariableDeclaration') return node.kind.includes('using') ? node.kind : undefined;
  return OPTIONAL_SYNTAX.has(node.type) ? node.type : undefined;
}

import { addTo } from '../../model/collections.ts';
import { digest } from '../../system/files.ts';
import { words } from '../ability-table.ts';
import type { Fingerprint } from '../outline.ts';
import { COMPONENT } from './components.ts';
import { splitPhases } from './phases.ts';
import {
  chainOf,
  isErased,
  isModule,
  type Node,
  type Parsed,
  parse,
  TYPE_KEYS,
  withoutTypes,
} from './syntax.ts';

/** Comments that a runner or compiler acts on. */
const PRAGMA =
  /@(?:jest-|vitest-|vite-|jsx|flow|noflow|module-tag|group|ngInject|refresh)|^\s*(?:glsl|html|GraphQL)\s*$/;
/** They clash with the names that CommonJS hands a module, or change what importing it gives. */
const RESERVED_NAME = /^(?:module|exports|require|jest|__dirname|__filename|export (?:then|__esModule))$/;
const LAYOUT_KEYS = new Set(['start', 'end', 'raw']);
/** Syntax that some compilers and runtimes refuse, which fails the whole file wherever in it it stands. */
const OPTIONAL_SYNTAX: ReadonlySet<string> = new Set(
  words(
    'JSXElement JSXFragment TSEnumDeclaration TSParameterProperty TSTypeAssertion Decorator AccessorProperty',
  ),
);

export function fingerprintJs(text: string, dialect: string): Fingerprint {
  if (dialect === COMPONENT) return { load: digest(text.replaceAll('\r\n', '\n')), definitions: [] };
  const parsed = parse(text, dialect, true);
  const { program } = parsed;
  const { steps, lookups, deferred, exports } = splitPhases(program, text);
  const writer = new Writer(parsed.keepsTypes);

  const definitions = new Map<string, string[]>();
  for (const { name, node, shape, position } of deferred) {
    addTo(definitions, name, `${position} ${writer.write(node)}`);
    // Others may need these two as they load. A name that goes away counts as a change to the load.
    addTo(definitions, `${shape} ${name}`, '');
  }
  for (const [exported, local] of exports) {
    addTo(definitions, exported, `exports ${local}`);
    addTo(definitions, `export ${exported}`, '');
    writer.names.add(local);
  }
  const isImport = (step: Node): boolean => step.type === 'ImportDeclaration';
  const code = steps.map((step) => (isImport(step) ? '' : writer.write(step)));
  // TypeScript drops an import whose names no value uses, so their first use loads a module.
  const importsInUse = steps.map(
    (step) =>
      step.type === 'ImportDeclaration' && step.specifiers.some(({ local }) => writer.names.has(local.name)),
  );
  const imports = steps.filter(isImport).map((step) => writer.write(step));
  const problem = parsed.problem ?? writer.problem;
  if (problem) return { load: digest(text), definitions: [], problem };
  const compiled = [
    program.hashbang?.value,
    pragmasOf(parsed, text),
    writer.compiled,
    [...writer.syntax].sort(),
  ];
  const reserved = [...definitions.keys()].filter((name) => RESERVED_NAME.test(name));
  const load = [compiled, reserved, imports, importsInUse, code, lookups];
  return {
    load: digest(JSON.stringify(load)),
    definitions: [...definitions].map(([name, parts]) => [name, digest(parts.join('\n'))]),
    types: typesOf(parsed, text),
    ...(isAmbient(parsed, dialect) && { isAmbient: true }),
  };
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

function typesOf({ program, comments }: Parsed, text: string): string {
  // A suppression covers the next line, whatever is on it.
  if (comments.some(({ value }) => value.includes('@ts-'))) return digest(text.replaceAll('\r\n', '\n'));
  const annotations = comments.filter(({ value }) => /@\w+\s*\{|<reference|@template|@import/.test(value));
  return digest(new Writer(true).write(program) + annotations.map(({ value }) => value).join());
}

function isAmbient({ program }: Parsed, dialect: string): boolean {
  const declaresElsewhere = (node: Node): boolean =>
    node.type === 'TSModuleDeclaration' && (node.kind === 'global' || node.id.type === 'Literal');
  const isGlobalScript = !isModule(program) && dialect !== '.js';
  return dialect === '.d.ts' || isGlobalScript || program.body.some(declaresElsewhere);
}

/** Writes syntax trees as text that layout, quotes and brackets do not alter. */
class Writer {
  readonly names = new Set<string>();
  /** What a compiler resolves while it compiles the file, in whichever function it stands. */
  readonly compiled: string[] = [];
  readonly syntax = new Set<string>();
  problem: string | undefined;
  readonly #keepsTypes: boolean;

  constructor(keepsTypes: boolean) {
    this.#keepsTypes = keepsTypes;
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
    if (node.type === 'JSXText')
      return this.write(node.raw?.replace(/[ \t]*\r?\n[ \t\r\n]*/g, '\n')).replace(/^"(?:\\n)?"$/, '');
    if (node.type === 'Identifier' || node.type === 'JSXIdentifier') this.names.add(node.name);
    if (node.type === 'Literal' && 'regex' in node && node.value === null) {
      this.problem = `has a regular expression that does not compile (${node.raw})`;
    }
    let text = '';
    for (const [key, field] of Object.entries(node)) {
      if (field === null || LAYOUT_KEYS.has(key) || (!this.#keepsTypes && TYPE_KEYS.has(key))) continue;
      if (!(field instanceof RegExp)) text += `${key}:${this.write(field)} `;
    }
    const isGlob = node.type === 'CallExpression' && chainOf(node.callee)?.startsWith('import.meta.glob');
    if (node.type === 'ImportExpression' || isGlob) this.compiled.push(text);
    return `{${text}}`;
  }
}

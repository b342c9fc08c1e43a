import { createRequire } from 'node:module';
import type * as Oxc from 'oxc-parser';

export type Node = Oxc.Node;

export interface Parsed {
  program: Oxc.Program;
  comments: Oxc.Comment[];
  /** Types are erased, except under decorators, which can turn them into values. */
  keepsTypes: boolean;
  problem?: string;
}

/** Spares most files a search: it passes over scoped package names, addresses and JSDoc tags. */
const MAY_BE_DECORATOR = /(?<![\w'"]|\* ?)@[\w$(]/;

const TYPED_LANGUAGES: Record<string, Oxc.ParserOptions['lang']> = {
  '.d.ts': 'dts',
  '.ts': 'ts',
  '.tsx': 'tsx',
};

let oxc: typeof Oxc | undefined;

/** Loaded on the first parse: with a warm cache there is none, and loading takes longer than the rest. */
function parser(): typeof Oxc {
  oxc ??= createRequire(import.meta.url)('oxc-parser') as typeof Oxc;
  return oxc;
}

/** @param isStrict also reports what only a look at scopes shows, such as a name that is declared twice */
export function parse(text: string, dialect: string, isStrict = false): Parsed {
  const lang = TYPED_LANGUAGES[dialect] ?? 'jsx';
  const parseAs = (sourceType: Oxc.ParserOptions['sourceType']): Oxc.ParseResult =>
    parser().parseSync('source', text, {
      lang,
      sourceType,
      preserveParens: false,
      showSemanticErrors: isStrict,
    });
  let result = parseAs('unambiguous');
  const [error] = result.errors;
  // CommonJS may return from its top level.
  if (error && !result.module.hasModuleSyntax) result = parseAs('commonjs');
  const line = (): number => text.slice(0, error?.labels[0]?.start).split('\n').length;
  return {
    program: result.program,
    comments: result.comments,
    keepsTypes: MAY_BE_DECORATOR.test(text) && holds(result.program, ({ type }) => type === 'Decorator'),
    problem: result.errors.length > 0 ? `does not parse (line ${line()}: ${error?.message})` : undefined,
  };
}

/** By its statements: the parser calls a file that exports only types a script. */
export function isModule({ body }: Oxc.Program): boolean {
  return body.some(({ type }) => /^(?:Import|Export)/.test(type));
}

export const TYPE_KEYS: ReadonlySet<string> = new Set([
  'typeAnnotation',
  'typeParameters',
  'typeArguments',
  'superTypeArguments',
  'returnType',
  'implements',
]);
const TYPE_NODE = /^TS(?:InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature|Abstract)/;
const TYPE_WRAPPER = /^(?:TS(?:As|Satisfies|NonNull|Instantiation)Expression|TSTypeAssertion)$/;

/** True for a statement or member that leaves nothing in the compiled code. */
export function isErased(node: Node): boolean {
  const { declare, importKind, exportKind } = node as Partial<
    Record<'declare' | 'importKind' | 'exportKind', unknown>
  >;
  return (
    declare === true ||
    importKind === 'type' ||
    exportKind === 'type' ||
    (node.type[0] === 'T' && TYPE_NODE.test(node.type))
  );
}

/** The expression inside `x as T`, `x!` and the like. */
export function withoutTypes(node: Node): Node {
  const isWrapper = node.type[0] === 'T' && TYPE_WRAPPER.test(node.type);
  return isWrapper ? withoutTypes((node as Oxc.TSAsExpression).expression) : node;
}

export type Callable = Oxc.Function | Oxc.ArrowFunctionExpression;

export function isCallable(node: Node): node is Callable {
  return /^(?:Function(?:Declaration|Expression)|ArrowFunctionExpression)$/.test(node.type);
}

export function forEachChild(node: Node, keepsTypes: boolean, visit: (child: Node) => void): void {
  const fields = node as unknown as Record<string, Node | (Node | null)[] | null | undefined>;
  for (const key of parser().visitorKeys[node.type] ?? []) {
    const value = fields[key];
    if (!value || (!keepsTypes && TYPE_KEYS.has(key))) continue;
    if (!Array.isArray(value)) visit(value);
    else for (const child of value) if (child) visit(child);
  }
}

/** True where the node or any value inside it fits. */
export function holds(node: Node, fits: (node: Node) => boolean): boolean {
  let isFound = fits(node);
  forEachChild(node, false, (child) => {
    isFound ||= holds(child, fits);
  });
  return isFound;
}

/** The text of a string, or of a template with nothing computed in it. */
export function textOf(wrapped: Node | null | undefined): string | undefined {
  const node = wrapped && withoutTypes(wrapped);
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  const isPlain = node?.type === 'TemplateLiteral' && node.expressions.length === 0;
  return isPlain ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

/** `a.b.c` for that expression; undefined for any that does not start at a name or has a computed part. */
export function chainOf(wrapped: Node): string | undefined {
  const node = withoutTypes(wrapped);
  switch (node.type) {
    case 'Identifier':
    case 'JSXIdentifier':
      return node.name;
    case 'MetaProperty':
      return `${node.meta.name}.${node.property.name}`;
    case 'MemberExpression':
    case 'JSXMemberExpression': {
      const isComputed = node.type === 'MemberExpression' && node.computed;
      const object = isComputed ? undefined : chainOf(node.object);
      return object && `${object}.${(node.property as Oxc.IdentifierName).name}`;
    }
    default:
      return undefined;
  }
}

/** What Vite and its kin expand, as they compile a file, into an import of each match. */
export function isGlobImport(callee: string | undefined): boolean {
  return callee?.startsWith('import.meta.glob') === true;
}

export function nameOf(name: Oxc.ModuleExportName): string {
  return name.type === 'Literal' ? name.value : name.name;
}

import type * as Oxc from 'oxc-parser';
import type { FaultKind, Mutation } from '../../model/fault.ts';
import { type FaultMaker, insertion, lengthened, PLANTED, SOUNDS_CACHED, swap } from '../fault-maker.ts';
import {
  type Callable,
  chainOf,
  forEachChild,
  holds,
  isCallable,
  isErased,
  isModule,
  type Node,
  parse,
  withoutTypes,
} from './syntax.ts';

export const jsFaults: FaultMaker = {
  mutations(text, dialect, sibling) {
    const { program, problem } = parse(text, dialect);
    return problem ? [] : new Mutator(text).mutateProgram(program, sibling);
  },
  failingAtLoad: (text) => `${text}\n;(() => { throw new Error('${PLANTED}'); })();\n`,
};

const OPPOSITES = new Map(
  Object.entries({
    ...{ '===': '!==', '!==': '===', '==': '!=', '!=': '==', '&&': '||', '||': '&&' },
    ...{ '<': '>=', '>': '<=', '<=': '>', '>=': '<', '+': '-' },
  }),
);
const OTHER_TYPES = new Map(
  Object.entries({ TSStringKeyword: 'number', TSNumberKeyword: 'string', TSBooleanKeyword: 'string' }),
);

class Mutator {
  readonly #found: Mutation[] = [];
  readonly #calledAtLoad = new Set<string | undefined>();
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  mutateProgram(program: Oxc.Program, sibling: string | undefined): Mutation[] {
    this.#noteCalls(program);
    for (const statement of program.body) this.#mutateStatement(statement);
    this.#visit(program, undefined, '');
    const start = program.body.find((statement) => !('directive' in statement))?.start;
    for (const name of start === undefined ? [] : [sibling ?? [], `${PLANTED}.js`].flat()) {
      const specifier = JSON.stringify(`./${name}`);
      const line = isModule(program) ? `import ${specifier};\n` : `require(${specifier});\n`;
      this.#found.push(insertion('added_import', start as number, line));
    }
    return this.#found;
  }

  #noteCalls(node: Node): void {
    if (isCall(node)) this.#calledAtLoad.add(chainOf(node.callee));
    if (!isCallable(node)) forEachChild(node, false, (child) => this.#noteCalls(child));
  }

  #mutateStatement(statement: Node): void {
    if (isErased(statement)) return;
    const declaration = 'declaration' in statement ? statement.declaration : statement;
    if ('source' in statement && statement.source) {
      this.#replace('removed_import', statement, '');
    } else if (statement.type === 'ExpressionStatement' && !statement.directive) {
      this.#replace('import_time', statement, ';');
    } else if (declaration?.type === 'TSEnumDeclaration') {
      this.#changeLiteral('constant', declaration);
    } else if (declaration?.type === 'VariableDeclaration') {
      for (const { init } of declaration.declarations)
        if (init) this.#changeLiteral(isCall(withoutTypes(init)) ? 'import_time' : 'constant', init);
    }
  }

  /** `kind` is that of the function around the node, and `name` what a function here would be called. */
  #visit(node: Node, kind: FaultKind | undefined, name: string): void {
    const otherType = OTHER_TYPES.get(node.type);
    if (otherType) this.#replace('type', node, otherType);
    else if (node.type === 'Decorator') this.#replace('decorator', node, '');
    else if (node.type === 'AssignmentPattern') this.#changeLiteral('default', node.right);
    else if (node.type === 'PropertyDefinition' && node.value)
      this.#changeLiteral('class_attribute', node.value);
    else if (
      node.type === 'MethodDefinition' &&
      node.key.type === 'Identifier' &&
      node.kind !== 'constructor'
    )
      this.#replace('definition', node.key, `${node.key.name}_${PLANTED}`);
    else if (kind && (node.type === 'BinaryExpression' || node.type === 'LogicalExpression'))
      this.#flip(kind, node);
    else if (kind && node.type === 'ReturnStatement') this.#changeLiteral(kind, node);

    const key = ('id' in node && node.id) || ('key' in node && node.key);
    const ownName = (key && chainOf(key)) || name;
    const inner = isCallable(node) ? this.#mutateFunction(node, kind, ownName) : kind;
    forEachChild(node, true, (child) => this.#visit(child, inner, isCallable(node) ? '' : ownName));
  }

  #mutateFunction({ body }: Callable, outer: FaultKind | undefined, name: string): FaultKind {
    const fills = (node: Node): boolean =>
      node.type === 'AssignmentExpression' && /^(?:\?\?|\|\|)=$/.test(node.operator);
    const isCached = SOUNDS_CACHED.test(name) || (body && holds(body, fills));
    const kind = isCached ? 'cached' : (outer ?? (this.#calledAtLoad.has(name) ? 'import_time' : 'body'));
    const what = `makes ${name || 'a function'} return at once`;
    if (body?.type === 'BlockStatement') this.#found.push(insertion(kind, body.start + 1, ' return;', what));
    else if (body) this.#found.push({ kind, start: body.start, end: body.end, text: 'undefined', what });
    return kind;
  }

  #flip(
    kind: FaultKind,
    { left, right, operator }: Oxc.BinaryExpression | Oxc.PrivateInExpression | Oxc.LogicalExpression,
  ): void {
    const opposite = OPPOSITES.get(operator);
    const [, before] = /^([\s)]*)[^\s)/]/.exec(this.#text.slice(left.end, right.start)) ?? [];
    if (opposite && before !== undefined)
      this.#found.push(swap(kind, left.end + before.length, operator, opposite));
  }

  /** The last outside any function, since the first of a table is mostly a key or the name of the thing. */
  #changeLiteral(kind: FaultKind, root: Node): void {
    let last: [Node, string] | undefined;
    const visit = (node: Node): void => {
      const other = node.type === 'Literal' && otherValue(node);
      if (other) last = [node, other];
      else if (!isCallable(node)) forEachChild(node, false, visit);
    };
    visit(root);
    if (last) this.#replace(kind, ...last);
  }

  #replace(kind: FaultKind, { start, end }: Node, text: string): void {
    this.#found.push(swap(kind, start, this.#text.slice(start, end), text));
  }
}

function otherValue({ value, raw }: { value: unknown; raw: string | null }): string | undefined {
  if (typeof value === 'string') return lengthened(raw ?? '');
  if (typeof value === 'number') return String(value + 1);
  if (typeof value === 'boolean') return String(!value);
  return raw?.startsWith('/') ? `/${PLANTED}${raw.slice(1)}` : undefined;
}

function isCall(node: Node): node is Oxc.CallExpression | Oxc.NewExpression {
  return node.type === 'CallExpression' || node.type === 'NewExpression';
}

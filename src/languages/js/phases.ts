// Decides which parts of a module run when it is loaded, and which only when one of its names is used.
import type * as Oxc from 'oxc-parser';
import { chainOf, isErased, isModule, type Node, nameOf, withoutTypes } from './syntax.ts';

export interface Phases {
  /** Runs at load, in this order. Import and re-export statements are among them. */
  steps: Node[];
  /** Names that are read at load but not called, each with whether it is declared by then. */
  lookups: [name: string, isDeclared: boolean][];
  deferred: Deferred[];
  exports: [exported: string, local: string][];
}

export interface Deferred {
  name: string;
  node: Node;
  /** The kind of its value. Others may rely on that as they load: that it is hoisted, or can be extended. */
  shape: string;
  /** How many steps come before it. */
  position: number;
}

export interface Declaration {
  name: string;
  node: Node;
  value: Node | null;
  /** `const`, `let` or `var`. */
  keyword?: string;
}

/** Test runners lift these out of any function, to the top of the file. */
export const HOISTED_CALL = /\b(?:vi|jest)\s*\.\s*(?:mock|unmock|hoisted)\b/;
const EMPTY_COLLECTION = /^(?:Weak)?(?:Map|Set)$/;

export function splitPhases(program: Oxc.Program, text: string): Phases {
  const splitter = new Splitter();
  const statements = program.body.filter((statement) => !isErased(statement));
  // A script has no exports to tell its names apart by.
  if (!isModule(program)) return { ...splitter.phases, steps: statements };
  for (const statement of statements) splitter.addStatement(statement);
  const { phases } = splitter;
  return HOISTED_CALL.test(text) ? { ...phases, steps: statements } : phases;
}

class Splitter {
  readonly phases: Phases = { steps: [], lookups: [], deferred: [], exports: [] };
  readonly #declared = new Set<string>();

  addStatement(statement: Node): void {
    const { exports, steps } = this.phases;
    if (statement.type === 'ExportDefaultDeclaration') {
      const { declaration } = statement;
      if (isErased(declaration)) return;
      const [name] = this.#declare(declaration) ?? [];
      if (name === undefined) this.#defer({ name: 'default', node: declaration, value: declaration });
      exports.push(['default', name ?? 'default']);
    } else if (statement.type === 'ExportNamedDeclaration' && statement.declaration) {
      const names = isErased(statement.declaration) ? [] : this.#declare(statement.declaration);
      if (names) for (const name of names) exports.push([name, name]);
      else steps.push(statement);
    } else if (statement.type === 'ExportNamedDeclaration' && !statement.source) {
      for (const specifier of statement.specifiers) {
        if (!isErased(specifier)) exports.push([nameOf(specifier.exported), nameOf(specifier.local)]);
      }
    } else if (!this.#declare(statement)) {
      steps.push(statement);
      if (statement.type === 'ImportDeclaration')
        for (const { local } of statement.specifiers) this.#declared.add(local.name);
    }
  }

  #declare(node: Node): string[] | undefined {
    return declarationsIn(node)?.map((declaration) => this.#defer(declaration));
  }

  #defer({ name, node, value, keyword = '' }: Declaration): string {
    if (value) this.#evaluate(value);
    const shape = `${keyword} ${value && shapeOf(withoutTypes(value))}`;
    this.phases.deferred.push({ name, node, shape, position: this.phases.steps.length });
    this.#declared.add(name);
    return name;
  }

  /** Makes a step of each part of a value that may run code or fail. */
  #evaluate(value: Node): void {
    const bare = withoutTypes(value);
    // A `Map` of the file's own is not the built-in one.
    const buildsOwnClass = bare.type === 'NewExpression' && this.#declared.has(chainOf(bare.callee) ?? '');
    const parts = buildsOwnClass ? undefined : partsOf(bare);
    const name = chainOf(value);
    if (name !== undefined && !name.includes('.')) this.phases.lookups.push([name, this.#declared.has(name)]);
    else if (parts) for (const part of parts) this.#evaluate(part);
    else this.phases.steps.push(value);
  }
}

/** Undefined for a statement that is no declaration, or one that cannot be taken apart by name. */
export function declarationsIn(node: Node): Declaration[] | undefined {
  if (node.type === 'VariableDeclaration') {
    const { kind: keyword, declarations } = node;
    if (keyword.includes('using') || declarations.some(({ id }) => id.type !== 'Identifier'))
      return undefined;
    return declarations.map((declarator) => ({
      name: chainOf(declarator.id) ?? '',
      node: declarator,
      value: declarator.init,
      keyword,
    }));
  }
  const isNamed =
    node.type === 'FunctionDeclaration' ||
    node.type === 'ClassDeclaration' ||
    node.type === 'TSEnumDeclaration';
  return isNamed && node.id ? [{ name: node.id.name, node, value: node }] : undefined;
}

export function shapeOf(value: Node): string {
  const isPlain = !('generator' in value && (value.async || value.generator));
  return isPlain ? value.type : `suspending ${value.type}`;
}

/** What building this value evaluates, for a value whose building does nothing else. */
export function partsOf(node: Node): Node[] | undefined {
  switch (node.type) {
    case 'Literal':
    case 'FunctionDeclaration':
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
      return [];
    case 'TemplateLiteral':
      return node.expressions.length === 0 ? [] : undefined;
    case 'UnaryExpression':
      return isNumber(node.argument) ? [] : undefined;
    case 'BinaryExpression':
      return isNumber(node) ? [] : undefined;
    case 'ArrayExpression':
      return node.elements.filter((element) => element !== null);
    case 'ObjectExpression':
      return node.properties;
    case 'Property':
      return node.computed ? undefined : [node.value];
    case 'NewExpression':
      return node.arguments.length === 0 && EMPTY_COLLECTION.test(chainOf(node.callee) ?? '')
        ? []
        : undefined;
    case 'TSEnumDeclaration':
      return node.body.members.flatMap(({ initializer }) => initializer ?? []);
    case 'ClassDeclaration':
    case 'ClassExpression':
      return node.decorators.length === 0 && node.body.body.every(isQuietMember)
        ? [node.superClass ?? []].flat()
        : undefined;
    default:
      return undefined;
  }
}

function isNumber(node: Node): boolean {
  if (node.type === 'BinaryExpression')
    return /^[-+*/]$/.test(node.operator) && isNumber(node.left) && isNumber(node.right);
  return node.type === 'Literal' && typeof node.value === 'number';
}

/** A member that runs nothing while its class is defined, and so cannot call the class's methods then. */
function isQuietMember(member: Oxc.ClassElement): boolean {
  if (member.type === 'TSIndexSignature') return true;
  if (member.type === 'StaticBlock' || member.decorators.length > 0) return false;
  if (member.computed && !chainOf(member.key)?.startsWith('Symbol.')) return false;
  const { value } = member;
  if (value && 'params' in value && value.params.some(({ decorators }) => decorators?.length)) return false;
  return !member.static || !value || /Function|^Literal$/.test(value.type);
}

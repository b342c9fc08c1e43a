// The bodies of a file's functions, each without those nested in it, and the names that each part mentions.
import type * as Oxc from 'oxc-parser';
import { UNNAMED } from '../../../model/trace.ts';
import { digest } from '../../../system/files.ts';
import { createNamer, REACHES, type Routine } from '../../anatomy.ts';
import { JSX_RUNTIME } from '../imports.ts';
import {
  type Callable,
  chainOf,
  forEachChild,
  isCallable,
  isErased,
  isGlobImport,
  type Node,
  textOf,
  withoutTypes,
} from '../syntax.ts';
import { Writer } from '../writer.ts';

type Func = Callable & { body: Node };

const LOADS_A_MODULE =
  /(?:^|\.)_*require$|^(?:vi|jest)\.(?:(?:import|require)(?:Actual|Mock)|(?:unstable_)?mockModule|(?:doM|m)ock|createMockFromModule)$/;

/** What a piece of syntax amounts to, with the bodies of its functions left out. */
export interface Summary {
  hash: string;
  mentions: string[];
  routines: string[];
}

export interface Scope {
  keepsTypes: boolean;
  /** The names that stand for a whole module, or may. */
  namespaces: ReadonlySet<string>;
  jsxFactories: readonly string[];
}

interface Part {
  mentions: Set<string>;
  routines: string[];
  prefix: string;
  parent?: number;
  isInClass: boolean;
}

export class Routines {
  readonly all: Routine[] = [];
  readonly specifiers = new Set<string>();
  readonly writer: Writer;
  readonly #scope: Scope;
  readonly #name = createNamer();

  constructor(scope: Scope) {
    this.#scope = scope;
    this.writer = new Writer(scope.keepsTypes, (node) =>
      isFunction(node) ? this.#headerOf(node) : undefined,
    );
  }

  summarise(node: Node, name = ''): Summary {
    const part: Part = { mentions: new Set(), routines: [], prefix: '', isInClass: false };
    this.#visit(node, part, name);
    return { hash: digest(this.writer.write(node)), mentions: [...part.mentions], routines: part.routines };
  }

  /** What can be seen of a function without calling it. Decorators can see its types too. */
  #headerOf({ type, id, async, generator, params, returnType }: Func): string {
    const signature = this.#scope.keepsTypes
      ? this.writer.write([params, returnType])
      : params.map(({ type }) => type);
    return `<${type} ${id?.name} ${async} ${generator} ${signature}>`;
  }

  #define(node: Func, outer: Part, name: string): void {
    const { params, body } = node;
    const id = this.#name(outer.prefix + (node.id?.name ?? (name || UNNAMED)));
    const from = (params[0] ?? body).start;
    const routine: Routine = {
      id,
      parent: outer.parent,
      from,
      to: node.end - 1,
      body: body.start,
      hash: '',
      mentions: [],
    };
    const part: Part = {
      ...outer,
      mentions: new Set(),
      routines: [],
      prefix: `${id}.`,
      parent: this.all.length,
    };
    this.all.push(routine);
    outer.routines.push(id);
    for (const child of [...params, body]) this.#visit(child, part, '');
    routine.hash = digest(this.writer.write([params, body]));
    routine.mentions = [...part.mentions];
    if (this.#scope.keepsTypes && params.some(({ decorators }) => decorators?.length))
      for (const mention of part.mentions) outer.mentions.add(mention);
  }

  /** @param name what a function in this place would be called */
  #visit(wrapped: Node, part: Part, name: string): void {
    const { keepsTypes } = this.#scope;
    const node = keepsTypes ? wrapped : withoutTypes(wrapped);
    if (!keepsTypes && isErased(node)) return;
    const visit = (child: Node): void => this.#visit(child, part, '');
    if (isFunction(node)) {
      this.#define(node, part, name);
    } else if (node.type === 'MemberExpression' || node.type === 'JSXMemberExpression') {
      this.#visitMember(node, part);
    } else if (node.type === 'ClassDeclaration' || node.type === 'ClassExpression') {
      const inside = { ...part, prefix: `${part.prefix}${node.id?.name ?? name}.`, isInClass: true };
      forEachChild(node, keepsTypes, (child) => child !== node.id && this.#visit(child, inside, ''));
    } else {
      this.#note(node, part);
      const [label, value] = namedValueOf(node);
      const isLabel = (child: Node): boolean =>
        child === label && child !== value && child.type === 'Identifier';
      forEachChild(node, keepsTypes, (child) => {
        if (child === value) this.#visit(child, part, (label && (chainOf(label) ?? textOf(label))) || name);
        else if (!isLabel(child) || node.type === 'AssignmentExpression') visit(child);
      });
    }
  }

  #visitMember(node: Oxc.MemberExpression | Oxc.JSXMemberExpression, part: Part): void {
    const object = withoutTypes(node.object);
    const isComputed = node.type === 'MemberExpression' && node.computed;
    const property = isComputed ? textOf(node.property) : (node.property as Oxc.IdentifierName).name;
    const holder = chainOf(object) ?? '';
    // Called as `cart.total()`, a function has its own module for `this`.
    const isOwnModule =
      /^(?:module\.)?exports$/.test(holder) || (object.type === 'ThisExpression' && !part.isInClass);
    const isNamespace = this.#scope.namespaces.has(holder);
    if (property !== undefined && (isOwnModule || isNamespace)) part.mentions.add(`:${property}`);
    if (property === 'default' && isNamespace) part.mentions.add(`&${holder}`);
    if (property !== undefined && isNamespace) part.mentions.add(holder);
    else this.#visit(object, part, '');
    if (isComputed) this.#visit(node.property, part, '');
  }

  #note(node: Node, { mentions }: Part): void {
    const { namespaces, jsxFactories } = this.#scope;
    if (node.type === 'Identifier' || node.type === 'JSXIdentifier') {
      mentions.add(node.name === 'eval' ? REACHES.ownNames : node.name);
      if (namespaces.has(node.name)) mentions.add(`&${node.name}`);
    } else if (node.type === 'JSXElement' || node.type === 'JSXFragment') {
      for (const factory of jsxFactories) mentions.add(factory).add(`&${factory}`);
      this.#noteModule(JSX_RUNTIME, mentions);
    } else if (node.type === 'ImportExpression') {
      this.#noteModule(textOf(node.source), mentions);
    } else if (node.type === 'TSExternalModuleReference') {
      this.#noteModule(node.expression.value, mentions);
    } else if (node.type === 'CallExpression') {
      const callee = chainOf(node.callee) ?? '';
      const [first] = node.arguments;
      if (isGlobImport(callee) || callee === 'require.context') this.#noteModule(undefined, mentions);
      else if (LOADS_A_MODULE.test(callee) && first?.type !== 'ImportExpression')
        this.#noteModule(textOf(first), mentions);
    }
  }

  #noteModule(specifier: string | undefined, mentions: Set<string>): void {
    if (specifier === undefined) {
      mentions.add(REACHES.anyModule).add(REACHES.newModules);
    } else {
      mentions.add(`@${specifier}`);
      this.specifiers.add(specifier);
    }
  }
}

/** An overload or an abstract method has no body. */
function isFunction(node: Node): node is Func {
  return isCallable(node) && Boolean(node.body);
}

/** For syntax that gives a value a name: a declarator, an assignment, a property or a member of a class. */
function namedValueOf(node: Node): [label?: Node, value?: Node | null] {
  if (node.type === 'VariableDeclarator') return [node.id, node.init];
  if (node.type === 'AssignmentExpression') return [node.left, node.right];
  return 'computed' in node && 'value' in node && !node.computed ? [node.key, node.value as Node | null] : [];
}

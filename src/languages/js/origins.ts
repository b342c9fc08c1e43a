// Which names stand for Node's own modules and for `require`. Scopes are ignored, so a name means one thing per file.
import type { Program } from 'oxc-parser';
import { getOrCreate } from '../../model/collections.ts';
import { escapeRegExp } from '../../model/patterns.ts';
import { rootOf } from '../outline.ts';
import { isWatchedGlobal, watchedModule } from './library.ts';
import { chainOf, forEachChild, type Node, nameOf, textOf, withoutTypes } from './syntax.ts';

export class Origins {
  readonly #origins = new Map<string, string>();
  /** Loads of built-in modules that only bind names. What they can do shows where those are used. */
  readonly #bindings = new Set<Node>();
  /** The variables that are declared with a plain string. */
  readonly #strings = new Map<string, Node>();
  readonly #specifiers = new Map<string, Node | undefined>();
  readonly #text: string;

  constructor(program: Program, text: string) {
    this.#text = text;
    for (const statement of program.body) {
      const module = statement.type === 'ImportDeclaration' && watchedModule(statement.source.value);
      if (!module) continue;
      for (const specifier of statement.specifiers) {
        const member = specifier.type === 'ImportSpecifier' ? `.${nameOf(specifier.imported)}` : '';
        this.#origins.set(specifier.local.name, module + member);
      }
    }
    if (/require|import\(/i.test(text)) this.#findDeclarations(program);
  }

  /** `fs.readFile` for `readFile`; undefined for a name of no interest. */
  fullName(chain: string): string | undefined {
    const root = rootOf(chain);
    const origin = this.#origins.get(root) ?? (isWatchedGlobal(root) ? root : undefined);
    return origin && origin + chain.slice(root.length);
  }

  /** The string behind a constant that is used for nothing but imports, as code does to hide one from bundlers. */
  specifierIn(node: Node | undefined): Node | undefined {
    if (node?.type !== 'Identifier' || !this.#strings.has(node.name)) return undefined;
    return getOrCreate(this.#specifiers, node.name, (name) =>
      this.#isOnlyImported(name) ? this.#strings.get(name) : undefined,
    );
  }

  isBinding(node: Node): boolean {
    return this.#bindings.has(node);
  }

  #isOnlyImported(name: string): boolean {
    const mentions = this.#text.split(name).length - 1;
    const imports = this.#text.match(new RegExp(`\\b(?:import|require)\\(${escapeRegExp(name)}\\)`, 'g'));
    // The one other mention is its declaration.
    return mentions === (imports?.length ?? 0) + 1;
  }

  #findDeclarations(node: Node): void {
    if (node.type === 'VariableDeclarator' && node.init) this.#declare(node.id, withoutTypes(node.init));
    // An exported name is used in files that do not know what it stands for.
    if (node.type !== 'ExportNamedDeclaration' || node.declaration?.type !== 'VariableDeclaration') {
      forEachChild(node, false, (child) => this.#findDeclarations(child));
    }
  }

  #declare(target: Node, value: Node): void {
    if (target.type === 'Identifier' && textOf(value) !== undefined) this.#strings.set(target.name, value);
    const load = value.type === 'AwaitExpression' ? value.argument : value;
    const callee = load.type === 'CallExpression' ? chainOf(load.callee) : undefined;
    if (callee?.endsWith('createRequire') && target.type === 'Identifier') {
      this.#origins.set(target.name, 'require');
      this.#bindings.add(load);
    }
    const module = watchedModule(specifierLoadedBy(load) ?? '');
    const names = module && namesIn(target, module);
    if (!names || names.some(([name, origin]) => (this.#origins.get(name) ?? origin) !== origin)) return;
    for (const [name, origin] of names) this.#origins.set(name, origin);
    this.#bindings.add(load);
  }
}

function specifierLoadedBy(node: Node): string | undefined {
  if (node.type === 'ImportExpression') return textOf(node.source);
  const isRequire = node.type === 'CallExpression' && chainOf(node.callee) === 'require';
  return isRequire ? textOf(node.arguments[0]) : undefined;
}

/** Undefined for a pattern that is not flat. */
function namesIn(target: Node, module: string): [name: string, origin: string][] | undefined {
  if (target.type === 'Identifier') return [[target.name, module]];
  if (target.type !== 'ObjectPattern') return undefined;
  const names: [string, string][] = [];
  for (const property of target.properties) {
    if (property.type !== 'Property' || property.computed || property.value.type !== 'Identifier')
      return undefined;
    names.push([property.value.name, `${module}.${chainOf(property.key) ?? textOf(property.key)}`]);
  }
  return names;
}

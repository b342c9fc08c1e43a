// Which names stand for Node's own modules and for `require`. Scopes are ignored, so a name means one thing per file.
import type { Program } from 'oxc-parser';
import { rootOf } from '../outline.ts';
import { isWatchedGlobal, watchedModule } from './library.ts';
import { chainOf, forEachChild, type Node, nameOf, textOf, withoutTypes } from './syntax.ts';

export class Origins {
  readonly #origins = new Map<string, string>();
  /** Loads of built-in modules that only bind names. What they can do shows where those are used. */
  readonly #bindings = new Set<Node>();

  readonly #strings = new Map<string, Node>();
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
    if (node?.type !== 'Identifier') return undefined;
    const mentions = this.#text.split(node.name).length - 1;
    const imports = this.#text
      .split(`(${node.name})`)
      .filter((before) => /\b(?:import|require)$/.test(before)).length;
    return mentions === imports + 1 ? this.#strings.get(node.name) : undefined;
  }

  isBinding(node: Node): boolean {
    return this.#bindings.has(node);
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
    const source =
      load.type === 'ImportExpression'
        ? load.source
        : load.type === 'CallExpression' && callee === 'require'
          ? load.arguments[0]
          : undefined;
    const module = watchedModule(textOf(source) ?? '');
    const names = module && namesIn(target, module);
    if (!names || names.some(([name, origin]) => (this.#origins.get(name) ?? origin) !== origin)) return;
    for (const [name, origin] of names) this.#origins.set(name, origin);
    this.#bindings.add(load);
  }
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

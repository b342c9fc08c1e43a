import { getOrCreate } from '../../model/collections.ts';
import { type Code, CodeBuilder, type Import, namesBoundBy, type Outline, rootOf } from '../outline.ts';
import { chainedJestCall, extensionsIn, leavesOwnFolder, narrowCall } from './calls.ts';
import { COMPONENT, type Component, readComponent } from './components.ts';
import { importOf, importsInComments, JSX_RUNTIME, jsxFactoriesIn, typeImportsIn } from './imports.ts';
import { abilitiesOfName, READING_MATCHER, watchedModule } from './library.ts';
import { Origins } from './origins.ts';
import { splitPhases } from './phases.ts';
import { siblingsUsedBy } from './siblings.ts';
import {
  chainOf,
  forEachChild,
  isErased,
  isGlobImport,
  type Node,
  type Parsed,
  parse,
  textOf,
} from './syntax.ts';

const JOINS_PATHS = /^(?:(?:\w*path(?:\.posix)?\.)?(?:join|resolve)|URL)$/i;
const RAW_WITHOUT_EXTENSION = /\/[^/.]+\?raw\b/;
/** Compiled to CommonJS, a module can reach its own exports by these. */
const OWN_EXPORTS = /^(?:module\.)?exports\.(?=.)/;

export function outlineJs(text: string, dialect: string): Outline {
  const outliner = new Outliner();
  const component = dialect === COMPONENT ? readComponent(text) : undefined;
  for (const script of component?.scripts ?? [{ text, dialect }]) {
    const parsed = parse(script.text, script.dialect);
    if (parsed.problem) return { imports: [], load: {}, definitions: [], problem: parsed.problem };
    outliner.addScript(parsed, script.text);
  }
  if (component) outliner.addMarkup(component);
  if (component?.compilesImportedTypes) outliner.loadTypes();
  return outliner.build();
}

class Outliner {
  readonly #imports: Import[] = [];
  readonly #load = new CodeBuilder();
  readonly #definitions = new Map<string, CodeBuilder>();
  readonly #withJsx = new Set<CodeBuilder>();
  readonly #jsxFactories: string[] = [];
  #origins!: Origins;
  #keepsTypes = false;

  addScript({ program, comments, keepsTypes }: Parsed, text: string): void {
    this.#origins = new Origins(program, text);
    this.#keepsTypes = keepsTypes;
    const { steps, deferred, exports } = splitPhases(program, text);
    const typeImports = program.body.filter(isErased).flatMap((statement) => importOf(statement) ?? []);
    for (const entry of [...typeImports, ...typeImportsIn(text), ...importsInComments(comments)])
      this.#addImport(this.#load, entry);
    this.#jsxFactories.push(...jsxFactoriesIn(text));
    for (const step of steps) this.#scan(this.#load, step);
    const mentionsThis = text.includes('this');
    for (const { name, node } of deferred) {
      const code = this.#definition(name);
      this.#scan(code, node);
      for (const sibling of mentionsThis ? siblingsUsedBy(node) : []) code.uses.add(sibling);
    }
    for (const [exported, local] of exports) this.#use(this.#definition(exported), local);
  }

  /** Markup can use every name of the scripts, and its styles and assets are not followed. */
  addMarkup({ markup, usesAssets }: Component): void {
    for (const name of this.#topLevelNames()) this.#use(this.#load, name);
    if (usesAssets) this.#load.can.add('read');
    if (/\b(?:import|require)\(/.test(markup)) this.#load.can.add('import');
  }

  /** Makes every edit to the files that types are imported from count, although it changes no code there. */
  loadTypes(): void {
    for (const { specifier } of this.#imports.filter(({ kind }) => kind === 'type'))
      this.#addImport(this.#load, { specifier, kind: 'mention' });
    this.#load.can.add('source');
  }

  build(): Outline {
    const names = new Set(this.#topLevelNames());
    const codes = [this.#load, ...this.#definitions.values()];
    if (this.#withJsx.size > 0) {
      // A factory that the compiler's settings name shows as an import that nothing uses.
      const used = new Set(codes.flatMap((code) => [...code.uses].map(rootOf)));
      const unused = namesBoundBy(this.#imports).filter((name) => !used.has(name));
      this.#addImport(this.#load, { specifier: JSX_RUNTIME, kind: 'mention' });
      for (const code of this.#withJsx) {
        this.#addImport(code, { specifier: JSX_RUNTIME, kind: 'mention', whole: true });
        for (const name of [...this.#jsxFactories, ...unused]) code.uses.add(name);
      }
    }
    const handlesPaths = codes.some((code) => code.handlesPaths);
    const build = (code: CodeBuilder): Code =>
      code.build(
        [...code.uses].filter((use) => names.has(rootOf(use))).map((use) => use.split('.', 2).join('.')),
        handlesPaths,
      );
    return {
      imports: this.#imports,
      load: build(this.#load),
      definitions: [...this.#definitions].map(([name, code]) => ({ name, ...build(code) })),
    };
  }

  #topLevelNames(): string[] {
    return [...this.#definitions.keys(), ...namesBoundBy(this.#imports)];
  }

  #definition(name: string): CodeBuilder {
    return getOrCreate(this.#definitions, name, () => new CodeBuilder());
  }

  #addImport(code: CodeBuilder, entry: Import): void {
    code.imports.add(this.#imports.push(entry) - 1);
    // With `?raw`, the file's text is what counts.
    if (entry.specifier.includes('?')) code.addString(entry.specifier.replace(/\?.*/, ''));
    if (RAW_WITHOUT_EXTENSION.test(entry.specifier)) code.can.add('source');
  }

  #use(code: CodeBuilder, chain: string): void {
    code.uses.add(chain);
    code.uses.add(chain.replace(OWN_EXPORTS, ''));
    const name = this.#origins.fullName(chain);
    if (name?.startsWith('path')) code.mentionsPaths = true;
    for (const ability of name ? abilitiesOfName(name) : []) code.can.add(ability);
  }

  #scan(code: CodeBuilder, node: Node): void {
    if (!this.#keepsTypes && isErased(node)) return;
    const chain = chainOf(node);
    if (chain !== undefined) this.#use(code, chain);
    const isDeclaredName = node.type === 'Identifier' && this.#keepsTypes;
    if (chain !== undefined && !isDeclaredName) return;
    for (const child of this.#read(code, node) ?? childrenOf(node, this.#keepsTypes)) this.#scan(code, child);
  }

  /** Takes note of a node, and returns its parts that are still to be read where those are not all. */
  #read(code: CodeBuilder, node: Node): Node[] | undefined {
    switch (node.type) {
      case 'Literal':
        if (typeof node.value === 'string') code.addString(node.value);
        if ('regex' in node)
          for (const extension of extensionsIn(node.regex.pattern)) code.addString(extension);
        return [];
      case 'TemplateLiteral':
        code.addString(node.quasis.map(({ value }) => value.cooked).join('*'));
        return node.expressions;
      case 'MemberExpression':
        if (node.computed) return undefined;
        if (READING_MATCHER.test(node.property.name)) code.can.add('read');
        return [node.object];
      case 'Property':
        return node.computed ? undefined : [node.value];
      case 'UnaryExpression':
        if (node.operator !== 'typeof' || node.argument.type !== 'Identifier') return undefined;
        code.uses.add(node.argument.name);
        return [];
      case 'VariableDeclarator':
        return node.init &&
          this.#origins.isBinding(node.init.type === 'AwaitExpression' ? node.init.argument : node.init)
          ? [node.init]
          : undefined;
      case 'JSXElement':
      case 'JSXFragment':
        this.#withJsx.add(code);
        return undefined;
      case 'JSXAttribute':
        return node.value ? [node.value] : [];
      case 'ImportExpression':
        return this.#readCall(code, node, 'import', [node.source]);
      case 'CallExpression':
      case 'NewExpression': {
        const { callee } = node;
        const isFreshRequire =
          callee.type === 'CallExpression' && chainOf(callee.callee)?.endsWith('createRequire');
        const chain = isFreshRequire ? 'require' : (chainOf(callee) ?? chainedJestCall(callee) ?? '');
        if (JOINS_PATHS.test(chain)) for (const part of node.arguments) code.addPathPart(textOf(part) ?? '');
        code.takesParent ||= leavesOwnFolder(chain, node.arguments);
        const rest = this.#readCall(code, node, this.#origins.fullName(chain) ?? chain, node.arguments);
        if (rest) code.uses.add(chain);
        return rest && chainedJestCall(callee) ? [callee, ...rest] : rest;
      }
      default:
        return this.#readImport(node);
    }
  }

  #readImport(node: Node): Node[] | undefined {
    const entry = importOf(node);
    if (!entry) return undefined;
    this.#addImport(this.#load, entry);
    if (node.type !== 'ImportDeclaration') this.#handOn(this.#load, entry);
    return [];
  }

  #readCall(code: CodeBuilder, call: Node, name: string, args: Node[]): Node[] | undefined {
    const constant = this.#origins.specifierIn(args[0]);
    const narrowed = narrowCall(name, constant ? [constant] : args);
    if (!narrowed) return undefined;
    const { can = [], imports = [], path, isSettled } = narrowed;
    for (const ability of can) code.can.add(ability);
    if (path !== undefined) {
      code.strings.add(path);
      code.mentionsPaths = true;
    }
    // A `require` that is not bound to a name here may be called with anything.
    if (name.endsWith('createRequire') && !this.#origins.isBinding(call)) code.can.add('import');
    for (const entry of imports) {
      this.#addImport(code, entry);
      if (!this.#origins.isBinding(call)) this.#handOn(code, entry);
      // Vite resolves these while it compiles the file, and turns an eager glob into plain imports.
      if (name === 'import' && !entry.kind)
        this.#addImport(this.#load, { specifier: entry.specifier, kind: 'presence' });
      if (isGlobImport(name) && args.length > 1) this.#addImport(this.#load, entry);
    }
    return isSettled ? args.slice(1) : args;
  }

  /** A built-in module that goes where we cannot follow may be used for all that it can do. */
  #handOn(code: CodeBuilder, { specifier, kind }: Import): void {
    const module = kind !== 'mock' && kind !== 'type' && kind !== 'presence' && watchedModule(specifier);
    for (const ability of module ? abilitiesOfName(module) : []) code.can.add(ability);
  }
}

function childrenOf(node: Node, keepsTypes: boolean): Node[] {
  const children: Node[] = [];
  forEachChild(node, keepsTypes, (child) => children.push(child));
  return children;
}

import { addTo, getOrCreate } from '../../model/collections.ts';
import { CodeBuilder, EXAMPLES, type Import, namesBoundBy, type Outline, rootOf } from '../outline.ts';
import { afterChain, chainAt } from './brackets.ts';
import { leavesOwnFolder, narrowUse, noteProgram, pathPartsIn } from './calls.ts';
import { examplesIn } from './doctests.ts';
import { importsOf } from './imports.ts';
import { abilitiesOfName, abilitiesOfWord, hasAbilitiesInside, isStandard, passedOn } from './library.ts';
import { isDocstring, splitPhases } from './phases.ts';
import { aliasIn, classesIn, mentionAt, noteString, pluginsIn, variablesIn } from './quoted-names.ts';
import { declarationOf, isForTypeCheckers, parseModule, type Statement } from './statements.ts';
import { PythonSyntaxError, type Token } from './tokens.ts';

const FALLBACK = '__getattr__';
/** A longer string is prose or data. */
const LONGEST_NAME = 200;
/** Attributes through which a whole module can be reached. */
const WHOLE_MODULE = /\.__(?:dict|file|path|spec|loader|getattribute)__.*/;

export function outlinePython(source: string): Outline {
  try {
    return new Outliner().ofModule(parseModule(source));
  } catch (error) {
    if (!(error instanceof PythonSyntaxError)) throw error;
    return { imports: [], load: {}, definitions: [], problem: `does not parse (${error.message})` };
  }
}

/** For a text file that pytest runs as a doctest. */
export function outlineExamples(text: string): Outline {
  return new Outliner().ofModule(examplesIn(text));
}

class Outliner {
  readonly #imports: Import[] = [];
  readonly #load = new CodeBuilder();
  readonly #definitions = new Map<string, CodeBuilder>();
  /** The full dotted names that each imported name may stand for. */
  readonly #origins = new Map<string, string[]>();
  readonly #starModules: string[] = [];
  readonly #programs = new Map<string, string | undefined>();
  readonly #strings = new Map<string, string>();
  readonly #examples: Statement[] = [];
  readonly #expressions: [CodeBuilder, Token[]][] = [];

  ofModule(module: Statement[]): Outline {
    splitPhases(module, {
      load: (tokens, _depth, isGuarded) => this.#addTokens(this.#load, tokens, isGuarded),
      lookup: () => {},
      escapes: (name) => this.#load.uses.add(name),
      deferred: (name, statement) => this.#addStatement(this.#definition(name), statement),
    });
    const ownImports = this.#imports.length;
    for (const example of this.#examples.splice(0)) this.#addStatement(this.#definition(EXAMPLES), example);
    // Expressions are read last: a function may use a name that is imported below it.
    const exampleImports = this.#imports.slice(ownImports);
    for (const [code, tokens] of this.#expressions) this.#scan(code, tokens);
    this.#keepApart(exampleImports);
    if (this.#definitions.has(FALLBACK)) this.#defineLazyNames();
    return this.#build();
  }

  #definition(name: string): CodeBuilder {
    return getOrCreate(this.#definitions, name, () => new CodeBuilder());
  }

  #addStatement(code: CodeBuilder, statement: Statement, isInClass = false): void {
    if (isForTypeCheckers(statement)) return;
    for (const decorator of statement.decorators ?? []) this.#addTokens(code, decorator, false);
    this.#addTokens(code, statement.tokens, false);
    // What a class imports becomes its attribute.
    if (isInClass) for (const name of namesBoundBy(importsOf(statement.tokens) ?? [])) code.uses.add(name);
    const keyword = declarationOf(statement)?.keyword;
    for (const inner of statement.body ?? [])
      this.#addStatement(code, inner, keyword ? keyword === 'class' : isInClass);
  }

  #addTokens(code: CodeBuilder, tokens: Token[], isGuarded: boolean): void {
    const imports = importsOf(tokens);
    for (const entry of imports ?? []) this.#addImport(code, entry, isGuarded);
    // Besides docstrings, `__test__` and strings that are assigned to `__doc__` hold examples.
    for (const { body } of tokens) if (body?.includes('>>>')) this.#examples.push(...examplesIn(body));
    if (imports || isDocstring({ tokens })) return;
    noteProgram(tokens, this.#programs);
    noteString(tokens, this.#strings);
    this.#expressions.push([code, tokens]);
    const plugins = pluginsIn(tokens);
    if (plugins === 'computed') code.can.add('import');
    else for (const specifier of plugins ?? []) this.#addImport(code, { specifier, whole: true }, false);
  }

  #addImport(code: CodeBuilder, entry: Import, isGuarded: boolean): void {
    code.imports.add(this.#imports.push(entry) - 1);
    if (entry.star) this.#starModules.push(entry.specifier);
    for (const [local, imported] of entry.names ?? []) {
      const origin = imported ? `${entry.specifier}.${imported}` : entry.specifier;
      const standard = isStandard(origin) ? undefined : passedOn(origin);
      addTo(this.#origins, local, origin);
      if (standard && imported) addTo(this.#origins, local, standard);
      // Under `try`, whether the name exists decides what the load does next.
      if (isGuarded && imported) code.uses.add(local);
    }
  }

  #scan(code: CodeBuilder, tokens: readonly Token[]): void {
    code.takesParent ||= leavesOwnFolder(tokens);
    for (const part of pathPartsIn(tokens)) code.addPathPart(part);
    for (let at = 0; at < tokens.length; at++) {
      const token = tokens[at] as Token;
      if (token.kind === 'name') at = this.#scanChain(code, tokens, at);
      else if (token.body !== undefined) this.#scanString(code, tokens, at);
    }
  }

  /** Returns the position of the chain's last name. */
  #scanChain(code: CodeBuilder, tokens: readonly Token[], at: number): number {
    const chain = chainAt(tokens, at);
    const [root = ''] = chain;
    const after = afterChain(at, chain);
    const previous = tokens[at - 1]?.text;
    const isAttribute = previous === '.';
    if (previous === 'def' || previous === 'class') return at;
    if (at === 0 && code === this.#load && aliasIn(tokens) !== undefined) return at;
    const dotted = chain.length === 1 ? root : chain.join('.');
    // This is how a fixture gets at the module of its test.
    if (dotted.startsWith('request.module')) code.can.add('peek');
    let isKnown = false;
    if (!isAttribute) {
      code.uses.add(dotted);
      for (const origin of this.#originsOf(root, tokens[after]?.text)) {
        const name = (origin + dotted.slice(root.length)).replace(/^builtins\./, '');
        isKnown = this.#addAbilities(code, name, tokens, after) || isKnown;
      }
    }
    if (isKnown) return after - 1;
    chain.forEach((word, index) => {
      const abilities = abilitiesOfWord(word, isAttribute || index > 0);
      const narrowed =
        abilities && index === chain.length - 1 && narrowUse(`.${word}`, tokens, after, this.#programs);
      for (const ability of (narrowed ? narrowed.can : abilities) ?? []) code.can.add(ability);
    });
    if ((root === 'vars' || root === 'locals' || root === 'dir') && tokens[after + 1]?.text === ')') {
      if (code === this.#load) code.can.add('reflect');
      else for (const name of namesBoundBy(this.#importsIn(code))) code.uses.add(name);
    }
    return after - 1;
  }

  #originsOf(name: string, next: string | undefined): string[] {
    const imported = this.#origins.get(name);
    if (imported) return imported;
    // Only a builtin is in reach without an import; `glob` or `code` is then someone's variable.
    const origins = isBuiltin(name, next) ? [name] : [];
    for (const module of this.#starModules)
      origins.push(hasAbilitiesInside(module) ? `${module}.${name}` : (passedOn(name) ?? ''));
    return origins;
  }

  #importsIn(code: CodeBuilder): Import[] {
    return [...code.imports].map((at) => this.#imports[at] as Import);
  }

  #addAbilities(code: CodeBuilder, name: string, tokens: readonly Token[], after: number): boolean {
    if (name.startsWith('pathlib.') || name.startsWith('os.path.')) code.mentionsPaths = true;
    const abilities = abilitiesOfName(name);
    if (!abilities?.length && name !== 'pathlib.Path') return false;
    const { can, imports = [] } = narrowUse(name, tokens, after, this.#programs) ?? { can: abilities ?? [] };
    for (const ability of can) code.can.add(ability);
    for (const entry of imports) this.#addImport(code, entry, false);
    return true;
  }

  #scanString(code: CodeBuilder, tokens: readonly Token[], at: number): void {
    const { body = '', fields } = tokens[at] as Token;
    code.addString(fields ? body.replaceAll('{}', '*') : body.replaceAll('\\\\', '/'));
    for (const field of fields ?? []) this.#scan(code, field);
    for (const name of variablesIn(body)) code.uses.add(name);
    if (body.length > LONGEST_NAME) return;
    const mention = mentionAt(tokens, at, this.#strings);
    if (mention) this.#addImport(code, mention, false);
    const classes = classesIn(body).filter((name) => this.#isTopLevel(rootOf(name)));
    // Loading does not evaluate what an alias quotes; a user of the alias may.
    const alias = code === this.#load && classes.length > 0 ? aliasIn(tokens) : undefined;
    if (code === this.#load && alias === undefined) return;
    for (const name of classes) (alias ? this.#definition(alias) : code).uses.add(name);
  }

  #isTopLevel(name: string): boolean {
    return this.#origins.has(name) || this.#definitions.has(name) || this.#starModules.length > 0;
  }

  /**
   * `__getattr__` may answer for a name that only a function imports, or that a string spells. Without a
   * definition the first would pass for a plain import, and a star import would not offer the second.
   */
  #defineLazyNames(): void {
    const eager = new Set([...this.#definitions.keys(), ...namesBoundBy(this.#importsIn(this.#load))]);
    for (const [code, [target, next]] of this.#expressions)
      if (code === this.#load && /^[=:]$/.test(next?.text ?? '')) eager.add(target?.text ?? '');
    const imported = namesBoundBy(this.#imports.filter(({ specifier }) => !isStandard(specifier)));
    const spelled = this.#expressions.flatMap(([, tokens]) => tokens.flatMap(({ body }) => body ?? []));
    for (const name of [...imported, ...(this.#hasExportList() ? spelled : [])])
      if (/^[A-Za-z_]\w*$/.test(name) && !eager.has(name)) this.#definition(name).uses.add(FALLBACK);
  }

  #hasExportList(): boolean {
    return this.#expressions.some(([, tokens]) => tokens[0]?.text === '__all__');
  }

  /** What an example imports is no name of the module, and must not widen what the module's own code uses. */
  #keepApart(exampleImports: Import[]): void {
    const examples = this.#definitions.get(EXAMPLES);
    for (const use of [...(examples?.uses ?? [])]) examples?.uses.add(EXAMPLES + use);
    for (const entry of exampleImports) {
      entry.names &&= entry.names.map(([local, imported]) => [EXAMPLES + local, imported]);
      if (entry.star) Object.assign(entry, { star: undefined, whole: true });
    }
  }

  #build(): Outline {
    const bound = new Set(namesBoundBy(this.#imports));
    const hasStar = this.#imports.some(({ star }) => star);
    const codes = [this.#load, ...this.#definitions.values()];
    const handlesPaths = codes.some((code) => code.handlesPaths);
    const build = (code: CodeBuilder): Outline['load'] => {
      // The names that it looks up may come from the file that it opens, as those in a pickle do.
      if (code.can.has('peek') && (code.can.has('read') || code.uses.has('open'))) code.can.add('import');
      const uses = [...code.uses].flatMap((use) => {
        const root = rootOf(use);
        if (bound.has(root)) return use.replace(WHOLE_MODULE, '');
        return hasStar || this.#definitions.has(root) ? root : [];
      });
      return code.build(uses, handlesPaths);
    };
    return {
      imports: this.#imports,
      load: build(this.#load),
      definitions: [...this.#definitions].map(([name, code]) => ({ name, ...build(code) })),
    };
  }
}

function isBuiltin(name: string, next: string | undefined): boolean {
  return next !== '=' && /^(?:open|eval|exec|globals|__\w+__)$/.test(name);
}

import { addTo, getOrCreate } from '../../model/collections.ts';
import { CodeBuilder, EXAMPLES, type Import, type Outline } from '../outline.ts';
import { chainAt } from './brackets.ts';
import { leavesOwnFolder, narrowUse, noteProgram, pathPartsIn } from './calls.ts';
import { examplesIn } from './doctests.ts';
import { importsOf } from './imports.ts';
import { abilitiesOfName, abilitiesOfWord, hasAbilitiesInside } from './library.ts';
import { isDocstring, splitPhases } from './phases.ts';
import { isForTypeCheckers, parseModule, type Statement } from './statements.ts';
import { PythonSyntaxError, type Token } from './tokens.ts';

/** `package.module.name` or `package.module:name`, as patch targets and plugin settings spell them. */
const DOTTED_NAME = /^[\p{L}_][\p{L}\w]*(?:[.:][\p{L}_][\p{L}\w]*)+$/u;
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
    return this.#build();
  }

  #definition(name: string): CodeBuilder {
    return getOrCreate(this.#definitions, name, () => new CodeBuilder());
  }

  #addStatement(code: CodeBuilder, statement: Statement): void {
    if (isForTypeCheckers(statement)) return;
    for (const decorator of statement.decorators ?? []) this.#addTokens(code, decorator, false);
    this.#addTokens(code, statement.tokens, false);
    for (const inner of statement.body ?? []) this.#addStatement(code, inner);
  }

  #addTokens(code: CodeBuilder, tokens: Token[], isGuarded: boolean): void {
    const imports = importsOf(tokens);
    if (imports) {
      for (const entry of imports) this.#addImport(code, entry, isGuarded);
    } else if (isDocstring({ tokens })) {
      for (const { body = '' } of tokens) if (body.includes('>>>')) this.#examples.push(...examplesIn(body));
    } else {
      noteProgram(tokens, this.#programs);
      this.#expressions.push([code, tokens]);
    }
  }

  #addImport(code: CodeBuilder, entry: Import, isGuarded: boolean): void {
    code.imports.add(this.#imports.push(entry) - 1);
    if (entry.star && hasAbilitiesInside(entry.specifier)) this.#starModules.push(entry.specifier);
    for (const [local, imported] of entry.names ?? []) {
      addTo(this.#origins, local, imported ? `${entry.specifier}.${imported}` : entry.specifier);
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
      else if (token.body !== undefined) this.#scanString(code, token, tokens[0]?.text === 'pytest_plugins');
    }
  }

  /** Returns the position of the chain's last name. */
  #scanChain(code: CodeBuilder, tokens: readonly Token[], at: number): number {
    const chain = chainAt(tokens, at);
    const [root = ''] = chain;
    const after = at + 2 * chain.length - 1;
    const previous = tokens[at - 1]?.text;
    const isAttribute = previous === '.';
    if (previous === 'def' || previous === 'class') return at;
    const dotted = chain.length === 1 ? root : chain.join('.');
    let isKnown = false;
    if (!isAttribute) {
      code.uses.add(dotted);
      const origins = this.#origins.get(root) ?? [
        root,
        ...this.#starModules.map((module) => `${module}.${root}`),
      ];
      for (const origin of origins) {
        // Only a builtin is in reach without an import; `glob` or `code` is then someone's variable.
        if (origin === root && !this.#origins.has(root) && !isBuiltin(root, tokens[after]?.text)) continue;
        isKnown = this.#addAbilities(code, origin + dotted.slice(root.length), tokens, after) || isKnown;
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
    }
    return after - 1;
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

  #scanString(code: CodeBuilder, { body = '', fields }: Token, namesPlugins: boolean): void {
    code.addString(fields ? body.replaceAll('{}', '*') : body.replaceAll('\\\\', '/'));
    for (const field of fields ?? []) this.#scan(code, field);
    if (body.length > 200) return;
    if (namesPlugins) {
      const isComputed = fields !== undefined;
      if (isComputed) code.can.add('import');
      else this.#addImport(code, { specifier: body, whole: true }, false);
    } else if (DOTTED_NAME.test(body)) {
      this.#addImport(code, { specifier: body.replace(':', '.'), kind: 'mention', whole: true }, false);
    } else if (/^[\w.[\], |]+$/.test(body)) {
      // A quoted annotation, or a name for `getattr` or `__all__`.
      if (code !== this.#load) for (const [name] of body.matchAll(/[A-Z]\w*/g)) code.uses.add(name);
    }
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
    const bound = new Set(this.#imports.flatMap(({ names = [] }) => names.map(([local]) => local)));
    const hasStar = this.#imports.some(({ star }) => star);
    const codes = [this.#load, ...this.#definitions.values()];
    const handlesPaths = codes.some((code) => code.handlesPaths);
    const build = (code: CodeBuilder): Outline['load'] => {
      const uses = [...code.uses].flatMap((use) => {
        const [root = use] = use.split('.', 1);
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

// A Go file by its declarations. `:cart/Total` is a name of the package cart as its own files spell it, and
// `.Total` is whatever follows a dot.
import { unique } from '../../model/collections.ts';
import { digest } from '../../system/files.ts';
import { type Anatomy, opaqueAnatomy, type Routine, type Step } from '../anatomy.ts';
import { orProblem, type Range } from '../brace-tokens.ts';
import { ACTS_ON_IMPORT, isStandard } from './library.ts';
import { type GoRoutine, routinesOf } from './routines.ts';
import { type Declaration, type GoFile, importedName, isTest, isTestMain, parseGo } from './syntax.ts';

/** Calls and conversions that leave nothing behind but their value. */
const PURE =
  /^(?:make|new|len|cap|append|min|max|func|string|byte|rune|bool|any|u?int\d*|float\d+|errors\.New|fmt\.(?:Errorf|Sprintf)|reflect\.TypeOf|sync\.Once\w+|time\.(?:Duration|Date|Unix)|math\.\w+)$/;
const EXPORTED = /^\p{Lu}/u;

export function dissectGo(text: string): Anatomy {
  return orProblem(
    () => new Dissection(parseGo(text)).anatomy(),
    () => opaqueAnatomy(digest(text)),
  );
}

/** The linker or C code can reach it without any Go code naming it. */
function isLinked({ directives }: Declaration): boolean {
  return directives.some((line) => /^\/\/(?:go:linkname|export)/.test(line));
}

class Dissection {
  readonly #file: GoFile;
  readonly #pathOf: Map<string, string>;
  /** The imports whose names cannot be told, so that any code may mean them. */
  readonly #unplaced: string;

  constructor(file: GoFile) {
    this.#file = file;
    const { tokens, imports } = file;
    this.#pathOf = new Map(imports.map((entry) => [importedName(entry), entry.path]));
    const qualifiers = new Set(
      tokens.all.flatMap(({ text }, at) => (tokens.text(at + 1) === '.' ? text : [])),
    );
    const unplaced = imports.filter((entry) => entry.alias !== '_' && !qualifiers.has(importedName(entry)));
    this.#unplaced = `${unplaced.map(({ path }) => path).sort()}`;
  }

  anatomy(): Anatomy {
    const found = routinesOf(this.#file);
    const inside = new Map<Declaration, GoRoutine[]>(this.#file.declarations.map((one) => [one, []]));
    for (const routine of found) inside.get(routine.declaration)?.push(routine);
    return {
      routines: found.map((routine) => this.#routine(routine)),
      steps: [...this.#header(), ...[...inside].map(([one, routines]) => this.#step(one, routines))],
    };
  }

  #header(): Step[] {
    const { condition, header, imports } = this.#file;
    const effect = (hash: string): Step => ({ kind: 'effect', hash, binds: [], mentions: [] });
    const acting = imports.filter(
      ({ path, alias }) => !isStandard(path) || alias === '_' || ACTS_ON_IMPORT.test(path),
    );
    return [
      ...(condition || header.length > 0 ? [effect(digest(`${condition} ${header}`))] : []),
      // A file that may be left out of the build cannot vouch for another's import.
      ...unique(acting.map(({ path }) => path).sort()).map((path) => ({
        ...effect(path),
        ...(!condition && { lookups: [path], takes: { specifier: path } }),
      })),
    ];
  }

  #routine(routine: GoRoutine): Routine {
    const { id, from, to, declaration, fillings, wraps } = routine;
    const names = declaration.keyword === 'var' ? this.#mentionsOf(declaration.names) : [];
    const keeps = fillings.length + wraps.length > 0 && { keeps: { names } };
    return { id, from, to, ...this.#read(routine, [], declaration.directives), ...keeps };
  }

  #step(declaration: Declaration, inside: readonly GoRoutine[]): Step {
    const routines = inside.map(({ id }) => id);
    if (declaration.keyword === 'func') return this.#stepOfFunction(declaration, routines);
    const { keyword, names, series, directives } = declaration;
    const repeated = series && this.#read(series);
    const counted = series ? [`${series.place}`, `${repeated?.hash}`] : [];
    const { hash, mentions } = this.#read(declaration, inside, [...directives, ...counted]);
    const acts = isLinked(declaration) || (keyword === 'var' && this.#calls(declaration, inside));
    return {
      kind: acts ? 'effect' : 'binding',
      hash,
      binds: [...names, ...this.#mentionsOf(names)],
      mentions: [...mentions, ...(repeated?.mentions ?? [])],
      routines,
    };
  }

  #stepOfFunction(declaration: Declaration, routines: string[]): Step {
    const { from, to, names, receiver, body = to, directives } = declaration;
    const [name = ''] = names;
    const { hash } = this.#read({ from, to: body });
    if (isLinked(declaration) || isTestMain(declaration) || (name === 'init' && !receiver))
      return { kind: 'effect', hash: hash + directives, binds: [], mentions: [] };
    const binds = receiver ? this.#boundByMethod(receiver, name) : [name, ...this.#mentionsOf(names)];
    return {
      kind: 'binding',
      hash,
      binds,
      mentions: [],
      routines,
      ...(isTest(declaration) && { test: name }),
    };
  }

  /** An exported method may be part of any interface, so it changes what its type is. Any other must be named. */
  #boundByMethod(receiver: string, name: string): string[] {
    const reaches = EXPORTED.test(name)
      ? this.#mentionsOf([receiver])
      : [...this.#mentionsOf([name]), `.${name}`];
    return [`${receiver}.${name}`, ...reaches];
  }

  /** The ways in which code can mention these top-level names. */
  #mentionsOf(names: readonly string[]): string[] {
    return names.flatMap((name) =>
      name === '_'
        ? []
        : [`:${this.#file.packageName}/${name}`, ...(EXPORTED.test(name) ? [`.${name}`] : [])],
    );
  }

  /** An import counts as a part of the code that names it. */
  #read(
    range: Range,
    holes: readonly Range[] = [],
    more: readonly string[] = [],
  ): Pick<Step, 'hash' | 'mentions'> {
    const { tokens, packageName } = this.#file;
    const mentions = new Set<string>();
    const texts = tokens.positions(range, holes).map((at) => {
      const text = tokens.text(at);
      if (!tokens.isName(at)) return text;
      const isSelected = tokens.text(at - 1) === '.';
      const from = isSelected ? this.#pathOf.get(tokens.text(at - 2)) : undefined;
      if (!isSelected) mentions.add(`:${packageName}/${text}`);
      const isOfGo = from !== undefined && EXPORTED.test(text) && isStandard(from);
      if (isSelected ? !isOfGo : this.#pathOf.has('.')) mentions.add(`.${text}`);
      return from ? `${from}.${text}` : text;
    });
    return { hash: digest([...texts, ...more, this.#unplaced].join(' ')), mentions: [...mentions] };
  }

  /** Working out the value runs code that may leave something behind. */
  #calls(range: Range, holes: readonly Range[]): boolean {
    const { tokens } = this.#file;
    return tokens.positions(range, holes).some((at) => {
      const callee = tokens.text(at - 1);
      if (tokens.text(at) !== '(' || !(tokens.isName(at - 1) || callee === '}' || callee === ']'))
        return false;
      return !PURE.test(tokens.text(at - 2) === '.' ? `${tokens.text(at - 3)}.${callee}` : callee);
    });
  }
}

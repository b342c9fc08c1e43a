// A Java file by its members. `:Cart` is a type or a constant, `:Cart.class` a type that is handed to reflection,
// `:Cart{}` what reflection finds in it, `.total` a call of any method of that name, and `total` one of the file's own.
//
// Each type is a routine too, which holds all its lines. It stands for the code that sets its fields, and keeps its
// results: a class is initialised once, for whichever test comes first.
import { addTo, unique } from '../../model/collections.ts';
import { digest } from '../../system/files.ts';
import { type Anatomy, createNamer, opaqueAnatomy, type Routine, type Step } from '../anatomy.ts';
import { orProblem, type Range, type Tokens } from '../brace-tokens.ts';
import { type Fields, fieldsOf, fillingLines, SOUNDS_SAVED } from './fillings.ts';
import { FOREIGN } from './outline.ts';
import { classNamedBy, hasSupertypes, type JavaFile, type Member, membersIn, parseJava } from './syntax.ts';

/** The JDK and libraries call these without the project's naming them. */
const CALLED_UNASKED =
  /^(?:(?:get|is|set|test|read|write)[A-Z]\w*|equals|hashCode|toString|clone|finalize|valueOf|of|from\w*|parse|main|suite|provider|setUp|tearDown)$/;
const SERIAL = /^(?:(?:read|write)Object\w*|readResolve|writeReplace)$/;
const INLINED_TYPE = /^(?:int|long|short|byte|char|boolean|float|double|String)$/;

export function dissectJava(text: string, dialect: string): Anatomy {
  const opaque = (): Anatomy => opaqueAnatomy(digest(text));
  if (dialect === FOREIGN) return opaque();
  return orProblem(() => {
    const file = parseJava(text);
    const hash = (): string => digest(file.tokens.join({ from: 0, to: file.tokens.all.length }));
    // A package-info.java or a module-info.java has no code.
    if (!file.members.some(({ kind }) => kind === 'type' || kind === 'method'))
      return { routines: [], steps: [{ kind: 'effect', hash: hash(), binds: [], mentions: [] }] };
    if (file.members.some(({ kind }) => kind !== 'type')) return opaqueAnatomy(hash());
    const { anatomy } = new Dissection(file);
    // Only a capital marks a mention of a type, so the users of any other cannot be found.
    if (file.members.some(({ name }) => !/^\p{Lu}/u.test(name))) {
      const mentions = unique(anatomy.steps.flatMap((step) => step.mentions));
      anatomy.steps.push({ kind: 'effect', hash: hash(), binds: [], mentions });
    }
    return anatomy;
  }, opaque);
}

interface Reading {
  text: string;
  mentions: string[];
}

class Dissection {
  readonly anatomy: Anatomy = { routines: [], steps: [] };
  readonly #tokens: Tokens;
  readonly #idOf = createNamer();
  /** By simple name. */
  readonly #imports = new Map<string, JavaFile['imports']>();
  readonly #packageName: string;
  readonly #fields: Fields;

  constructor({ tokens, imports, members, packageName }: JavaFile) {
    this.#tokens = tokens;
    this.#packageName = packageName;
    this.#fields = fieldsOf(tokens, members);
    for (const entry of imports) addTo(this.#imports, entry.name.replace(/.*\./, ''), entry);
    for (const type of members) this.#addType(type, type.name);
  }

  #addType(type: Member, path: string): void {
    const self = `:${type.name}`;
    const stars = this.#imports.get('*') ?? [];
    const routine = this.#addRoutine(path, type, { text: '', mentions: [self, ...stars.flatMap(ownerOf)] });
    const keeps = { names: [self], lines: [] as number[] };
    routine.keeps = keeps;
    const header = this.#read({ from: type.from, to: type.body ?? type.to });
    // What every user of the type depends on, and the types that reflection can reach from it.
    const shape = [this.#packageName, ...stars.map(({ name }) => name).sort(), header.text];
    // The names whose change is one of the type itself, and not only of what reflection finds in it.
    const madeFrom = namesAmong(header.mentions);
    const reached = header.mentions;
    for (const member of type.members) {
      const { kind, name, words, body } = member;
      if (kind === 'type') {
        if (!words.includes('private') || /^\p{Ll}/u.test(name)) shape.push(name);
        this.#addType(member, `${path}.${name}`);
      } else if (kind === 'method' && body !== undefined) this.#addMethod(member, type, path);
      else if (this.#isConstant(member, type))
        this.#addStep([`${path}.${name}`, `:${name}`, `:${name}{}`, `${self}.class`], this.#read(member));
      else {
        const { text, mentions } = this.#read(
          member,
          this.#routinesInInitialiser(member, `${path}.${name || kind}`, type),
        );
        shape.push(text);
        // An abstract method declares its name, and calls nothing.
        routine.mentions.push(
          ...(kind === 'method' ? mentions.filter((one) => one.startsWith(':')) : mentions),
        );
        // Its class may never be initialised, and then no trace has the routine.
        if (this.#mayBeCopied(member, type)) madeFrom.push(...namesAmong(mentions));
        const isOfInstances = kind === 'method' || (kind === 'field' && !words.includes('static'));
        if (isOfInstances) reached.push(...this.#read({ from: member.from, to: body ?? member.to }).mentions);
        if (kind === 'field' && SOUNDS_SAVED.test(text)) keeps.lines.push(...this.#savedIn(member, type));
      }
    }
    routine.mentions = unique(routine.mentions);
    const mentions = namesAmong(reached).map((name) => `${name}{}`);
    this.#addStep([path, self, `${self}{}`], { text: shape.join('\n'), mentions }, [routine.id]);
    this.#addStep([`${path} as a subtype`, self], { text: '', mentions: madeFrom });
  }

  #addMethod(method: Member, type: Member, path: string): void {
    const { name, words, annotations, body = method.to } = method;
    const routine = this.#addRoutine(`${path}.${name}`, method, this.#read(method));
    const lines = name === type.name ? [] : fillingLines(this.#tokens, method, body, this.#fields);
    if (lines.length > 0) routine.keeps = { names: [], lines };
    const isMarked =
      annotations.some((one) => !/^(?:SuppressWarnings|Override|Deprecated|Nullable)$/.test(one.name)) ||
      name === type.name ||
      SERIAL.test(name);
    const mayOverride =
      annotations.some((one) => one.name === 'Override') ||
      (!words.includes('static') && (hasSupertypes(this.#tokens, type) || !type.words.includes('class')));
    const isPrivate = words.includes('private');
    const self = `:${type.name}`;
    const isFoundUnnamed = isMarked || (!isPrivate && CALLED_UNASKED.test(name));
    const call = isPrivate ? name : `.${name}`;
    const owner = mayOverride && !isPrivate ? self : `${self}.class`;
    const binds = isFoundUnnamed ? [self, `${self}{}`] : [call, owner];
    const mentions = namesAmong(annotations.flatMap((one) => this.#read(one).mentions));
    this.#addStep(
      [`${path}.${name}`, ...binds],
      { text: this.#read({ from: method.from, to: body }).text, mentions },
      [routine.id],
    );
  }

  /** The compiler may copy its value into each user, so that none ever touches its class. */
  #mayBeCopied(field: Member, type: Member): boolean {
    const { kind, words, body, to } = field;
    const isFixed = type.words.includes('interface') || (words.includes('static') && words.includes('final'));
    if (kind !== 'field' || body === undefined || !isFixed || !INLINED_TYPE.test(words.at(-2) ?? ''))
      return false;
    const tokens = this.#tokens;
    return !tokens
      .positions({ from: body, to })
      .some((at) => tokens.isName(at) && tokens.text(at + 1) === '(');
  }

  /** It is copied, and has a name in capitals by which its users can be found. */
  #isConstant(field: Member, type: Member): boolean {
    const { name, annotations, body = field.to } = field;
    const tokens = this.#tokens;
    // A variable or a step may be worked out as the class is initialised.
    const mayBeComputed = (at: number): boolean =>
      /^(?:(?!true$|false$)\p{Ll}.*|\+\+|--|=|\[)$/u.test(tokens.text(at));
    return (
      this.#mayBeCopied(field, type) &&
      annotations.length === 0 &&
      /^\p{Lu}/u.test(name) &&
      tokens.find(field, ',', '[') === field.to &&
      !tokens.positions({ from: body + 1, to: field.to }).some(mayBeComputed)
    );
  }

  /** An enum constant's method that overrides nothing can be called only from within that constant. */
  #isHelperOfConstant({ name, annotations }: Member, type: Member): boolean {
    return (
      annotations.length === 0 &&
      !CALLED_UNASKED.test(name) &&
      !hasSupertypes(this.#tokens, type) &&
      !type.members.some((member) => member.name === name)
    );
  }

  /** Makes routines of the methods and lambdas in an initialiser, and returns what they take out of it. */
  #routinesInInitialiser(range: Range & { kind?: Member['kind'] }, id: string, type: Member): Range[] {
    const tokens = this.#tokens;
    const self = `:${type.name}`;
    const bodies: Range[] = [];
    const add = (name: string, whole: Range, open: number, helper?: string): void => {
      const routine = this.#addRoutine(name, whole, this.#read(whole));
      const isSaved = /^(?:initialValue|computeValue|load)$/.test(name.replace(/.*\./, ''));
      const lines = isSaved ? [tokens.at(open + 1).line] : fillingLines(tokens, whole, open, this.#fields);
      if (lines.length > 0) routine.keeps = { names: isSaved ? [self] : [], lines };
      bodies.push(helper ? whole : tokens.inside(open));
      if (!helper) return;
      const { text } = this.#read({ from: whole.from, to: open });
      this.#addStep([name, helper, `${self}.class`], { text, mentions: [] }, [routine.id]);
    };
    // After `case`, an arrow starts no lambda.
    const hasSwitch = tokens.positions(range).some((at) => tokens.text(at) === 'switch');
    let [name, constantEnd] = [id, range.from];
    for (let at = range.from; at < range.to; at++) {
      if (range.kind === 'constants' && at >= constantEnd) {
        constantEnd = tokens.find({ from: at, to: range.to }, ',') + 1;
        // An enum constant's methods go by its name, unless an annotation stands before that.
        name = tokens.text(at) === '@' ? id : id.slice(0, -'constants'.length) + tokens.text(at);
      }
      if (tokens.text(at) !== '{') continue;
      const isOfConstant = range.kind === 'constants' && tokens.after(at) >= constantEnd - 1;
      if (tokens.text(at - 1) === '->' && !hasSwitch) add(name, { from: at, to: tokens.after(at) }, at);
      else if (isOfConstant || isAnonymousClass(tokens, at)) {
        for (const member of membersIn(tokens, tokens.inside(at), false)) {
          if (member.kind === 'method' && member.body !== undefined) {
            const isHelper = isOfConstant && this.#isHelperOfConstant(member, type);
            add(`${name}.${member.name}`, member, member.body, isHelper ? member.name : undefined);
          } else if (member.kind !== 'type') bodies.push(...this.#routinesInInitialiser(member, name, type));
        }
      } else continue;
      at = tokens.at(at).pair;
    }
    return bodies;
  }

  /** The lines that a field's value runs when it is first asked for, as in `memoize(() -> …)` or `memoize(Cart::load)`. */
  #savedIn(field: Member, type: Member): number[] {
    const tokens = this.#tokens;
    return tokens.positions(field).flatMap((at) => {
      if (tokens.text(at) === '->') return tokens.at(at + (tokens.text(at + 1) === '{' ? 2 : 1)).line;
      const named =
        tokens.text(at) === '::' ? type.members.filter(({ name }) => name === tokens.text(at + 1)) : [];
      return named.flatMap(({ kind, body }) => (kind === 'method' && body ? tokens.at(body + 1).line : []));
    });
  }

  #addRoutine(name: string, { from, to }: Range, { text, mentions }: Reading): Routine {
    const lines = { from: this.#tokens.at(from).line, to: this.#tokens.at(to - 1).line };
    const routine = { id: this.#idOf(name), ...lines, hash: digest(text), mentions };
    this.anatomy.routines.push(routine);
    return routine;
  }

  #addStep(binds: string[], { text, mentions }: Reading, routines?: string[]): void {
    const step: Step = {
      kind: 'binding',
      hash: digest(text),
      binds,
      mentions: unique(mentions),
      routines,
    };
    this.anatomy.steps.push(step);
  }

  /** An import counts as a part of the code that names it. */
  #read(range: Range, holes?: readonly Range[]): Reading {
    const tokens = this.#tokens;
    const mentions = new Set<string>();
    const texts = tokens.positions(range, holes).map((at) => {
      const { kind, text } = tokens.at(at);
      const named = kind === 'string' && classNamedBy(text)?.replace(/.*\./, ':');
      if (named) mentions.add(named).add(`${named}.class`);
      if (kind !== 'name') return text;
      if (/^\p{Lu}/u.test(text)) mentions.add(`:${text}`);
      else if (tokens.text(at + 1) === '(' || tokens.text(at - 1) === '::')
        mentions.add(text).add(`.${text}`);
      else if (text === 'class' && tokens.text(at - 1) === '.') mentions.add(`:${tokens.text(at - 2)}.class`);
      const imports = this.#imports.get(text) ?? [];
      for (const owner of imports.flatMap(ownerOf)) mentions.add(owner);
      return imports.length > 0 ? `${imports.map(({ name }) => name).sort()}` : text;
    });
    return { text: texts.join(' '), mentions: [...mentions] };
  }
}

function namesAmong(mentions: readonly string[]): string[] {
  return mentions.filter((one) => one.startsWith(':') && !one.endsWith('.class'));
}

/** The class that a static import takes from. */
function ownerOf({ name, isStatic }: JavaFile['imports'][number]): string[] {
  return isStatic ? [`:${name.split('.').at(-2)}`] : [];
}

function isAnonymousClass(tokens: Tokens, open: number): boolean {
  if (tokens.text(open - 1) !== ')') return false;
  let at = tokens.at(open - 1).pair - 1;
  while (tokens.text(at) !== 'new' && (tokens.isName(at) || /^(?:[.,?<[\]]|>+)$/.test(tokens.text(at)))) at--;
  return tokens.text(at) === 'new';
}

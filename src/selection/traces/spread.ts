// Follows a changed name to the code that can see it: by its mentions, and through the names made from it.
import type { StepEdit } from '../../change/edits.ts';
import { ALL_EXPORTS, isClass, isLocalMention, REACHES, type Step } from '../../languages/anatomy.ts';
import type { Input } from '../../model/trace.ts';
import { type MentionIndex, modulePathOf, type Site } from './mention-index.ts';

export interface SpreadContext {
  index: MentionIndex;
  /** Undefined for a class whose making runs code that looks at its members. */
  natureOf(file: string, name: string): 'own' | 'mixed' | undefined;
  /** A runner finds tests among its names. */
  isTest(file: string): boolean;
  /** A runner finds fixtures and hooks among its names. */
  isSetup?(file: string): boolean;
  /** Its tests are told apart, and each can be edited on its own. */
  listsTests?(file: string): boolean;
  /** The step is added or edited in this change, and so is judged by its own edit. */
  isEdited?(file: string, step: Step): boolean;
}

/** No runner takes a private name or a constant for a test. */
const HELPER_NAME = /^(?:_|[A-Z\d_]+$)/;
const SPECIAL_METHOD = /^\.__\w+__$/;
const MENTIONED_WORD = /^&?[:.]?([\p{L}\w$]+)$/u;

/** Where a spread began: `SEATS in hall/limits.py`. */
type Origin = string;

export type Look = 'members' | 'notes' | 'docs';

export interface Inspection {
  /** Code sees the change only if it looks in all of these ways. */
  by: Look[];
  file: string;
  header: Step;
  origin: Origin;
  /** The change also counts for code that hands the class to a package, which may look in the same way. */
  concernsHolders: boolean;
}

export class Spread {
  /** The inputs that the change has reached so far. */
  readonly hits: [Input, Origin][] = [];
  /** Classes that changed only for code which looks inside them. */
  readonly inspected: Inspection[] = [];
  /** Classes that were reached through a base, and whose other bases may look for any member. */
  readonly heirs: [file: string, header: Step, origin: Origin][] = [];
  readonly #context: SpreadContext;
  readonly #seen = new Set<string | Step>();
  readonly #pending: (() => void)[] = [];

  constructor(context: SpreadContext) {
    this.#context = context;
  }

  addEdit(file: string, { step, how }: StepEdit): void {
    const name = (step.binds[0] ?? '').replace(/^[:&]/, '');
    const origin = `${step.owner ? `${step.owner}.` : ''}${name} in ${file}`;
    const isNamedOnly = (step.test && this.#context.listsTests?.(file)) || (how === 'added' && isClass(step));
    const isNote = how === 'notes' || how === 'docs';
    if (isNote) this.#changeNotes(file, step, how, origin);
    else if (step.source) this.#changeImport(file, step, how, origin);
    // A new class has been shown to run no code as it is made.
    else if (isNamedOnly) this.#pass(file, { ...step, kind: step.test ? 'link' : 'binding' }, origin);
    else this.#pass(file, how === 'gone' && step.owner ? { ...step, isImplicit: true } : step, origin);
    if (!isNote && how !== 'value') this.#breakLoads(file, step, how === 'added', origin);
    this.#settle();
  }

  addStep(file: string, step: Step, origin: Origin): void {
    this.#pass(file, step, origin);
    this.#settle();
  }

  addHolders(file: string, step: Step, origin: Origin): void {
    this.#hold(file, step, origin);
    this.#settle();
  }

  addMentions(file: string, mentions: readonly string[], origin: Origin): void {
    for (const mention of mentions) this.#taint(file, mention, origin);
    this.#settle();
  }

  /** A queue, since a chain of names may be longer than the stack is deep. */
  #settle(): void {
    for (const work of this.#pending) work();
    this.#pending.length = 0;
  }

  #isNew(key: string | Step): boolean {
    return !this.#seen.has(key) && Boolean(this.#seen.add(key));
  }

  /** @param isForwarded the file only passes the name on, and many others may offer the same */
  #taint(file: string, mention: string, origin: Origin, isForwarded = false): void {
    if (!this.#isNew(isForwarded || isLocalMention(mention) ? `${file}\0${mention}` : mention)) return;
    const word = MENTIONED_WORD.exec(mention)?.[1];
    if (word) this.hits.push([['word', '', word], origin]);
    for (const site of this.#context.index.sitesOf(file, mention))
      if (!isForwarded || this.#context.index.mayTakeFrom(site, file))
        this.#reach(site, mention.startsWith('&'), origin);
    for (const { file: user, step } of this.#context.index.sitesOf(file, `~${mention}`))
      if (step) this.#pending.push(() => this.#changeAnnotated(user, step, 'notes', origin));
  }

  #reach(site: Site, isOnlyHeld: boolean, origin: Origin): void {
    const { file, step } = site;
    if (!step) {
      this.hits.push([['function', file, site.routine.id], origin]);
    } else if (this.#isJudgedAlone(file, step)) {
      return;
    } else if (isOnlyHeld && step.kind === 'link' && !this.#looksInside(file, step)) {
      this.#pending.push(() => this.#hold(file, step, origin));
    } else {
      if (isClass(step) && this.#looksInside(file, step)) this.heirs.push([file, step, origin]);
      this.#pending.push(() => this.#pass(file, step, origin));
    }
  }

  #isHelperClass(file: string, name: string): boolean {
    const { index, listsTests } = this.#context;
    return (
      HELPER_NAME.test(name) && index.headerOf(file, name)?.kind === 'binding' && listsTests?.(file) === true
    );
  }

  #isJudgedAlone(file: string, step: Step): boolean {
    const { isEdited, listsTests } = this.#context;
    return Boolean((step.source || (step.test && listsTests?.(file))) && isEdited?.(file, step));
  }

  #changeImport(file: string, { binds, source }: Step, how: StepEdit['how'], origin: Origin): void {
    const { index, isTest, isSetup } = this.#context;
    const { specifier = '', inner, mayBeFixture } = source ?? {};
    // The name may be a fixture, or a module that was wanted for what loading it does.
    const isFound = isSetup?.(file) || (mayBeFixture && isTest(file));
    const mayHaveLoaded = how === 'gone' && inner && !index.isPlainName(file, specifier, inner);
    if (mayHaveLoaded || (isFound && !source?.isStandard)) this.hits.push([['load', file, ''], origin]);
    for (const name of binds) this.#taint(file, name, origin, !isLocalMention(name));
    this.#taint(file, REACHES.ownNames, origin);
    this.#taint(file, REACHES.imports, origin);
    this.#changeModule(file, origin);
  }

  /** A star import takes every name, and a base from elsewhere may look for any member of a class's other bases. */
  #looksInside(file: string, step: Step): boolean {
    if (isClass(step)) return this.#context.natureOf(file, step.binds[0] ?? '') !== 'own';
    return step.binds.includes(ALL_EXPORTS);
  }

  /** The names of the step have changed only for code that keeps them or hands them on. */
  #hold(file: string, { binds }: Step, origin: Origin): void {
    for (const name of binds) this.#taint(file, `&${name}`, origin);
  }

  /** The step has changed, and so have the names that it binds. */
  #pass(file: string, step: Step, origin: Origin): void {
    if (!this.#isNew(step)) return;
    const { kind, binds, owner, routines = [], checksFields } = step;
    const isHelper =
      kind === 'binding' && !owner && HELPER_NAME.test(binds[0] ?? '') && this.#context.listsTests?.(file);
    const mayHoldTests = !isHelper && (kind === 'binding' || isClass(step) || binds.includes(ALL_EXPORTS));
    const isEager = checksFields || this.#isEager(file, isClass(step) && kind === 'link' ? binds[0] : owner);
    const mayHoldFixtures = binds.includes(ALL_EXPORTS) && this.#context.isSetup?.(file);
    if (
      kind === 'effect' ||
      isEager ||
      mayHoldFixtures ||
      (mayHoldTests && this.#context.isTest(file) && !(owner && this.#isHelperClass(file, owner)))
    )
      this.hits.push([['load', file, ''], origin]);
    for (const id of routines) this.hits.push([['function', file, id], origin]);
    if (owner) {
      this.#passMember(file, step, owner, origin);
      return;
    }
    for (const name of binds) this.#taint(file, name, origin);
    if (binds.some(isLocalMention)) this.#taint(file, REACHES.ownNames, origin);
    if (binds.some((name) => name.startsWith(':'))) this.#changeModule(file, origin);
  }

  #passMember(file: string, { binds, isImplicit }: Step, owner: string, origin: Origin): void {
    const { index, natureOf } = this.#context;
    for (const name of binds) {
      // Whoever calls `super().__init__` was reached through the class.
      if (SPECIAL_METHOD.test(name) && isImplicit) continue;
      if (!isLocalMention(name)) this.#taint(file, name, origin);
      // Its bare name is in reach only in the body of its class.
      else for (const site of index.sitesOf(file, name)) if (site.step) this.#reach(site, false, origin);
    }
    const header = index.headerOf(file, owner);
    if (!header) return;
    if (isImplicit || natureOf(file, owner) !== 'own') {
      this.#pass(file, header, origin);
    } else {
      this.inspected.push({ by: ['members'], file, header, origin, concernsHolders: true });
    }
  }

  #changeNotes(file: string, step: Step, look: Look, origin: Origin): void {
    const { natureOf } = this.#context;
    const header = this.#changeAnnotated(file, step, look, origin, true);
    const owner = header?.binds[0];
    this.#taint(file, REACHES.ownNames, origin);
    this.#changeModule(file, origin);
    if (!header || owner === undefined) return;
    if (this.#isEager(file, owner)) this.hits.push([['load', file, ''], origin]);
    if (natureOf(file, owner) !== 'own') this.#pass(file, header, origin);
  }

  /**
   * For the code that reads the step's annotations or docstring, as an injector does those of a constructor.
   * Returns the header of the class that the step makes or belongs to.
   */
  #changeAnnotated(file: string, step: Step, look: Look, origin: Origin, isEdited = false): Step | undefined {
    const { owner, binds, shape, isImplicit } = step;
    const header = this.#classOf(file, step);
    if (look === 'notes') this.hits.push([['annotations', file, ''], origin]);
    // The annotation of an attribute is kept by its class, and not by its value.
    if (owner ? shape === 'def' : !isClass(step))
      this.#hold(file, { ...step, binds: binds.filter((name) => !owner || !isLocalMention(name)) }, origin);
    if (!header) return undefined;
    const isOfClass = shape !== 'def' || binds[0] === '__init__';
    // Without its name, an ordinary method is found only by going through all members.
    const by: Look[] = shape === 'def' && !isImplicit ? ['members', look] : [look];
    this.inspected.push({ by, file, header, origin, concernsHolders: isEdited || isOfClass });
    if (isOfClass && this.#isEager(file, owner)) this.hits.push([['load', file, ''], origin]);
    return header;
  }

  #classOf(file: string, step: Step): Step | undefined {
    if (isClass(step)) return step;
    return step.owner === undefined ? undefined : this.#context.index.headerOf(file, step.owner);
  }

  /** For the code that has the module as a value, and so may use any name of it. */
  #changeModule(file: string, origin: Origin): void {
    if (!this.#isNew(`module\0${file}`)) return;
    this.hits.push([['module', file, ''], origin]);
    this.#taint(file, REACHES.anyModule, origin);
    for (const word of modulePathOf(file).split('/')) {
      for (const site of this.#context.index.sitesOf(file, `&:${word}`)) this.#reach(site, true, origin);
    }
    for (const site of this.#context.index.takersOf(file)) this.#reach(site, false, origin);
  }

  /** Looking a name up fails at load where it is gone. Importing it may where a second module now offers it. */
  #breakLoads(file: string, { binds, source }: Step, isAdded: boolean, origin: Origin): void {
    const { index } = this.#context;
    for (const taker of binds.includes(':default') && !isAdded ? index.takersOf(file) : [])
      this.hits.push([['load', taker.file, ''], origin]);
    for (const mention of binds.flatMap((name) => [name, `!${name}`])) {
      for (const site of index.sitesOf(file, mention)) {
        const { step } = site;
        if (!step || this.#isJudgedAlone(site.file, step)) continue;
        if ((source || isAdded) && !isLocalMention(mention) && !index.mayTakeFrom(site, file)) continue;
        if (!isAdded || (step.kind === 'link' && mention.startsWith(':')))
          this.hits.push([['load', site.file, ''], origin]);
      }
    }
  }

  #isEager(file: string, owner: string | undefined): boolean {
    return owner !== undefined && this.#context.natureOf(file, owner) === undefined;
  }
}

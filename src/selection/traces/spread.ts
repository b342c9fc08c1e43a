// Follows a changed name to the code that can see it: by its mentions, and through the names made from it.
import type { StepEdit } from '../../change/edits.ts';
import { ALL_EXPORTS, isClass, isLocalMention, REACHES, type Step } from '../../languages/anatomy.ts';
import type { Input } from '../../model/trace.ts';
import type { MentionIndex, Site } from './mention-index.ts';

export interface SpreadContext {
  index: MentionIndex;
  /** Undefined for a class whose making runs code that looks at its members. */
  natureOf(file: string, name: string): 'own' | 'mixed' | undefined;
  /** A runner finds tests among its names. */
  isTest(file: string): boolean;
}

/** Where a spread began: `SEATS in hall/limits.py`. */
type Origin = string;

export class Spread {
  readonly hits: [Input, Origin][] = [];
  /** Classes that changed only for code which looks at their members, or at their docstrings and annotations. */
  readonly inspected: { by: 'members' | 'notes'; file: string; header: Step; origin: Origin }[] = [];
  readonly #context: SpreadContext;
  readonly #seen = new Set<string | Step>();
  readonly #pending: (() => void)[] = [];

  constructor(context: SpreadContext) {
    this.#context = context;
  }

  addEdit(file: string, { step, how }: StepEdit): void {
    const name = (step.binds[0] ?? '').replace(/^[:&]/, '');
    const origin = `${step.owner ? `${step.owner}.` : ''}${name} in ${file}`;
    if (how === 'notes') this.#changeNotes(file, step, origin);
    else this.#pass(file, how === 'gone' && step.owner ? { ...step, isImplicit: true } : step, origin);
    if (how !== 'notes' && how !== 'value') this.#breakLoads(file, step, how === 'added', origin);
    this.#settle();
  }

  addStep(file: string, step: Step, origin: Origin): void {
    this.#pass(file, step, origin);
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

  #taint(file: string, mention: string, origin: Origin): void {
    if (!this.#isNew(isLocalMention(mention) ? `${file}\0${mention}` : mention)) return;
    const word = /^&?[:.]?([\p{L}\w$]+)$/u.exec(mention)?.[1];
    if (word) this.hits.push([['word', '', word], origin]);
    for (const site of this.#context.index.sitesOf(file, mention))
      this.#reach(site, mention.startsWith('&'), origin);
    for (const { file: user, step } of this.#context.index.sitesOf(file, `~${mention}`))
      if (step) this.#pending.push(() => this.#changeAnnotated(user, step, origin));
  }

  #reach(site: Site, isOnlyHeld: boolean, origin: Origin): void {
    const { file, step } = site;
    if (!step) {
      this.hits.push([['function', file, site.routine.id], origin]);
    } else if (isOnlyHeld && step.kind === 'link' && !this.#looksInside(file, step)) {
      this.#pending.push(() => this.#hold(file, step, origin));
    } else {
      this.#pending.push(() => this.#pass(file, step, origin));
    }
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

  #pass(file: string, step: Step, origin: Origin): void {
    if (!this.#isNew(step)) return;
    const { kind, binds, owner, routines = [], checksFields } = step;
    const mayHoldTests = kind === 'binding' || isClass(step) || binds.includes(ALL_EXPORTS);
    const isEager = checksFields || this.#isEager(file, isClass(step) && kind === 'link' ? binds[0] : owner);
    if (kind === 'effect' || isEager || (mayHoldTests && this.#context.isTest(file)))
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
      // Its bare name is in reach only in the body of its class.
      if (!isLocalMention(name)) this.#taint(file, name, origin);
      else for (const site of index.sitesOf(file, name)) if (site.step) this.#reach(site, false, origin);
    }
    const header = index.headerOf(file, owner);
    if (!header) return;
    if (isImplicit || natureOf(file, owner) !== 'own') {
      this.#pass(file, header, origin);
    } else {
      this.#hold(file, header, origin);
      this.inspected.push({ by: 'members', file, header, origin });
    }
  }

  #changeNotes(file: string, step: Step, origin: Origin): void {
    const { index, natureOf } = this.#context;
    const owner = step.owner ?? (isClass(step) ? step.binds[0] : undefined);
    const header = owner === undefined ? undefined : index.headerOf(file, owner);
    this.#changeAnnotated(file, step, origin);
    this.#taint(file, REACHES.ownNames, origin);
    this.#changeModule(file, origin);
    if (!header || owner === undefined) return;
    if (this.#isEager(file, owner)) this.hits.push([['load', file, ''], origin]);
    if (natureOf(file, owner) === 'own') this.#hold(file, header, origin);
    else this.#pass(file, header, origin);
  }

  /** For the code that reads the step's annotations or docstring, as an injector does those of a constructor. */
  #changeAnnotated(file: string, step: Step, origin: Origin): void {
    const { owner, binds, shape } = step;
    const header = isClass(step) ? step : owner && this.#context.index.headerOf(file, owner);
    this.#hold(file, { ...step, binds: binds.filter((name) => !owner || !isLocalMention(name)) }, origin);
    if (!header) return;
    this.inspected.push({ by: 'notes', file, header, origin });
    if (shape === 'def' && binds[0] !== '__init__') return;
    this.#hold(file, header, origin);
    if (this.#isEager(file, owner)) this.hits.push([['load', file, ''], origin]);
  }

  /** For the code that has the module as a value, and so may use any name of it. */
  #changeModule(file: string, origin: Origin): void {
    if (!this.#isNew(`module\0${file}`)) return;
    this.hits.push([['module', file, ''], origin]);
    this.#taint(file, REACHES.anyModule, origin);
    for (const word of file.replace(/\.\w+$/, '').split('/')) {
      for (const site of this.#context.index.sitesOf(file, `&:${word}`)) this.#reach(site, true, origin);
    }
    for (const site of this.#context.index.takersOf(file)) this.#reach(site, false, origin);
  }

  /** Looking a name up fails at load where it is gone. Importing it may where a second module now offers it. */
  #breakLoads(file: string, { binds }: Step, isAdded: boolean, origin: Origin): void {
    for (const taker of binds.includes(':default') && !isAdded ? this.#context.index.takersOf(file) : [])
      this.hits.push([['load', taker.file, ''], origin]);
    for (const mention of binds.flatMap((name) => [name, `!${name}`])) {
      for (const { file: user, step } of this.#context.index.sitesOf(file, mention))
        if (step && (!isAdded || (step.kind === 'link' && mention.startsWith(':'))))
          this.hits.push([['load', user, ''], origin]);
    }
  }

  #isEager(file: string, owner: string | undefined): boolean {
    return owner !== undefined && this.#context.natureOf(file, owner) === undefined;
  }
}

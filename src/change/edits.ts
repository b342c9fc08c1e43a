// The difference between two anatomies of one file.
import { type Anatomy, createNamer, type Step } from '../languages/anatomy.ts';
import type { Doubt } from '../languages/language.ts';
import { unique } from '../model/collections.ts';

export interface Edits {
  /** Loading the file runs other code, or may fail. */
  load: boolean;
  /** The ids of the functions whose bodies differ. */
  routines: string[];
  steps: StepEdit[];
  /** The rest holds only once these are shown to succeed. */
  doubts: Omit<Doubt, 'path'>[];
  /** The modules that the proofs of its imports rest on. */
  modules?: string[];
}

export interface StepEdit {
  step: Step;
  /** With `notes`, only its annotations differ, and with `docs` its docstring. */
  how: 'added' | 'gone' | 'reshaped' | 'value' | 'notes' | 'docs';
}

export const WHOLE_FILE: Edits = { load: true, routines: [], steps: [], doubts: [] };

export function compareAnatomies(before: Anatomy | undefined, after: Anatomy | undefined): Edits {
  if (!before || !after) return WHOLE_FILE;
  const [newLookupsOf, lostLookupsOf] = [doubtsBeyond(before), doubtsBeyond(after)];
  const lostImportsOf = (step: Step): Edits['doubts'] =>
    step.takes && isOrdered(step) ? lostLookupsOf(step).map((doubt) => ({ ...doubt, isGone: true })) : [];
  // An import of a module that has been loaded by then, or that does nothing, is no step at all.
  const earlier = before.steps.filter((step) => lostImportsOf(step).length === 0);
  const later = after.steps.filter((step) => !isOrdered(step) || newLookupsOf(step).length === 0);
  if (sequenceOf(earlier) !== sequenceOf(later)) return WHOLE_FILE;

  return {
    load: false,
    routines: routinesThatDiffer(before, after),
    steps: compareBindings(bindingsOf(earlier), bindingsOf(later)),
    doubts: [...after.steps.flatMap(newLookupsOf), ...before.steps.flatMap(lostImportsOf)],
  };
}

/** Those that were edited, added or removed. */
function routinesThatDiffer(before: Anatomy, after: Anatomy): string[] {
  const unmatched = new Map(before.routines.map(({ id, hash }) => [id, hash]));
  const differing = new Set<string>();
  for (const { id, hash } of after.routines) {
    if (unmatched.get(id) === hash) unmatched.delete(id);
    else differing.add(id);
  }
  return unique([...differing, ...unmatched.keys()]);
}

/** Gives those of a step's lookups that the other version of its file does not make. */
function doubtsBeyond(other: Anatomy): (step: Step) => Edits['doubts'] {
  const made = new Set(other.steps.flatMap(({ lookups = [] }) => lookups));
  return ({ lookups = [], line = 0, takes }) =>
    lookups.flatMap((lookup) => (made.has(lookup) ? [] : { line, lookup, ...(takes && { takes }) }));
}

type Bindings = Map<string, { step: Step; position: number }>;

function compareBindings(old: Bindings, now: Bindings): StepEdit[] {
  const steps: StepEdit[] = [];
  for (const [key, { step }] of old)
    if (!now.has(key)) steps.push({ step, how: isBare(step) ? 'notes' : 'gone' });
  for (const [key, { step, position }] of now) {
    const was = old.get(key);
    if (!was) steps.push({ step, how: isBare(step) ? 'notes' : 'added' });
    else if (was.step.shape !== step.shape)
      steps.push({ step: withRoutinesOf(was.step, step), how: 'reshaped' });
    else if (was.step.hash !== step.hash || hasMoved(step, was.position, position))
      steps.push({ step: withRoutinesOf(was.step, step), how: isBare(step) ? 'notes' : 'value' });
    else
      for (const how of ['notes', 'docs'] as const)
        if (was.step[how] !== step[how]) steps.push({ step, how });
  }
  // Code that goes through a module's or a class's names meets them in their order.
  const kept = (one: Bindings, other: Bindings): [string, { step: Step }][] =>
    [...one].filter(([key, { step }]) => other.has(key) && !step.source && !step.takes);
  const order = kept(old, now);
  for (const [at, [key, { step }]] of kept(now, old).entries())
    if (order[at]?.[0] !== key)
      steps.push({ step, how: (step.owner || step.test) && !isBare(step) ? 'value' : 'notes' });
  return steps;
}

/** A name from the standard library can only be missed, by having moved below its first use. */
function hasMoved({ source }: Step, from: number, to: number): boolean {
  return source?.isStandard ? to > from : to !== from;
}

/** An annotation without a value binds nothing. */
function isBare({ shape }: Step): boolean {
  return shape === 'absent';
}

/** Its order matters, and so does any edit to it. */
function isOrdered({ kind, isLoose }: Step): boolean {
  return kind !== 'binding' && !isLoose;
}

function sequenceOf(steps: readonly Step[]): string {
  return steps.flatMap((step) => (isOrdered(step) ? `${step.kind} ${step.hash}` : [])).join('\n');
}

/** A name's place among the other steps counts: moved below its first use, it breaks the load. */
function bindingsOf(steps: readonly Step[]): Bindings {
  const bindings: Bindings = new Map();
  const keyOf = createNamer();
  let position = 0;
  for (const step of steps) {
    if (isOrdered(step)) position++;
    if (step.binds.length === 0) continue;
    const key = keyOf(`${step.owner} ${step.binds[0]}`);
    // A name that now comes from another module is one import gone and another added.
    bindings.set(step.source ? `${key} ${step.hash}` : key, { step, position });
  }
  return bindings;
}

function withRoutinesOf(old: Step, step: Step): Step {
  return { ...step, routines: [...(old.routines ?? []), ...(step.routines ?? [])] };
}

// The difference between two anatomies of one file.
import { type Anatomy, createNamer, type Step } from '../languages/anatomy.ts';

export interface Edits {
  /** Loading the file runs other code, or may fail. */
  load: boolean;
  /** The ids of the functions whose bodies differ. */
  routines: string[];
  steps: StepEdit[];
}

export interface StepEdit {
  step: Step;
  /** With `notes`, only its docstring or annotations differ. */
  how: 'added' | 'gone' | 'reshaped' | 'value' | 'notes';
}

export const WHOLE_FILE: Edits = { load: true, routines: [], steps: [] };

export function compareAnatomies(before: Anatomy | undefined, after: Anatomy | undefined): Edits {
  if (!before || !after || sequenceOf(before) !== sequenceOf(after)) return WHOLE_FILE;
  const [old, now] = [bindingsOf(before), bindingsOf(after)];
  const steps: StepEdit[] = [];
  for (const [key, { step }] of old) if (!now.has(key)) steps.push({ step, how: 'gone' });
  for (const [key, { step, position }] of now) {
    const was = old.get(key);
    if (!was) steps.push({ step, how: 'added' });
    else if (was.step.shape !== step.shape)
      steps.push({ step: withRoutinesOf(was.step, step), how: 'reshaped' });
    else if (was.step.hash !== step.hash || was.position !== position)
      steps.push({ step: withRoutinesOf(was.step, step), how: 'value' });
    else if (was.step.notes !== step.notes) steps.push({ step, how: 'notes' });
  }
  // Code that goes through a module's or a class's names meets them in their order.
  const order = [...old.keys()].filter((key) => now.has(key));
  for (const [at, [key, { step }]] of [...now].filter(([key]) => old.has(key)).entries())
    if (order[at] !== key) steps.push({ step, how: step.owner ? 'value' : 'notes' });
  const proven = new Set(before.steps.flatMap(({ lookups = [] }) => lookups));
  if (after.steps.some(({ lookups }) => lookups?.some((lookup) => !proven.has(lookup)))) return WHOLE_FILE;

  const hashes = new Map(before.routines.map(({ id, hash }) => [id, hash]));
  const routines = after.routines.flatMap(({ id, hash }) =>
    hashes.get(id) === hash && hashes.delete(id) ? [] : id,
  );
  return { load: false, routines: [...new Set([...routines, ...hashes.keys()])], steps };
}

/** The steps whose order matters, and to which any edit does. */
function sequenceOf({ steps }: Anatomy): string {
  return steps.flatMap(({ kind, hash }) => (kind === 'binding' ? [] : `${kind} ${hash}`)).join('\n');
}

/** A name's place among the other steps counts: moved below its first use, it breaks the load. */
function bindingsOf({ steps }: Anatomy): Map<string, { step: Step; position: number }> {
  const bindings = new Map<string, { step: Step; position: number }>();
  const keyOf = createNamer();
  let position = 0;
  for (const step of steps) {
    if (step.kind !== 'binding') position++;
    if (step.binds.length > 0) bindings.set(keyOf(`${step.owner} ${step.binds[0]}`), { step, position });
  }
  return bindings;
}

function withRoutinesOf(old: Step, step: Step): Step {
  return { ...step, routines: [...(old.routines ?? []), ...(step.routines ?? [])] };
}

import { addTo } from '../../../model/collections.ts';
import { digest } from '../../../system/files.ts';
import { type Anatomy, opaqueAnatomy, type Step } from '../../anatomy.ts';
import { type Import, namesBoundBy } from '../../outline.ts';
import { directivesIn } from '../fingerprint.ts';
import { importsOf } from '../imports.ts';
import { inertIn } from '../inert.ts';
import { isStandard } from '../library.ts';
import { parameterNamesOf } from '../parameters.ts';
import { hasLazyAnnotations } from '../phases.ts';
import { declarationOf, parseModule, type Statement } from '../statements.ts';
import { PythonSyntaxError } from '../tokens.ts';
import { markKeepers } from './keepers.ts';
import { type Scope, wordImported } from './mentions.ts';
import { type Definition, Routines } from './routines.ts';
import { Steps } from './steps.ts';
import { namesBoundIn } from './stores.ts';

export function dissectPython(source: string): Anatomy {
  let module: Statement[];
  try {
    module = parseModule(source);
  } catch (error) {
    if (error instanceof PythonSyntaxError) return opaqueAnatomy(digest(source));
    throw error;
  }
  const nested = module.flatMap(({ body = [] }) => importsIn(body));
  const imports = [...module.flatMap(({ tokens }) => importsOf(tokens) ?? []), ...nested];
  const importedLocally = new Map<string, string[]>();
  for (const entry of nested)
    for (const [local, name] of entry.names ?? []) addTo(importedLocally, local, wordImported(entry, name));
  const scope: Scope = {
    imported: new Set(namesBoundBy(imports)),
    importedLocally,
    hasStar: imports.some(({ star }) => star),
  };
  const routines = new Routines(scope);
  const steps = new Steps({
    scope,
    routines,
    inert: inertIn(module),
    hasLazyAnnotations: hasLazyAnnotations(module),
  });
  steps.addModule(module);
  const variables = new Set(namesAssignedIn(module));
  const wraps = markKeepers(module, routines.definitions, {
    variables,
    globals: new Set([...scope.imported, ...variables]),
    standard: new Set(namesBoundBy(imports.filter(({ specifier }) => isStandard(specifier)))),
  });
  const all = routines.definitions.map(({ routine }) => routine);
  markFixtures(steps.all, routines.definitions);
  // Tests that hand state to each other cannot be told apart.
  if (all.some(({ leavesState }) => leavesState))
    for (const step of steps.all) if (step.test) delete step.isLoose;
  return {
    routines: all,
    steps: [{ kind: 'effect', hash: directivesIn(source).join('\n'), binds: [], mentions: [] }, ...steps.all],
    ...(wraps.length > 0 && { wraps }),
  };
}

/** An import that nothing mentions, or whose name a parameter has too, may be there for pytest to find. */
function markFixtures(steps: readonly Step[], definitions: readonly Definition[]): void {
  const mentioned = new Set(
    [...steps, ...definitions.map(({ routine }) => routine)].flatMap(({ mentions }) => mentions),
  );
  const parameters = new Set(definitions.flatMap(({ statement }) => parameterNamesOf(statement)));
  for (const { source, binds } of steps) {
    const [name = ''] = binds;
    const isUsed = mentioned.has(name) || mentioned.has(`~${name}`);
    if (source && (!isUsed || parameters.has(name))) source.mayBeFixture = true;
  }
}

function importsIn(block: readonly Statement[]): Import[] {
  return block.flatMap(({ tokens, body }) => (body ? importsIn(body) : (importsOf(tokens) ?? [])));
}

function namesAssignedIn(block: readonly Statement[]): string[] {
  return block.flatMap(
    (statement) =>
      declarationOf(statement)?.name ?? [
        ...namesBoundIn(statement.tokens),
        ...namesAssignedIn(statement.body ?? []),
      ],
  );
}

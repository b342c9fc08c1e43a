import { unique } from '../../../model/collections.ts';
import { digest } from '../../../system/files.ts';
import { type Anatomy, opaqueAnatomy, type Step } from '../../anatomy.ts';
import { COMPONENT, readComponent } from '../components.ts';
import { importOf, jsxFactoriesIn } from '../imports.ts';
import { parse } from '../syntax.ts';
import { compilerInput } from '../writer.ts';
import { Routines } from './routines.ts';
import { Steps } from './steps.ts';

const MAY_NAME_A_VARIABLE = /\b[A-Z][A-Z\d_]+\b|(?<=\benv\.)\w+/g;
/** A test environment that a pragma names by its path. It is loaded before tracing starts. */
const OWN_ENVIRONMENT = /@(?:jest|vitest)-environment\s+[./<]/;

export function dissectJs(text: string, dialect: string): Anatomy {
  const opaque = (): Anatomy => opaqueAnatomy(digest(text.replaceAll('\r\n', '\n')));
  if (dialect === COMPONENT) {
    const { compilesImportedTypes, usesAssets } = readComponent(text);
    if (compilesImportedTypes) return { ...opaque(), compiledWith: 'source' };
    return { ...opaque(), compiledWith: usesAssets ? 'data' : undefined };
  }
  const parsed = parse(text, dialect, true);
  if (parsed.problem) return opaque();
  const { body } = parsed.program;
  const imports = body.flatMap(
    (statement) => (statement.type === 'ImportDeclaration' && importOf(statement)) || [],
  );
  const namespaces = imports.flatMap(({ names = [] }) =>
    names.flatMap(([local, imported]) => (imported ? [] : local)),
  );
  const routines = new Routines({
    keepsTypes: parsed.keepsTypes,
    namespaces: new Set(namespaces),
    jsxFactories: jsxFactoriesIn(text),
  });
  const steps = new Steps(routines, text);
  for (const statement of body) steps.addStatement(statement);
  const { writer } = routines;
  if (writer.problem) return opaque();

  steps.markIdleImports();
  const compiling = compilerInput(parsed, text, writer);
  const isQuiet = compiling.flat().every((part) => part === undefined) && steps.all.every(cannotFail);
  return {
    routines: routines.all,
    steps: [
      { kind: 'effect', hash: digest(JSON.stringify(compiling)), binds: [], mentions: [] },
      ...steps.all,
    ],
    specifiers: [...routines.specifiers],
    ...(isQuiet && { isQuiet }),
    ...(writer.names.has('env') && {
      variables: unique(text.match(MAY_NAME_A_VARIABLE) ?? []),
    }),
    ...(OWN_ENVIRONMENT.test(text) && { compiledWith: 'source' }),
    ...(/\bexport const enum\b/.test(text) && { compiledWith: 'importers' }),
  };
}

/** A plain import counts too: whether its module can fail is asked of that module. */
function cannotFail({ kind, lookups = [], takes }: Step): boolean {
  return takes !== undefined || (kind === 'binding' && lookups.length === 0);
}

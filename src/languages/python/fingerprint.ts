import { addTo } from '../../model/collections.ts';
import { digest } from '../../system/files.ts';
import type { Fingerprint } from '../outline.ts';
import { canonicalStatement, canonicalTokens } from './canonical.ts';
import { splitPhases } from './phases.ts';
import { parseModule } from './statements.ts';
import { PythonSyntaxError } from './tokens.ts';

/** The comments that mean something: the interpreter line, and an encoding in the first two lines. */
const DIRECTIVE = /^#!.*|^[ \t]*#.*?coding[:=][ \t]*[-\w.]+/;

export function directivesIn(source: string): string[] {
  return source.split(/\r?\n/, 2).flatMap((line) => line.match(DIRECTIVE) ?? []);
}

export function fingerprintPython(source: string): Fingerprint {
  const load = directivesIn(source);
  const definitions = new Map<string, string[]>();
  try {
    splitPhases(parseModule(source), {
      load: (tokens, depth) => load.push(`${depth} ${canonicalTokens(tokens)}`),
      // A lookup fails if the name's definition moves below it.
      lookup: (_, tokens, depth) => {
        const defined = tokens.flatMap(({ text }) => (definitions.has(text) ? text : []));
        load.push(`${depth} ${canonicalTokens(tokens)} after ${defined}`);
      },
      escapes: (name) => load.push(`escapes ${name}`),
      // Its place among the load's statements counts: moved below its first use, it breaks the load.
      deferred: (name, statement) =>
        addTo(definitions, name, `${load.length} ${canonicalStatement(statement)}`),
    });
  } catch (error) {
    if (!(error instanceof PythonSyntaxError)) throw error;
    return { load: digest(source), definitions: [], problem: `does not parse (${error.message})` };
  }
  // An import of one of the module's names may call this, whether or not the name is then used.
  load.push(...(definitions.get('__getattr__') ?? []));
  return {
    load: digest(load.join('\n')),
    definitions: [...definitions].map(([name, parts]) => [name, digest(parts.join('\n'))]),
  };
}

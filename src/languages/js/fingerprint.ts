import { addTo } from '../../model/collections.ts';
import { digest } from '../../system/files.ts';
import type { Fingerprint } from '../outline.ts';
import { COMPONENT } from './components.ts';
import { splitPhases } from './phases.ts';
import { isModule, type Node, type Parsed, parse } from './syntax.ts';
import { compilerInput, Writer } from './writer.ts';

/** They clash with the names that CommonJS hands a module, or change what importing it gives. */
export const RESERVED_NAME =
  /^(?:module|exports|require|jest|__dirname|__filename|export (?:then|__esModule))$/;

export function fingerprintJs(text: string, dialect: string): Fingerprint {
  if (dialect === COMPONENT) return { load: digest(text.replaceAll('\r\n', '\n')), definitions: [] };
  const parsed = parse(text, dialect, true);
  const { program } = parsed;
  const { steps, lookups, deferred, exports } = splitPhases(program, text);
  const writer = new Writer(parsed.keepsTypes);

  const definitions = new Map<string, string[]>();
  for (const { name, node, shape, position } of deferred) {
    addTo(definitions, name, `${position} ${writer.write(node)}`);
    // Others may need these two as they load. A name that goes away counts as a change to the load.
    addTo(definitions, `${shape} ${name}`, '');
  }
  for (const [exported, local] of exports) {
    addTo(definitions, exported, `exports ${local}`);
    addTo(definitions, `export ${exported}`, '');
    writer.names.add(local);
  }
  const isImport = (step: Node): boolean => step.type === 'ImportDeclaration';
  const code = steps.map((step) => (isImport(step) ? '' : writer.write(step)));
  // TypeScript drops an import whose names no value uses, so their first use loads a module.
  const importsInUse = steps.map(
    (step) =>
      step.type === 'ImportDeclaration' && step.specifiers.some(({ local }) => writer.names.has(local.name)),
  );
  const imports = steps.filter(isImport).map((step) => writer.write(step));
  const problem = parsed.problem ?? writer.problem;
  if (problem) return { load: digest(text), definitions: [], problem };
  const reserved = [...definitions.keys()].filter((name) => RESERVED_NAME.test(name));
  const load = [compilerInput(parsed, text, writer), reserved, imports, importsInUse, code, lookups];
  return {
    load: digest(JSON.stringify(load)),
    definitions: [...definitions].map(([name, parts]) => [name, digest(parts.join('\n'))]),
    types: typesOf(parsed, text),
    ...(isAmbient(parsed, dialect) && { isAmbient: true }),
  };
}

function typesOf({ program, comments }: Parsed, text: string): string {
  // A suppression covers the next line, whatever is on it.
  if (comments.some(({ value }) => value.includes('@ts-'))) return digest(text.replaceAll('\r\n', '\n'));
  const annotations = comments.filter(({ value }) => /@\w+\s*\{|<reference|@template|@import/.test(value));
  return digest(new Writer(true).write(program) + annotations.map(({ value }) => value).join());
}

function isAmbient({ program }: Parsed, dialect: string): boolean {
  const declaresElsewhere = (node: Node): boolean =>
    node.type === 'TSModuleDeclaration' && (node.kind === 'global' || node.id.type === 'Literal');
  const isGlobalScript = !isModule(program) && dialect !== '.js';
  return dialect === '.d.ts' || isGlobalScript || program.body.some(declaresElsewhere);
}

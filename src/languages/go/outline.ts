// Go compiles and loads a package as a whole, so without a trace a file counts as a whole too.
import { digest } from '../../system/files.ts';
import { splitWords } from '../../system/shell-words.ts';
import { orProblem } from '../brace-tokens.ts';
import { CodeBuilder, type Fingerprint, type Import, type Outline } from '../outline.ts';
import { STANDARD_ABILITIES } from './library.ts';
import { type GoFile, importedName, isTest, parseGo } from './syntax.ts';

/** The specifier by which a file depends on the rest of its package. */
export const OWN_PACKAGE = '.';

export function outlineGo(text: string): Outline {
  const own: Import = { specifier: OWN_PACKAGE, whole: true };
  return orProblem(
    (): Outline => {
      const file = parseGo(text);
      const patterns = directivesOf(file).flatMap((line) =>
        line.startsWith('//go:embed') ? splitWords(line.replaceAll('`', "'")).slice(1) : [],
      );
      const imports: Import[] = [
        own,
        ...file.imports.map(({ path }): Import => ({ specifier: path, whole: true })),
        ...patterns.map((specifier): Import => ({ specifier, kind: 'glob' })),
      ];
      const code = codeOf(file);
      for (const at of imports.keys()) code.imports.add(at);
      const tests = file.declarations.filter(isTest).flatMap(({ names }) => names);
      const unit = { scope: file.packageName, condition: conditionOf(file), tests };
      return { imports, load: code.build([], code.handlesPaths), definitions: [], unit };
    },
    (problem) => ({ imports: [own], load: { imports: [0] }, definitions: [], problem }),
  );
}

export function fingerprintGo(text: string): Fingerprint {
  return orProblem(
    (): Fingerprint => {
      const file = parseGo(text);
      const { tokens, header, declarations, condition } = file;
      const directives = declarations.flatMap(({ from, directives }) =>
        directives.map((line) => from + line),
      );
      const code = tokens.join({ from: 0, to: tokens.all.length });
      return {
        load: digest(JSON.stringify([code, condition, header, directives])),
        definitions: [],
        condition: conditionOf(file),
      };
    },
    (problem) => ({ load: digest(text), definitions: [], problem }),
  );
}

function conditionOf({ condition, imports }: GoFile): string | undefined {
  if (!imports.some(({ path }) => path === 'C')) return condition;
  return condition ? `cgo && (${condition})` : 'cgo';
}

function directivesOf({ declarations }: GoFile): string[] {
  return declarations.flatMap(({ directives }) => directives);
}

function codeOf({ tokens, imports, declarations }: GoFile): CodeBuilder {
  const code = new CodeBuilder();
  const pathOf = new Map(imports.map((entry) => [importedName(entry), entry.path]));
  if (pathOf.has('C') || pathOf.has('.')) code.can.add('read');
  code.mentionsPaths = pathOf.has('filepath') || pathOf.has('path');
  for (let at = declarations[0]?.from ?? tokens.all.length; at < tokens.all.length; at++) {
    const { kind, text } = tokens.at(at);
    if (kind === 'string' && text[0] !== "'") {
      code.addString(text.slice(1, -1));
      code.takesParent ||= text.startsWith('../', 1);
    } else if (tokens.text(at + 1) === '.' && pathOf.has(text)) {
      for (const ability of STANDARD_ABILITIES.get(`${pathOf.get(text)}.${tokens.text(at + 2)}`) ?? [])
        code.can.add(ability);
    }
  }
  // A test starts in its package's folder, so a relative path starts there too.
  if (code.can.has('read') || code.takesParent) code.can.add('locate');
  return code;
}

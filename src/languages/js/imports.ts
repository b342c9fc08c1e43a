import type * as Oxc from 'oxc-parser';
import type { Import } from '../outline.ts';
import { isErased, type Node, nameOf } from './syntax.ts';

/** Stands for the module that JSX is compiled against, which settings name. */
export const JSX_RUNTIME = '<jsx>';

/** Starts a path from Jest's root folder, as it does in Jest's own settings. */
export const ROOT_DIR = '<rootDir>/';

/** The import that a statement makes; undefined for any other statement. */
export function importOf(node: Node): Import | undefined {
  const entry = valueImportOf(node);
  return entry && isErased(node) ? { specifier: entry.specifier, kind: 'type' } : entry;
}

function valueImportOf(node: Node): Import | undefined {
  switch (node.type) {
    case 'ImportDeclaration':
      return { specifier: node.source.value, names: node.specifiers.filter(isValue).map(bindingOf) };
    case 'ExportNamedDeclaration': {
      const names = node.specifiers
        .filter(isValue)
        .map(({ exported, local }): [string, string] => [nameOf(exported), nameOf(local)]);
      return node.source ? { specifier: node.source.value, names } : undefined;
    }
    case 'ExportAllDeclaration':
      return {
        specifier: node.source.value,
        ...(node.exported ? { names: [[nameOf(node.exported), '']] } : { star: true }),
      };
    case 'TSImportEqualsDeclaration': {
      const reference = node.moduleReference;
      return reference.type === 'TSExternalModuleReference'
        ? { specifier: reference.expression.value, whole: true }
        : undefined;
    }
    default:
      return undefined;
  }
}

function isValue(specifier: Node): boolean {
  return !isErased(specifier);
}

function bindingOf(specifier: Oxc.ImportDeclarationSpecifier): [local: string, imported: string] {
  if (specifier.type === 'ImportSpecifier') return [specifier.local.name, nameOf(specifier.imported)];
  return [specifier.local.name, specifier.type === 'ImportDefaultSpecifier' ? 'default' : ''];
}

const PRAGMAS: [RegExp, (value: string) => Import[]][] = [
  [/@jest-environment\s+(\S+)/g, (name) => mentions(...jestEnvironmentsOf(name))],
  [/@(?:vitest|jest)-environment\s+([\w-]+)/g, (name) => mentions(name, `vitest-environment-${name}`)],
  [/@jsxImportSource\s+([^\s*]+)/g, (source) => mentions(...jsxRuntimesOf(source))],
  [/<reference\s+path=["']([^"']+)/g, (path) => [{ specifier: `./${path}`, kind: 'type' }]],
];

export function importsInComments(comments: readonly Oxc.Comment[]): Import[] {
  const text = comments.map(({ value }) => value).join('\n');
  return PRAGMAS.flatMap(([pattern, toImports]) =>
    [...text.matchAll(pattern)].flatMap(([, value = '']) => toImports(value)),
  );
}

/** `import('a')`, with any comments before the string. */
const IMPORT_CALL = /\bimport\(\s*(?:(?:\/\*(?:[^*]|\*(?!\/))*\*\/|\/\/.*\n)\s*)*["']([^"'\n]+)["']/g;

/** Types can be imported in the middle of any other type, where the syntax tree is not walked. */
export function typeImportsIn(text: string): Import[] {
  return [...text.matchAll(IMPORT_CALL)].map(([, specifier = '']) => ({ specifier, kind: 'type' }));
}

/** The names that classic JSX is usually compiled to, and those that the file's pragmas give. */
export function jsxFactoriesIn(text: string): string[] {
  const named = [...text.matchAll(/@jsx(?:Frag)?\s+(\w+)/g)].map(([, factory = '']) => factory);
  return ['React', 'h', 'jsx', 'createElement', 'Fragment', ...named];
}

export function jsxRuntimesOf(source: string): string[] {
  return ['/jsx-runtime', '/jsx-dev-runtime', ''].map((entry) => source.replace(/\/$/, '') + entry);
}

/** For a folder that becomes the start of a glob, such as `app/(shop)/[id]`. */
export function escapeGlob(path: string): string {
  return path.replace(/[()[\]{}*!]/g, '\\$&');
}

function jestEnvironmentsOf(name: string): string[] {
  return name.startsWith('.') ? [ROOT_DIR + name] : [name, `jest-environment-${name}`];
}

function mentions(...specifiers: string[]): Import[] {
  return specifiers.map((specifier) => ({ specifier, kind: 'mention', whole: true }));
}

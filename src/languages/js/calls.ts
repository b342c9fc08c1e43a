// Calls whose arguments say what they depend on: `require('./a')` loads one module, not any.
import type { Ability, Import } from '../outline.ts';
import { abilitiesOfCommand } from '../programs.ts';
import { escapeGlob } from './imports.ts';
import { chainOf, holds, isGlobImport, type Node, textOf, withoutTypes } from './syntax.ts';

export interface Narrowed {
  can?: Ability[];
  imports?: Import[];
  /** The file that it reads. */
  path?: string;
  /** Its first argument is accounted for, and need not be looked at again. */
  isSettled?: boolean;
}

const LOADS =
  /^(?:import|(?:module\.)?require|require\.resolve|import\.meta\.resolve|process\.getBuiltinModule|jest\.requireActual|vi(?:test)?\.importActual)$/;
const MOCKS =
  /^(?:jest|vi(?:test)?)\.(?:mock|doMock|setMock|unstable_mockModule|requireMock|importMock|createMockFromModule|genMockFromModule)$|(?:^|\.)mock\.module$/;
const UNMOCKS = /^(?:jest|vi(?:test)?)\.(?:unmock|deepUnmock|dontMock|doUnmock)$/;
const MOCKS_ALL = /^jest\.(?:enableAutomock|autoMockOn)$/;
const NAMES_OTHER_THAN_SOURCE = /\.(?!(?:[cm]?[jt]sx?|vue|svelte)$)\w+$/;
const READS_ONE_PATH = /^fs\.(?:promises\.)?(?:readFile|createReadStream)(?:Sync)?$/;
const STARTS_A_COMMAND = /^child_process\.(?:exec|execFile|spawn)(?:Sync)?$/;
const OWN_FOLDER = /^(?:__dirname|import\.meta\.dirname)$/;

/** @param name the callee's full name, with `fs.readFile` for a `readFile` that was imported from there */
export function narrowCall(name: string, args: readonly Node[]): Narrowed | undefined {
  const [first, second] = args;
  if (name === 'path.resolve' && (!first || textOf(first) !== undefined)) return { can: ['roam'] };
  if (MOCKS_ALL.test(name)) return { imports: [{ specifier: '**/__mocks__/**', kind: 'glob', whole: true }] };
  if (!first) return undefined;
  // Its `paths` option says where a relative name starts.
  if (name === 'require.resolve' && second && textOf(first)?.startsWith('.')) return { can: ['import'] };
  if (UNMOCKS.test(name)) {
    const specifier = textOf(first);
    return specifier === undefined
      ? undefined
      : { imports: [{ specifier, kind: 'presence' }], isSettled: true };
  }
  if (LOADS.test(name)) return narrowImport(first);
  if (MOCKS.test(name)) return narrowImport(first.type === 'ImportExpression' ? first.source : first, 'mock');
  // `jest` and `vi` may go by another name.
  if (/\.(?:mock|doMock)$/.test(name) && textOf(first)?.startsWith('.')) return narrowImport(first, 'mock');
  if (isGlobImport(name)) return narrowGlob(first, second);
  if (name === 'require.context')
    return importsOf(textOf(first), (folder) => ({ specifier: `${folder}/**`, kind: 'glob' }));
  if (name.endsWith('createRequire'))
    return chainOf(first) === 'import.meta.url' ? { isSettled: true } : { can: ['import'] };
  if (name === 'Worker' || name === 'SharedWorker' || name === 'worker_threads.Worker') {
    return importsOf(pathFromHere(first), (specifier) => ({ specifier }));
  }
  if (name === 'URL' && second && chainOf(second) === 'import.meta.url' && textOf(first) !== undefined) {
    return { imports: [{ specifier: relative(textOf(first) ?? ''), kind: 'mention', whole: true }] };
  }
  if (name === 'Function') return { can: args.some(mayLoadModules) ? ['import'] : [] };
  if (STARTS_A_COMMAND.test(name)) {
    const rest = second?.type === 'ArrayExpression' ? second.elements.map(textOf) : [];
    return { can: abilitiesOfCommand([textOf(first), ...rest]) };
  }
  return READS_ONE_PATH.test(name) ? narrowRead(first) : undefined;
}

function mayLoadModules(code: Node): boolean {
  const text = textOf(code);
  return text === undefined || /import|require/.test(text);
}

function narrowRead(argument: Node): Narrowed | undefined {
  const path = textOf(argument) ?? pathFromHere(argument);
  if (path !== undefined) return { path, isSettled: true };
  const findsModule = argument.type === 'CallExpression' && chainOf(argument.callee) === 'require.resolve';
  return findsModule && mayNameSource(textOf(argument.arguments[0]) ?? '')
    ? { can: ['read', 'source'] }
    : undefined;
}

function importsOf(text: string | undefined, toImport: (text: string) => Import): Narrowed {
  return text === undefined
    ? { can: ['import'] }
    : { imports: [{ ...toImport(text), whole: true }], isSettled: true };
}

function narrowImport(wrapped: Node, kind?: 'mock'): Narrowed {
  const argument = withoutTypes(wrapped);
  if (argument.type === 'ConditionalExpression') {
    const branches = [argument.consequent, argument.alternate].map((branch) => narrowImport(branch, kind));
    return {
      can: branches.flatMap(({ can = [] }) => can),
      imports: branches.flatMap(({ imports = [] }) => imports),
    };
  }
  const specifier = textOf(argument) ?? pathFromHere(argument);
  if (specifier !== undefined) return importsOf(specifier, () => ({ specifier, kind }));
  // Of a computed name only the folder that it starts with is certain, or the file before a computed query.
  const start = startOf(argument);
  const file = /^\.\.?\/[^?]*(?=\?)/.exec(start)?.[0];
  const folder = /^\.\.?\/(?:.*\/)?/.exec(start)?.[0];
  if (file) return { imports: [{ specifier: file, kind, whole: true }] };
  return folder && !holds(argument, (part) => leadsElsewhere(part, start))
    ? { imports: [{ specifier: `${escapeGlob(folder)}**`, kind: 'glob', whole: true }] }
    : { can: ['import'] };
}

function leadsElsewhere(node: Node, start: string): boolean {
  const text = node.type === 'TemplateElement' ? node.value.raw : textOf(node);
  if (text !== undefined) return text !== start && text.includes('../');
  return node.type === 'CallExpression' && /(?:^|\.)relative$/.test(chainOf(node.callee) ?? '');
}

function startOf(node: Node): string {
  if (node.type === 'TemplateLiteral') return node.quasis[0]?.value.cooked ?? '';
  return node.type === 'BinaryExpression' && node.operator === '+'
    ? startOf(node.left)
    : (textOf(node) ?? '');
}

function narrowGlob(argument: Node, options: Node | undefined): Narrowed {
  const written = (argument.type === 'ArrayExpression' ? argument.elements : [argument]).map(textOf);
  if (!written.every((pattern) => pattern !== undefined)) return { can: ['import', 'read'] };
  const base = optionOf(options, 'base')?.replace(/\/$/, '');
  const patterns = written.map((pattern) =>
    base === undefined ? pattern : pattern.replace(/^!?(?=\.)/, (sign) => `${sign}${base}/`),
  );
  const isRaw =
    options !== undefined && holds(options, (node) => /\braw\b/.test(textOf(node) ?? chainOf(node) ?? ''));
  const excludes = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const included = patterns.filter((pattern) => !pattern.startsWith('!'));
  return {
    can: isRaw && included.some(mayNameSource) ? ['source'] : [],
    imports: included.map((specifier) => ({ specifier, kind: 'glob', whole: true, excludes })),
    isSettled: true,
  };
}

function optionOf(options: Node | undefined, name: string): string | undefined {
  for (const property of options?.type === 'ObjectExpression' ? options.properties : []) {
    if (property.type === 'Property' && (chainOf(property.key) ?? textOf(property.key)) === name)
      return textOf(property.value);
  }
  return undefined;
}

function mayNameSource(pattern: string): boolean {
  return !NAMES_OTHER_THAN_SOURCE.test(pattern);
}

/** `jest.mock` for the last call in `jest.resetModules().mock('a')`: most of Jest's functions return `jest`. */
export function chainedJestCall(callee: Node): string | undefined {
  if (callee.type !== 'MemberExpression' || callee.computed || callee.object.type !== 'CallExpression')
    return undefined;
  const previous = chainOf(callee.object.callee) ?? chainedJestCall(callee.object.callee);
  return previous?.startsWith('jest.') ? `jest.${callee.property.name}` : undefined;
}

/** The relative path in `new URL('./a', import.meta.url)`, `path.join(__dirname, 'a')` and their wrappers. */
function pathFromHere(node: Node): string | undefined {
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return undefined;
  const name = chainOf(node.callee) ?? '';
  const [first, ...rest] = node.arguments;
  if (!first) return undefined;
  if (/(?:^|\.)(?:fileURLToPath|pathToFileURL)$/.test(name)) return pathFromHere(first);
  if (name === 'require.resolve') return textOf(first)?.match(/^\..*\.\w+$/)?.[0];
  if (name === 'URL') {
    const path = textOf(first);
    return path !== undefined && rest[0] && chainOf(rest[0]) === 'import.meta.url'
      ? relative(path)
      : undefined;
  }
  const parts = rest.map(textOf);
  const isFixed =
    /^(?:path\.)?(?:join|resolve)$/.test(name) &&
    OWN_FOLDER.test(chainOf(first) ?? '') &&
    !parts.includes(undefined);
  return isFixed ? `./${parts.join('/')}` : undefined;
}

function relative(path: string): string {
  return /^\.\.?(?:\/|$)/.test(path) ? path : `./${path}`;
}

/** True for `dirname` of anything but the file itself. */
export function leavesOwnFolder(callee: string, [first]: readonly Node[]): boolean {
  if (!first || !/(?:^|\.)dirname$/.test(callee)) return false;
  const inner =
    first.type === 'CallExpression' && chainOf(first.callee)?.endsWith('fileURLToPath')
      ? first.arguments[0]
      : first;
  return !/^(?:__filename|import\.meta\.(?:url|filename))$/.test((inner && chainOf(inner)) ?? '');
}

/** The extensions that a pattern such as `\.(md|tsx?)$` picks files by. */
export function extensionsIn(pattern: string): string[] {
  const choices = /\\\.\(?(?:\?:)?([\w|?]+)\)?\$$/.exec(pattern)?.[1]?.split('|') ?? [];
  return choices
    .flatMap((choice) => [choice.replaceAll('?', ''), choice.replace(/\w\?/g, '')])
    .map((name) => `.${name}`);
}

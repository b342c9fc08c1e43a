// Calls whose arguments say what they depend on: `require('./a')` loads one module, not any.
import type { Ability, Import } from '../outline.ts';
import { abilitiesOfCommand } from '../programs.ts';
import { chainOf, type Node, textOf, withoutTypes } from './syntax.ts';

export interface Narrowed {
  can?: Ability[];
  imports?: Import[];
  /** The file that it reads. */
  path?: string;
  /** Its first argument is accounted for, and need not be looked at again. */
  isSettled?: boolean;
}

const LOADS =
  /^(?:import|(?:module\.|require\.main\.)?require|require\.resolve|import\.meta\.resolve|process\.getBuiltinModule|jest\.requireActual|vi(?:test)?\.importActual)$/;
const MOCKS =
  /^(?:jest|vi(?:test)?)\.(?:mock|doMock|setMock|unstable_mockModule|requireMock|importMock|createMockFromModule|genMockFromModule)$|(?:^|\.)mock\.module$/;
const READS_ONE_PATH = /^fs\.(?:promises\.)?(?:readFile|createReadStream)(?:Sync)?$/;
const STARTS_A_COMMAND = /^child_process\.(?:exec|execFile|spawn)(?:Sync)?$/;
const OWN_FOLDER = /^(?:__dirname|import\.meta\.dirname)$/;

/** @param name the callee's full name, with `fs.readFile` for a `readFile` that was imported from there */
export function narrowCall(name: string, args: readonly Node[]): Narrowed | undefined {
  const [first, second] = args;
  if (name === 'path.resolve' && (!first || textOf(first) !== undefined)) return { can: ['roam'] };
  if (!first) return undefined;
  if (LOADS.test(name)) return narrowImport(first);
  if (MOCKS.test(name)) return narrowImport(first.type === 'ImportExpression' ? first.source : first, 'mock');
  if (name.startsWith('import.meta.glob')) return narrowGlob(first);
  if (name === 'require.context')
    return importsOf(textOf(first), (folder) => ({ specifier: `${folder}/**`, kind: 'glob' }));
  if (name.endsWith('createRequire') && chainOf(first) === 'import.meta.url') return { isSettled: true };
  if (name.endsWith('createRequire')) return { can: ['import'] };
  if (name === 'Worker' || name === 'SharedWorker' || name === 'worker_threads.Worker') {
    return importsOf(pathFromHere(first), (specifier) => ({ specifier }));
  }
  if (name === 'URL' && second && chainOf(second) === 'import.meta.url' && textOf(first) !== undefined) {
    return { imports: [{ specifier: relative(textOf(first) ?? ''), kind: 'mention', whole: true }] };
  }
  if (name === 'Function')
    return {
      can: args.every((arg) => /^(?!.*(?:import|require))/s.test(textOf(arg) ?? 'import')) ? [] : ['import'],
    };
  if (STARTS_A_COMMAND.test(name)) {
    const rest = second?.type === 'ArrayExpression' ? second.elements.map(textOf) : [];
    return { can: abilitiesOfCommand([textOf(first), ...rest]) };
  }
  const path = READS_ONE_PATH.test(name) ? (textOf(first) ?? pathFromHere(first)) : undefined;
  return path === undefined ? undefined : { path, isSettled: true };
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
  return folder
    ? { imports: [{ specifier: `${folder.replace(/[()[\]{}*!]/g, '\\$&')}**`, kind: 'glob', whole: true }] }
    : { can: ['import'] };
}

function startOf(node: Node): string {
  if (node.type === 'TemplateLiteral') return node.quasis[0]?.value.cooked ?? '';
  return node.type === 'BinaryExpression' && node.operator === '+'
    ? startOf(node.left)
    : (textOf(node) ?? '');
}

function narrowGlob(argument: Node): Narrowed {
  const patterns = (argument.type === 'ArrayExpression' ? argument.elements : [argument]).map(textOf);
  if (!patterns.every((pattern) => pattern !== undefined)) return { can: ['import', 'read'] };
  const excludes = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const included = patterns.filter((pattern) => !pattern.startsWith('!'));
  return {
    imports: included.map((specifier) => ({ specifier, kind: 'glob', whole: true, excludes })),
    isSettled: true,
  };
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

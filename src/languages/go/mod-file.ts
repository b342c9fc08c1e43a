// Reads go.mod and go.work: https://go.dev/ref/mod#go-mod-file-grammar
import { addTo } from '../../model/collections.ts';
import { ancestorsOf, childOf, parentOf, resolveFrom } from '../../model/paths.ts';
import { cleanText } from '../package-edits.ts';

/** The words of each line, by its directive. */
export type ModFile = Map<string, string[][]>;

export interface Replacement {
  module: string;
  /** Absent where every version is replaced. */
  version?: string;
  target: string[];
}

const WORD = /\/\/.*|"((?:[^"\\]|\\.)*)"|`([^`]*)`|[()]|=>|(?:(?!\/\/|=>)[^\s()])+/g;

export function parseModFile(text: string): ModFile {
  const file: ModFile = new Map();
  let block: string | undefined;
  for (const [at, line] of cleanText(text).split('\n').entries()) {
    const words = [...line.matchAll(WORD)].flatMap(([word, quoted, raw]) =>
      word.startsWith('//') ? [] : (quoted ?? raw ?? word),
    );
    const [first, ...rest] = words;
    if (first === undefined || `${rest}` === '(,)') continue;
    if (block === undefined && !/^[a-z]+$/.test(first)) throw new Error(`line ${at + 1} is no directive`);
    if (block !== undefined && first === ')') block = undefined;
    else if (block !== undefined) addTo(file, block, words);
    else if (rest[0] === '(') block = first;
    else addTo(file, first, rest);
  }
  if (block !== undefined) throw new Error(`its ${block} block is never closed`);
  return file;
}

export function argumentOf(file: ModFile, directive: string): string | undefined {
  return file.get(directive)?.[0]?.[0];
}

export function requirementsOf(file: ModFile): Map<string, string> {
  return new Map(file.get('require')?.map(([module = '', version = '']) => [module, version]));
}

export function replacementsOf(file: ModFile): Replacement[] {
  return (file.get('replace') ?? []).map((words) => {
    const arrow = words.indexOf('=>');
    return {
      module: words[0] ?? '',
      version: arrow > 1 ? words[1] : undefined,
      target: words.slice(arrow + 1),
    };
  });
}

/** Undefined for a module that is fetched, or that lies outside the repository. */
export function folderOf({ target: [path = ''] }: Replacement, dir: string): string | undefined {
  return /^\.\.?(?:[\\/]|$)/.test(path) ? resolveFrom(dir, path.replaceAll('\\', '/')) : undefined;
}

/** The go.work that Go would find from a module's folder. Git often ignores it. */
export function workFileOf(
  dir: string,
  read: (path: string) => string | undefined,
): { dir: string; text: string } | undefined {
  for (const folder of ancestorsOf(childOf(dir, 'go.mod'))) {
    const path = childOf(folder, 'go.work');
    const text = read(path);
    if (text !== undefined) return { dir: parentOf(path), text };
  }
  return undefined;
}

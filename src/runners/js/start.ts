// Turns the words of a script into a command that needs no package manager around it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { isInside, parentOf, relativeTo } from '../../model/paths.ts';
import { shellQuote } from '../../system/shell.ts';
import type { Word } from '../../system/shell-words.ts';
import type { Command } from './details.ts';
import type { Launch } from './launch.ts';
import { installAdvice, installedProgram, usesPlugAndPlay, whereIs } from './packages.ts';
import { isManager, programLength } from './programs.ts';
import { type Step, textsOf } from './steps.ts';

export interface Start {
  /** Starts the runner. */
  program: string[];
  /** Starts a script of ours under the same wrappers, with the same packages in reach. */
  node: string[];
  /** With globs expanded as a shell would. */
  args: string[];
  unavailable?: string;
}

export async function startOf(checkout: Checkout, { step, isOpaque }: Launch): Promise<Start> {
  const { dir, words, purpose } = step;
  const texts = textsOf(step);
  const [name = '', ...lead] = texts.slice(0, isOpaque ? undefined : programLength(purpose, texts));
  const found = locate(checkout, dir, name);
  const wrapper = wrapperOf(checkout, step);
  const script = lead.find((word) => word.includes('node_modules/'));
  // A runner found on PATH is another project's, or Python's `playwright`.
  const mayBeGlobal = isOpaque || !/^(?:jest|vitest|playwright)$/.test(name);
  const exists = (path: string): boolean => existsSync(join(checkout.root, dir, path));
  const hasProgram = found || (name.includes('/') ? exists(name) : mayBeGlobal && whereIs(name));
  const isPresent = hasProgram && (!script || exists(script) || exists(`${script}.js`));
  const args: string[] = [];
  for (const word of words.slice(lead.length + 1)) {
    const matches = word.isGlob ? await expandGlob(checkout, dir, word.text) : [];
    for (const text of matches.length > 0 ? matches : [word.text]) args.push(text);
  }
  return {
    program: [...wrapper, ...(found ?? [name]), ...lead],
    node: [...wrapper, ...(locate(checkout, dir, 'node') ?? ['node'])],
    args,
    unavailable: isPresent
      ? undefined
      : `${script ?? name} is not installed: ${installAdvice(checkout, dir)}`,
  };
}

function locate(checkout: Checkout, dir: string, name: string): string[] | undefined {
  if (isManager(name)) return undefined;
  if (!usesPlugAndPlay(checkout, dir)) return installedProgram(checkout, dir, name);
  if (name === 'node') return ['yarn', 'node'];
  const program = installedProgram(checkout, dir, name);
  return program?.includes('--top-level') && whereIs(name) ? undefined : program;
}

function wrapperOf(checkout: Checkout, { dir, wrapper: [name, ...args] }: Step): string[] {
  return name ? [...(locate(checkout, dir, name) ?? [name]), ...args] : [];
}

/** A step's globs are left to a shell, since they may match what an earlier step builds. */
export function commandOf(checkout: Checkout, step: Step): Command {
  const { dir, env, words } = step;
  const [name = '', ...args] = textsOf(step);
  const program = [...wrapperOf(checkout, step), ...(locate(checkout, dir, name) ?? [name])];
  const needsShell = words.some(({ isGlob }) => isGlob) && process.platform !== 'win32';
  return { dir, env, argv: needsShell ? inShell(program, words.slice(1)) : [...program, ...args] };
}

/** Words added to the end of the result come before `words`. */
export function inShell(program: readonly string[], words: readonly Word[]): string[] {
  const written = words.map(({ text, isGlob }) =>
    isGlob ? text.replace(/[^\w*?[\]!./-]/g, '\\$&') : shellQuote(text),
  );
  return ['sh', '-c', `exec "$@" ${written.join(' ')}`, 'sh', ...program];
}

/** To `sh`, `**` is no more than `*`. */
async function expandGlob({ files }: Checkout, dir: string, glob: string): Promise<string[]> {
  const { default: picomatch } = await import('picomatch');
  const matches = picomatch(glob.replace(/\/$/, ''), {
    noglobstar: true,
    nobrace: true,
    noextglob: true,
    nonegate: true,
  });
  const paths = new Set<string>();
  for (const file of files.keys()) {
    if (!glob.startsWith('../') && !isInside(file, dir)) continue;
    const start = glob.endsWith('/') ? parentOf(file) : file;
    for (let path = start; path !== '' && !paths.has(path); path = parentOf(path)) paths.add(path);
  }
  return [...paths]
    .map((path) => (dir ? relativeTo(dir, path) : path))
    .filter((path) => matches(path))
    .sort();
}

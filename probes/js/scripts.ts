// Keeps the text of each script that is compiled from one of the project's files. V8 reports offsets in that.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import vm from 'node:vm';
import { threadId } from 'node:worker_threads';
import { type AnyFunction, FOLDER, intercept, isTracing, safely } from './span.ts';

const [exists, read, rename, write] = [existsSync, readFileSync, renameSync, writeFileSync];
/** One file may be compiled twice in a test: by the runner, and by Node for a package that requires it. */
const textsByFile = new Map<string, Set<string>>();
const names = new Map<string, string>();

export function watchScripts(): void {
  const keep = (text: unknown, options: unknown): void => {
    const { filename, identifier = filename } = (
      typeof options === 'string' ? { filename: options } : (options ?? {})
    ) as Record<string, unknown>;
    if (!isTracing() || typeof text !== 'string' || typeof identifier !== 'string') return;
    const file = safely(() => fileOf(identifier));
    if (file && !file.includes('node_modules'))
      textsByFile.set(file, (textsByFile.get(file) ?? new Set<string>()).add(text));
  };
  for (const name of ['Script', 'SourceTextModule', 'runInThisContext'])
    intercept(vm, name, ([text, options]) => keep(text, options));
  for (const name of ['compileFunction', 'runInContext'])
    intercept(vm, name, ([text, , options]) => keep(text, options));
  intercept(Module.prototype, '_compile', ([text, filename]) => keep(text, filename));
}

/** The texts of functions that were asked for, and so may have been run elsewhere. */
export const serialised = new Set<string>();

export function watchSerialising({ prototype }: { prototype: { toString: AnyFunction } }): void {
  prototype.toString = new Proxy(prototype.toString, {
    apply(target, self, args) {
      const text = Reflect.apply(target, self, args) as string;
      if (isTracing()) serialised.add(text);
      return text;
    },
  });
}

export function forgetScripts(): void {
  serialised.clear();
  textsByFile.clear();
}

/** The absolute path in a script's address, with any query. */
export function fileOf(url: string): string | undefined {
  if (url.startsWith('file:')) return fileURLToPath(url) + new URL(url).search;
  return isAbsolute(url) ? url : undefined;
}

/** @param length of the script, where V8 has told it */
export function textOf(file: string, length: number | undefined): string | undefined {
  const texts = [...(textsByFile.get(file) ?? [])];
  const fitting = length === undefined ? texts : texts.filter((text) => text.length === length);
  if (fitting.length > 0 || !/\.[cm]?js$/.test(file)) return fitting.length === 1 ? fitting[0] : undefined;
  const own = read(file, 'utf8');
  return own.length === length ? own : undefined;
}

/** Writes a script's text where thresher will find it, and returns its name there. */
export function nameOfCode(text: string): string {
  let name = names.get(text);
  if (name !== undefined) return name;
  name = createHash('sha256').update(text).digest('hex');
  names.set(text, name);
  const path = join(FOLDER, 'code', name);
  if (!exists(path)) {
    const draft = `${path}.${process.pid}.${threadId}`;
    write(draft, text);
    rename(draft, path);
  }
  return name;
}

// Keeps the text of each script that is compiled from one of the project's files. V8 reports offsets in that.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import vm from 'node:vm';
import { threadId } from 'node:worker_threads';
import {
  type AnyFunction,
  FOLDER,
  intercept,
  isTracing,
  note,
  packageOf,
  placeOf,
  report,
  safely,
} from './span.ts';

// Taken now, since a test may replace any of these.
const [exists, read, rename, write] = [existsSync, readFileSync, renameSync, writeFileSync];
/** One file may be compiled twice in a test: by the runner, and by Node for a package that requires it. */
const textsByFile = new Map<string, Set<string>>();
/** The comment that `keep` adds to make a script differ from its earlier copies. */
const MARK = /\n\/\/thresher \d+$/;
const names = new Map<string, string>();
const packageFiles = new Set<string>();
let filesBegun = 0;

export function watchScripts(): void {
  const watch = (holder: object, names: string[], optionsAt: number): void => {
    for (const name of names)
      intercept(holder, name, (args) => isTracing() && safely(() => keep(args, args[optionsAt], name)));
  };
  watch(vm, ['Script', 'SourceTextModule', 'runInThisContext'], 1);
  watch(vm, ['compileFunction', 'runInContext'], 2);
  watch(Module.prototype, ['_compile'], 1);
}

function keep(args: unknown[], options: unknown, compiler: string): void {
  const named = typeof options === 'string' ? { filename: options } : (options ?? {});
  const { filename, identifier = filename, cachedData } = named as Record<string, unknown>;
  const file = typeof args[0] === 'string' && typeof identifier === 'string' && fileOf(identifier);
  const installed = file && packageOf(file);
  if (installed) notePackage(installed, file);
  if (!file || installed) return;
  // V8 would reuse the script of an earlier test file, whose functions it has reported and will not again.
  const mayBeReused = compiler === 'Script' || compiler === 'compileFunction';
  if (mayBeReused && filesBegun > 1 && !cachedData) args[0] += `\n//thresher ${filesBegun}`;
  textsByFile.set(file, (textsByFile.get(file) ?? new Set<string>()).add(args[0] as string));
}

export function notePackage(name: string, file: string): void {
  note('package', '', name);
  if (!packageFiles.has(file)) report(['package file', name, file]);
  packageFiles.add(file);
}

/** From the repository's root. */
export function compiledFiles(): string[] {
  return [...textsByFile.keys()].flatMap((file) => placeOf(file.replace(/\?.*/, '')) ?? []);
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
  filesBegun++;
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
  if (fitting.length === 1) return fitting[0];
  if (fitting.length > 1 || !/\.[cm]?js$/.test(file)) return undefined;
  // Node's own loader compiles an ES module unseen, mostly from the file as it is.
  const own = read(file, 'utf8');
  return own.length === length ? own : undefined;
}

/** Writes a script's text where thresher will find it, and returns its name there. */
export function nameOfCode(marked: string): string {
  const text = marked.replace(MARK, '');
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

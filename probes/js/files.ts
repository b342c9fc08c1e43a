// Notes the files that are read, the folders that are listed, the paths that are probed, and connections.
import dgram from 'node:dgram';
import fs from 'node:fs';
import Module from 'node:module';
import net from 'node:net';
import { dirname, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { InputKind } from '../../src/model/trace.ts';
import { callers, cwd, intercept, isTracing, note, packageOf, placeOf, safely, written } from './span.ts';

const KINDS: [InputKind, string[]][] = [
  ['read', ['readFile', 'open', 'createReadStream', 'copyFile', 'openAsBlob', 'link', 'rename']],
  ['list', ['readdir', 'opendir']],
  ['probe', ['stat', 'lstat', 'access', 'exists', 'realpath', 'readlink']],
  ['tree', ['cp', 'watch']],
];
/** What these look at is the code that they load and compile, which the coverage shows more finely. */
const TOOLCHAIN =
  /^(?:jest(?:-[\w-]+)?|@jest\/.+|babel-.+|@babel\/.+|ts-jest|typescript|@swc\/.+|(?:@cspotcode\/)?source-map-support|stack-utils|vitest|@vitest\/(?!snapshot).+|vite-node|tsx|ts-node|get-tsconfig|pirates|resolve|browserslist|caniuse-lite)$/;
const CODE = /\.[cm]?[jt]sx?$|(?:^|\/)(?:package|[tj]sconfig[\w.-]*)\.json$/;
const TOOLCHAIN_ADDON = /resolver|swc|parser|fsevents|rollup/;
const BUNDLER_ADDON = /rolldown|rspack|oxc|turbo/;
const NEAREST_FRAMES = 11;

export function watchFiles(): void {
  const watch = (names: string[], look: (args: unknown[]) => void): void => {
    for (const name of names) {
      const before = (args: unknown[]): unknown => isTracing() && safely(() => look(args));
      intercept(fs, name, before);
      intercept(fs, `${name}Sync`, before);
      intercept(fs.promises, name, before);
    }
  };
  for (const [kind, names] of KINDS)
    watch(names, ([given, options]) => noteUse(kind, textOf(given), options));
  // Its size or its time may be what is wanted.
  watch(['stat'], ([given]) => noteUse('read', textOf(given), undefined, true));
  watch(['writeFile'], ([given, , options]) => {
    if (!(options as { flag?: string })?.flag) written.add(placeOf(textOf(given) ?? '/') ?? '/');
  });
  watch(['symlink'], ([source, link]) =>
    noteUse('tree', resolve(cwd(), dirname(textOf(link) ?? ''), textOf(source) ?? '')),
  );
  watch(['glob'], ([, options]) => noteUse('tree', textOf((options as { cwd?: unknown })?.cwd) ?? '.'));
  intercept(
    process,
    'loadEnvFile',
    ([given = '.env']) => isTracing() && safely(() => noteUse('read', textOf(given))),
  );
  const { _extensions } = Module as unknown as { _extensions: object };
  intercept(_extensions, '.json', ([, file]) => isTracing() && safely(() => noteModule(String(file))));
  intercept(Module, 'register', ([specifier]) => {
    const isOwn = /^(?:[./]|file:)/.test(String(specifier)) && !packageOf(safely(callers)?.[0] ?? '');
    if (isTracing() && isOwn) note('unseen', '', 'loader hooks ran on a thread of their own');
  });
  intercept(process, 'dlopen', ([, file]) => noteAddon(String(file)));
  // Node opens an addon once, and Jest then hands it to each later test file of that process.
  intercept(Module, '_load', ([request]) => isAddonPath(String(request)) && noteAddon(String(request)));
  for (const [holder, name] of [
    [net.Socket.prototype, 'connect'],
    [dgram.Socket.prototype, 'send'],
  ] as const)
    intercept(holder, name, () => isTracing() && note('network', ''));
}

function isAddonPath(request: string): boolean {
  return request.endsWith('.node') && isAbsolute(request);
}

function noteAddon(file: string): void {
  const name = packageOf(file) ?? file;
  if (!isTracing() || TOOLCHAIN_ADDON.test(name)) return;
  if (BUNDLER_ADDON.test(name)) note('unseen', '', `${name} reads sources unseen`);
  else note('native', '', name);
}

/** What Node itself reads without `fs`: the env files on its command line, and SQLite's databases. */
export function noteNativeReads(): void {
  process.execArgv.forEach((option, at, all) => {
    const [name = '', path = all[at + 1]] = option.split(/=(.*)/s);
    if (name.startsWith('--env-file') && path) noteModule(path);
  });
  // Loading that module in order to watch it would print a warning.
  const { moduleLoadList } = process as { moduleLoadList?: string[] };
  if (moduleLoadList?.includes('NativeModule sqlite')) note('native', '', 'node:sqlite');
}

function noteModule(file: string): void {
  const path = placeOf(file);
  if (path !== undefined) note('read', path);
}

function textOf(given: unknown): string | undefined {
  if (typeof given === 'string') return given;
  // Under Jest, a URL or a Buffer may be another realm's.
  if (ArrayBuffer.isView(given)) return String(given);
  const { href } = (given ?? {}) as { href?: string };
  return href?.startsWith('file:') ? fileURLToPath(href) : undefined;
}

function noteUse(kind: InputKind, given: string | undefined, options?: unknown, isStat = false): void {
  const path = given === undefined ? undefined : placeOf(given);
  if (path === undefined || written.has(path)) return;
  if (kind === 'read' && typeof options === 'string' && /^w[x+]*$/.test(options)) {
    written.add(path);
    return;
  }
  if ((kind !== 'read' || isStat || CODE.test(path)) && isForToolchain(path)) return;
  note(kind === 'list' && (options as { recursive?: boolean })?.recursive ? 'tree' : kind, path);
}

/** Node's own loader, or a tool that the runner called. A test that calls a compiler itself means to read. */
function isForToolchain(path: string): boolean {
  // Each frame costs time, and the first few mostly tell.
  const verdict = isToolchainAmong(callers(NEAREST_FRAMES)) ?? isToolchainAmong(callers());
  // Deep inside a compiler, which looks its settings up for each file.
  return verdict ?? (path.endsWith('.json') && callers().some((file) => packageOf(file)?.includes('babel')));
}

function isToolchainAmong(files: readonly string[]): boolean | undefined {
  for (const file of files) {
    if (/^node:internal\/(?:modules|source_map|assert|test_runner)|^node:assert/.test(file)) return true;
    const name = packageOf(file);
    if (file.startsWith('node:') || name === 'graceful-fs') continue;
    if (name === 'vite' && file.includes('module-runner')) return true;
    if (name === undefined || !TOOLCHAIN.test(name)) return false;
    if (/jest|vite|tsx|ts-node|source-map|stack-utils/.test(name)) return true;
  }
  return undefined;
}

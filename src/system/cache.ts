import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BUILD_ID } from './bundle.ts';
import { readBytes, writeAtomically } from './files.ts';

const TAB = 9;
const NEWLINE = 10;
/** A log is rewritten with only the entries in use once it is past this size and mostly unused. */
const COMPACT_ABOVE_BYTES = 16 * 1024 * 1024;
const OTHER_BUILDS_KEPT_MS = 7 * 24 * 3600 * 1000;

/**
 * Values that can be worked out again, kept as a log of `key<tab>JSON` lines. Appending needs no lock, a
 * line cut short by a kill is a miss, and only the lines that are asked for are parsed.
 */
export class Cache<Value> {
  readonly #path: string;
  #log: Buffer = Buffer.alloc(0);
  #spans: Map<string, [start: number, end: number]> | undefined;
  readonly #used = new Map<string, Value>();
  #usedBytes = 0;
  #unsaved: string[] = [];

  constructor(stateDir: string, name: string) {
    this.#path = join(stateDir, 'cache', BUILD_ID, `${name}.log`);
  }

  /** Keys hold no tab or line break. */
  get(key: string): Value | undefined {
    const known = this.#used.get(key);
    if (known !== undefined) return known;
    this.#spans ??= this.#index();
    const span = this.#spans.get(key);
    if (!span) return undefined;
    try {
      const value = JSON.parse(this.#log.toString('utf8', ...span)) as Value;
      this.#used.set(key, value);
      this.#usedBytes += span[1] - span[0];
      return value;
    } catch {
      return undefined;
    }
  }

  set(key: string, value: Value): void {
    this.#used.set(key, value);
    this.#unsaved.push(key);
  }

  /** A cache that cannot be written, on a read-only disk say, only costs time. */
  save(): void {
    if (this.#unsaved.length === 0) return;
    const linesOf = (keys: string[]): string =>
      keys.map((key) => `\n${key}\t${JSON.stringify(this.#used.get(key))}`).join('');
    try {
      if (mkdirSync(dirname(this.#path), { recursive: true })) this.#dropOtherBuilds();
      if (this.#log.length > Math.max(COMPACT_ABOVE_BYTES, 4 * this.#usedBytes)) {
        writeAtomically(this.#path, linesOf([...this.#used.keys()]));
      } else {
        appendFileSync(this.#path, linesOf(this.#unsaved));
      }
    } catch {}
    this.#unsaved = [];
  }

  #index(): Map<string, [number, number]> {
    const spans = new Map<string, [number, number]>();
    try {
      this.#log = readBytes(this.#path) ?? this.#log;
    } catch {}
    const log = this.#log;
    for (let start = 1; start < log.length; ) {
      const lineBreak = log.indexOf(NEWLINE, start);
      const end = lineBreak < 0 ? log.length : lineBreak;
      const tab = log.indexOf(TAB, start);
      if (tab < 0) break;
      if (tab < end) spans.set(log.toString('utf8', start, tab), [tab + 1, end]);
      start = end + 1;
    }
    return spans;
  }

  #dropOtherBuilds(): void {
    const caches = dirname(dirname(this.#path));
    for (const folder of readdirSync(caches).map((name) => join(caches, name))) {
      if (Date.now() - statSync(folder).mtimeMs > OTHER_BUILDS_KEPT_MS) rmSync(folder, { recursive: true });
    }
  }
}

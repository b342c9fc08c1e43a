// Turns the places that a probe reports into functions, which keep their ids while the code around them moves.
import { join } from 'node:path';
import type { Anatomy, Routine } from '../languages/anatomy.ts';
import { languageOf } from '../languages/index.ts';
import { MAIN } from '../languages/outline.ts';
import { getOrCreate } from '../model/collections.ts';
import { readText } from '../system/files.ts';
import type { GraphBuilder } from './graph-builder.ts';
import { type Entered, matchScript } from './scripts.ts';

export interface CodeContext {
  root: string;
  /** Holds the text of each compiled script. */
  codeFolder: string;
  anatomyOf(path: string): Anatomy | undefined;
}

export class CodeNodes {
  readonly #graph: GraphBuilder;
  readonly #context: CodeContext;
  readonly #matches = new Map<string, Entered | undefined>();
  readonly #scripts = new Map<string, Int32Array>();

  constructor(graph: GraphBuilder, context: CodeContext) {
    this.#graph = graph;
    this.#context = context;
  }

  /** @param line a function's first; minus that of a lambda; 0 for the main block */
  atLine(path: string, line: number): number {
    const routines = this.#routinesOf(path);
    const at = Math.abs(line);
    const fits = ({ id, from, body = from, to }: Routine): boolean =>
      line === 0 ? id === MAIN : (line < 0 ? body : from) <= at && at <= to;
    const routine = routines.findLast(fits);
    return routine ? this.#ofRoutine(path, routine) : this.#graph.node('load', path, '');
  }

  all(path: string): number {
    const known = this.#graph.find('all', path, '');
    if (known !== undefined) return known;
    const node = this.#graph.node('all', path, '');
    const routines = this.#routinesOf(path).map((routine) => this.#ofRoutine(path, routine));
    this.#graph.link(node, [
      this.#graph.node('load', path, ''),
      this.#graph.node('module', path, ''),
      ...routines,
    ]);
    return node;
  }

  ofScript(path: string, code: string, unentered: readonly number[]): Int32Array {
    return getOrCreate(this.#scripts, `${path}\0${code}\0${unentered}`, () => {
      const load = this.#graph.node('load', path, '');
      if (!languageOf(path)) return Int32Array.of(load);
      const routines = this.#routinesOf(path);
      const entered = getOrCreate(this.#matches, `${path}\0${code}`, () =>
        this.#match(path, code, routines),
      )?.(unentered);
      // It may hold the file's text and not its code, as after `?raw`.
      if (!entered) return Int32Array.of(this.all(path), this.#graph.node('read', path, ''));
      return Int32Array.of(
        load,
        ...routines.flatMap((routine, at) => (entered[at] ? this.#ofRoutine(path, routine) : [])),
      );
    });
  }

  #match(path: string, code: string, routines: readonly Routine[]): Entered | undefined {
    const { root, codeFolder } = this.#context;
    const source = readText(join(root, path));
    const script = readText(join(codeFolder, code));
    return source === undefined || script === undefined
      ? undefined
      : matchScript(script, source, path, routines);
  }

  /** A function depends on its module's names, and on the function whose variables it has closed over. */
  #ofRoutine(path: string, { id, parent }: Routine): number {
    const known = this.#graph.find('function', path, id);
    if (known !== undefined) return known;
    const node = this.#graph.node('function', path, id);
    const outer = parent === undefined ? undefined : this.#routinesOf(path)[parent];
    this.#graph.link(node, [outer ? this.#ofRoutine(path, outer) : this.#graph.node('load', path, '')]);
    return node;
  }

  #routinesOf(path: string): readonly Routine[] {
    return this.#context.anatomyOf(path)?.routines ?? [];
  }
}

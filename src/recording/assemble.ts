// Builds one graph from the logs of all the processes of a run.
import { join } from 'node:path';
import { getOrCreate, once } from '../model/collections.ts';
import type { LoggedInput, Recording, TraceEvent } from '../model/trace.ts';
import { indexMentions } from '../selection/traces/mention-index.ts';
import { readBytes } from '../system/files.ts';
import { inputsOfCommand } from './children.ts';
import { CodeNodes } from './code-nodes.ts';
import { GraphBuilder } from './graph-builder.ts';
import { readLogs } from './logs.ts';
import { SavedResults } from './saved-results.ts';
import { inputsOfSyscalls } from './syscalls.ts';
import { type Outcomes, Units } from './units.ts';
import { linkUnimported, linkUnlogged, linkVariablesOfPackages, type UnloggedContext } from './unlogged.ts';

export interface AssemblyRequest extends UnloggedContext, Outcomes {
  root: string;
  /** Where the probes wrote. */
  folder: string;
  /** Git has the file, or would take it. */
  isTracked(path: string): boolean;
}

export type Assembled = Pick<Recording, 'inputs' | 'files' | 'users'>;

export function assemble(request: AssemblyRequest): Assembled {
  const assembly = new Assembly(request);
  for (const events of readLogs(join(request.folder, 'logs'))) assembly.addLog(events);
  return assembly.finish();
}

class Assembly {
  readonly #request: AssemblyRequest;
  readonly #graph = new GraphBuilder();
  readonly #code: CodeNodes;
  readonly #saved = new SavedResults(this.#graph);
  readonly #units = new Units();
  readonly #started: Extract<TraceEvent, ['started', ...unknown[]]>[] = [];
  readonly #tracedChildren = new Set<string>();
  /** For a tracer that reports scripts: the files that each test or child loaded. */
  readonly #loadedBy = new Map<number, Set<string>>();
  readonly #packageOfFile = new Map<string, string>();
  #logs = 0;

  constructor(request: AssemblyRequest) {
    const { root, folder, anatomyOf } = request;
    this.#request = request;
    this.#code = new CodeNodes(this.#graph, { root, codeFolder: join(folder, 'code'), anatomyOf });
  }

  addLog(events: Iterable<TraceEvent>): void {
    const log = this.#logs++;
    const nodes: (number | undefined)[] = [];
    let clock = 0;
    const link = (user: number | undefined, used: ArrayLike<number>, at?: number): void => {
      if (user === undefined) return;
      this.#graph.link(user, used);
      this.#saved.addUse({ user, used, log, clock: at });
    };
    const numbered = (number: number): number => {
      const node = nodes[number];
      if (node === undefined || node < 0) throw new Error(`a log uses input ${number}, which it never named`);
      return node;
    };
    for (const event of events) {
      switch (event[0]) {
        case 'input':
          nodes.push(this.#nodeOf(event.slice(1) as LoggedInput));
          break;
        case 'uses':
          link(nodes[event[1]], Int32Array.from(event[2], numbered), event[3]);
          break;
        case 'saved':
          this.#saved.addFilling(numbered(event[1]), log, ++clock, Int32Array.from(event[2], numbered));
          break;
        case 'used':
          link(this.#nodeOf(event[1]), [this.#nodeOf(event[2]) as number]);
          break;
        case 'ran': {
          const user = this.#nodeOf(event[1]);
          link(user, this.#code.ofScript(event[2], event[3], event[4]));
          if (user !== undefined) getOrCreate(this.#loadedBy, user, () => new Set()).add(event[2]);
          break;
        }
        case 'package file':
          this.#packageOfFile.set(event[2], event[1]);
          break;
        case 'plan':
          this.#units.plan(event[1], event[2], this.#sharesState(event[1]));
          break;
        case 'ended':
          this.#units.end(event[1], event[2]);
          break;
        case 'started':
          this.#started.push(event);
          break;
        case 'child':
          this.#tracedChildren.add(event[1]);
      }
    }
  }

  finish(): Assembled {
    const graph = this.#graph;
    for (const [, token, folder, command] of this.#started) {
      if (this.#tracedChildren.has(token)) continue;
      const { root, isTracked } = this.#request;
      const log = readBytes(join(this.#request.folder, 'code', `syscalls-${token}`))?.toString();
      const inputs =
        (log && inputsOfSyscalls(log, { root, folder, isTracked })) || inputsOfCommand(root, folder, command);
      graph.link(
        graph.node('child', '', token),
        inputs.map((input) => graph.node(...input)),
      );
    }
    let unit = 0;
    const files = this.#units.finish(this.#request).map((file) => {
      const node = graph.node('file', file.path, '');
      const collection = [node];
      for (const _name of file.names) graph.link(~unit++, collection);
      return { ...file, node };
    });
    const { anatomyOf, resolve } = this.#request;
    const index = once(() => indexMentions(graph.pathsOf('load'), anatomyOf, resolve));
    this.#saved.link(this.#request, index);
    linkUnimported(graph, this.#loadedBy, index);
    linkVariablesOfPackages(graph, this.#packageOfFile);
    linkUnlogged(graph, this.#request);
    const users = graph.finish();
    return { inputs: graph.inputs, files, users: () => users };
  }

  /** Undefined for a test that was never planned. */
  #nodeOf([kind, path, detail]: LoggedInput): number | undefined {
    if (kind === 'line') return this.#code.atLine(path, detail);
    if (kind === 'all') return this.#code.all(path);
    if (kind !== 'test') return this.#graph.node(kind, path, String(detail));
    const unit = this.#units.numberOf(path, detail);
    return unit === undefined ? undefined : ~unit;
  }

  /** One of its tests leaves something in a global or on its class, which a later one may need. */
  #sharesState(path: string): boolean {
    const { routines = [] } = this.#request.anatomyOf(path) ?? {};
    return routines.some(({ leavesState }) => leavesState);
  }
}

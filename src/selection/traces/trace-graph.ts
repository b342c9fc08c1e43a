import { addTo } from '../../model/collections.ts';
import {
  type Input,
  type InputKind,
  nameOfRoutine,
  type Recording,
  type TracedFile,
  UNNAMED,
  type Users,
  usersOf,
} from '../../model/trace.ts';

/** Nodes that a change touches, each with the reason that its users get. */
export type TraceSeeds = Map<number, string>;

/** A traced file, with the node of its first test. */
export interface PlacedFile extends TracedFile {
  first: number;
}

const UNREACHED = -1;

/** A recording, indexed for the question "what uses this?". */
export class TraceGraph {
  readonly recording: Recording;
  readonly files = new Map<string, PlacedFile>();
  readonly #size: number;
  readonly #nodes = new Map<string, number>();
  readonly #byKind = new Map<InputKind, number[]>();
  #users: Users | undefined;

  constructor(recording: Recording) {
    this.recording = recording;
    recording.inputs.forEach((input, node) => {
      this.#nodes.set(input.join('\0'), node);
      addTo(this.#byKind, input[0], node);
    });
    let first = recording.inputs.length;
    for (const file of recording.files) {
      this.files.set(file.path, { ...file, first });
      first += file.names.length;
    }
    this.#size = first;
  }

  find(kind: InputKind, path: string, detail = ''): number | undefined {
    return this.#nodes.get(`${kind}\0${path}\0${detail}`);
  }

  all(kind: InputKind): [node: number, input: Input][] {
    return this.#byKind.get(kind)?.map((node) => [node, this.recording.inputs[node] as Input]) ?? [];
  }

  usersOf(node: number): number[] {
    this.#users ??= this.recording.users();
    return usersOf(this.#users, node);
  }

  /** All that uses the seeds, however indirectly. */
  reach(seeds: Iterable<number>): TraceReach {
    const queue = [...seeds];
    if (queue.length === 0) return new TraceReach(new Int32Array(0));
    this.#users ??= this.recording.users();
    const { starts, steps } = this.#users;
    const next = new Int32Array(this.#size).fill(UNREACHED);
    for (const seed of queue) next[seed] = seed;
    for (const node of queue) {
      for (let at = starts[node] as number, user = 0; at < (starts[node + 1] as number); at++) {
        user += steps[at] as number;
        if (next[user] !== UNREACHED) continue;
        next[user] = node;
        if (user < starts.length - 1) queue.push(user);
      }
    }
    return new TraceReach(next);
  }
}

export class TraceReach {
  /** Each node's neighbour on a shortest way to a seed. A seed is its own. */
  readonly #next: Int32Array;

  constructor(next: Int32Array) {
    this.#next = next;
  }

  has(node: number): boolean {
    return (this.#next[node] ?? UNREACHED) !== UNREACHED;
  }

  /** The input by which the node is reached. All tests that share it share their way. */
  via(node: number): number {
    return this.#next[node] as number;
  }

  /** From the seed to the node. */
  wayTo(node: number): number[] {
    const way = [node];
    for (let at = node; this.#next[at] !== at; at = this.#next[at] as number)
      way.push(this.#next[at] as number);
    return way.reverse();
  }
}

/** An input as people read it; undefined for one that says nothing to them. */
export function labelOfInput([kind, path, detail]: Input): string | undefined {
  switch (kind) {
    case 'function':
      return `${labelOfRoutine(detail)} in ${path}`;
    case 'load':
      return `loading ${path}`;
    case 'kept':
      return `the saved result of ${labelOfRoutine(detail)}`;
    case 'fixture':
      return `the fixture ${detail.split(' ')[0]}`;
    case 'child':
      return 'a child process';
    case 'startup':
      return "the runner's start or end";
    case 'file':
      return undefined;
    case 'list':
    case 'tree':
      return `${path || '.'}/`;
    default:
      return path || detail;
  }
}

function labelOfRoutine(id: string): string {
  const name = nameOfRoutine(id).replaceAll(`${UNNAMED}.`, '');
  if (name === UNNAMED) return 'an unnamed function';
  return name.endsWith(`.${UNNAMED}`) ? `a function inside ${name.slice(0, -UNNAMED.length - 1)}` : name;
}

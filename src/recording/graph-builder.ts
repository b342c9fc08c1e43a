import { getOrCreate } from '../model/collections.ts';
import type { Input, InputKind, Users } from '../model/trace.ts';

/** Gathers who uses what. Equal inputs are one node, which is how the logs of workers merge. */
export class GraphBuilder {
  readonly inputs: Input[] = [];
  readonly #nodes = new Map<string, number>();
  readonly #users: number[] = [];
  readonly #used: ArrayLike<number>[] = [];

  node(...input: Input): number {
    return getOrCreate(this.#nodes, input.join('\0'), () => this.inputs.push(input) - 1);
  }

  find(...input: Input): number | undefined {
    return this.#nodes.get(input.join('\0'));
  }

  pathsOf(kind: InputKind): string[] {
    return this.inputs.flatMap((input) => (input[0] === kind ? input[1] : []));
  }

  /** @param user a node, or `~n` for the nth test, whose node is known only once all the inputs are */
  link(user: number, used: ArrayLike<number>): void {
    this.#users.push(user);
    this.#used.push(used);
  }

  finish(): Users {
    const size = this.inputs.length;
    const starts = new Uint32Array(size + 1);
    for (const used of this.#used) {
      for (let at = 0; at < used.length; at++) (starts[(used[at] as number) + 1] as number)++;
    }
    for (let node = 0; node < size; node++) (starts[node + 1] as number) += starts[node] as number;

    const steps = new Int32Array(starts[size] as number);
    const free = starts.slice();
    const last = new Int32Array(size);
    this.#used.forEach((used, index) => {
      const given = this.#users[index] as number;
      const user = given < 0 ? size + ~given : given;
      for (let at = 0; at < used.length; at++) {
        const node = used[at] as number;
        steps[(free[node] as number)++] = user - (last[node] as number);
        last[node] = user;
      }
    });
    return { starts, steps };
  }
}

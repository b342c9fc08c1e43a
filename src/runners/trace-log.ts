// Writes what a compiled language's probe has seen as the log that a recording is made from.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOrCreate } from '../model/collections.ts';
import type { Input, LoggedInput, TraceEvent } from '../model/trace.ts';
import type { Tracing } from './runner.ts';

/** That of one process. */
export class TraceLog {
  readonly #name: string;
  readonly #plans: TraceEvent[] = [];
  readonly #events: TraceEvent[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #shared = new Set<number>();
  readonly #files: string[] = [];
  #fillings = 0;

  constructor(name: string) {
    this.#name = name;
  }

  /** @param tests '' alone for a file that is traced as a whole */
  plan(file: string, tests: readonly string[]): void {
    this.#files.push(file);
    this.#plans.push(['plan', file, tests.map((name) => [name, name])]);
  }

  /** For what every test of the process depends on. */
  share(inputs: readonly LoggedInput[]): void {
    for (const number of this.#numbersOf(inputs)) this.#shared.add(number);
  }

  fill(keeper: Input, inputs: readonly LoggedInput[]): void {
    this.#events.push(['saved', this.#numberOf(keeper), this.#numbersOf(inputs)]);
    this.#fillings++;
  }

  end(file: string, test: string, inputs: readonly LoggedInput[]): void {
    const used = this.#numbersOf(inputs);
    this.#events.push(
      ['uses', this.#numberOf(['test', file, test]), used, this.#fillings],
      ['ended', file, test],
    );
  }

  save({ folder }: Tracing, dir: string): void {
    const start = this.#numberOf(['startup', dir, this.#name]);
    this.#events.push(['uses', start, [...this.#shared], this.#fillings]);
    for (const file of this.#files)
      this.#events.push(['uses', this.#numberOf(['file', file, '']), [start], 0]);
    const events: TraceEvent[] = [...this.#plans, ...this.#events, ['finished']];
    writeFileSync(
      join(folder, 'logs', this.#name),
      events.map((event) => `${JSON.stringify(event)}\n`).join(''),
    );
  }

  #numbersOf(inputs: readonly LoggedInput[]): number[] {
    return [...new Set(inputs.map((input) => this.#numberOf(input)))];
  }

  #numberOf(input: LoggedInput): number {
    return getOrCreate(this.#numbers, input.join('\0'), () => {
      this.#events.push(['input', ...input]);
      return this.#numbers.size;
    });
  }
}

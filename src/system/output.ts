// Where the output of the runners goes: to stderr, or to a file where no person watches.
import { AsyncLocalStorage } from 'node:async_hooks';
import { closeSync, openSync, writeSync } from 'node:fs';

const diversions = new AsyncLocalStorage<number>();

export async function divertOutput<Value>(file: string, work: () => Promise<Value>): Promise<Value> {
  const descriptor = openSync(file, 'w');
  try {
    return await diversions.run(descriptor, work);
  } finally {
    closeSync(descriptor);
  }
}

/** A runner whose output is diverted gets no input either. */
export function runnerStreams(): ['inherit' | 'ignore', number, number] {
  const descriptor = diversions.getStore();
  return descriptor === undefined ? ['inherit', 2, 2] : ['ignore', descriptor, descriptor];
}

export function writeOutput(text: string): void {
  const descriptor = diversions.getStore();
  if (descriptor === undefined) process.stderr.write(text);
  else writeSync(descriptor, text);
}

import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { ThresherError } from '../model/errors.ts';
import type { Caller, Workspace } from '../operations/workspace.ts';
import { showProgress } from './terminal.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs an operation for the person at the terminal. Ctrl-C stops it and all that it started. */
export async function interruptibly<Value>(operation: (caller: Caller) => Promise<Value>): Promise<Value> {
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    const value = await operation({ cwd: process.cwd(), signal: controller.signal, progress: showProgress });
    if (controller.signal.aborted) throw new ThresherError('interrupted', 'Interrupted.');
    return value;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

/** An operation that is imported in the callback loads while git lists the files. */
export function inWorkspace<Value>(operation: (workspace: Workspace) => Promise<Value>): Promise<Value> {
  return interruptibly(async (caller) => {
    const { openWorkspace } = await import('../operations/workspace.ts');
    return operation(await openWorkspace(caller));
  });
}

/** The options of the commands that choose tests. */
export function addSelectionOptions(command: Command): Command {
  return addChangeOptions(command)
    .option('--no-trace', 'select from the import graph alone, and record no traces')
    .option(
      '--no-reuse',
      'select a test that has already passed here with the same inputs (always so in CI)',
    );
}

/** The options that say which change is meant, and whose history. */
export function addChangeOptions(command: Command): Command {
  return addScopeOptions(
    command.option(
      '--base <ref>',
      'compare with the merge base of this ref (default: THRESHER_BASE_REF, or the default branch)',
    ),
  );
}

export function addScopeOptions(command: Command): Command {
  return addRepoOption(command).addOption(
    new Option('--variant <name>', 'the leg of a CI matrix').env('THRESHER_VARIANT'),
  );
}

export function addRepoOption(command: Command): Command {
  return addServerOption(command).option(
    '--repo <name>',
    "the repository's name in the history (default: from the origin remote, or the folder)",
  );
}

/** The store is opened in many places, and each reads the variable. */
export function addServerOption(command: Command): Command {
  return command
    .option('--server <url>', "a team's server, in place of the local store (default: THRESHER_SERVER)")
    .on('option:server', (url: string) => {
      process.env.THRESHER_SERVER = url;
    });
}

/** For a server, which ends in good order. Call it before the address is printed. */
export function stopSignal(): Promise<unknown> {
  return Promise.race(['SIGTERM', 'SIGINT'].map((signal) => once(process, signal)));
}

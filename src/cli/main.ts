#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { EXIT, ThresherError } from '../model/errors.ts';
import { VERSION } from '../system/bundle.ts';
import { COMMANDS } from './commands/index.ts';
import { printJson, tell } from './terminal.ts';

const program = new Command('thresher')
  .description('Runs only the tests that a change can affect, and says why each failure failed.')
  .version(VERSION)
  .showSuggestionAfterError()
  .exitOverride();
for (const register of COMMANDS) register(program);

// `thresher select | head` closes the pipe early, which is no fault of ours.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  } else if (error instanceof ThresherError) {
    tell(error.message, 'red');
    const commands = program.commands.flatMap((command) => [command, ...command.commands]);
    const wantsJson = commands.some((command) => command.opts().json);
    if (wantsJson) printJson({ error: { code: error.code, message: error.message } });
    process.exitCode = error.exitCode;
  } else {
    throw error;
  }
}

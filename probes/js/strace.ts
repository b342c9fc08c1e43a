// Has strace log the files that a compiled program opens, where that is known to leave the program as it is.
import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { FOLDER, safely } from './span.ts';

export interface Launch {
  file: string;
  args: string[];
}

// Taken now, since a test may replace any of these.
const [access, runToEnd, { platform }, { PATH = '' }] = [accessSync, spawnSync, process, process.env];
/** Not just any program: under ptrace, setuid has no effect, and debuggers and leak checkers fail. */
const UNDISTURBED = /^(?:esbuild|workerd)$/;
/** With `-D` the program keeps its process id, and so gets the signals and gives the exit status itself. */
const OPTIONS = ['-D', '-f', '-y', '-xx', '-e', 'trace=%file,getdents64,connect,fchdir,io_uring_setup'];
let found: { strace?: string } | undefined;

/** Undefined where the program is to start as it was asked for. */
export function underStrace({ file, args }: Launch, token: string): Launch | undefined {
  const isKnown = UNDISTURBED.test(basename(file)) && isAbsolute(file) && args[0] === file;
  if (platform !== 'linux' || !isKnown) return undefined;
  return safely(() => {
    found ??= { strace: findStrace() };
    if (!found.strace || !isProgram(file)) return undefined;
    const log = join(FOLDER, 'code', `syscalls-${token}`);
    return { file: found.strace, args: [found.strace, ...OPTIONS, '-o', log, ...args] };
  });
}

/** A container may forbid ptrace, and strace then says so and runs the program all the same. */
function findStrace(): string | undefined {
  const strace = PATH.split(delimiter)
    .map((folder) => join(folder, 'strace'))
    .find((path) => isAbsolute(path) && isProgram(path));
  const trial = strace && runToEnd(strace, [...OPTIONS, '-o', '/dev/null', strace, '-V']);
  return trial && trial.status === 0 && trial.stderr.length === 0 ? strace : undefined;
}

function isProgram(path: string): boolean {
  try {
    access(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

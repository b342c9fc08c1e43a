import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

// Taken now, since a test may replace any of these.
const [close, exists, open, read] = [closeSync, existsSync, openSync, readSync];
const NODE = /(?:^|[\\/ ])node(?:js)?(?:\.exe)?(?:$|\s)/;

/** Only Node is told to trace. Whatever a shell does around it would go unseen, so that must be nothing. */
export function startsNode(command: readonly string[], folder: string, env: NodeJS.ProcessEnv): boolean {
  // It would be refused the preload.
  if (/--(?:experimental-)?permission\b/.test(`${command.join(' ')} ${env.NODE_OPTIONS}`)) return false;
  const [first = '', flag, line = ''] = command;
  const isLine = first.endsWith('sh') && flag === '-c';
  if (isLine && /[;&|<`*?$\n]/.test(line)) return false;
  const program = isLine ? (/^\s*(?:"([^"]*)"|'([^']*)'|(\S*))/.exec(line)?.slice(1).join('') ?? '') : first;
  if (program === process.execPath || NODE.test(program)) return true;

  const folders = program.includes('/') ? [''] : (env.PATH ?? '').split(delimiter);
  const script = folders.map((one) => resolve(folder, one, program)).find((path) => exists(path));
  return script !== undefined && NODE.test(interpreterLineOf(script));
}

function interpreterLineOf(path: string): string {
  const start = Buffer.alloc(200);
  try {
    const descriptor = open(path, 'r');
    try {
      read(descriptor, start);
    } finally {
      close(descriptor);
    }
  } catch {
    // Starting it will fail too, and say why.
  }
  return /^#!.*/.exec(start.toString())?.[0] ?? '';
}

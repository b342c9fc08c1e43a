// What a compiled child used, from strace's log of it. Paths are in hex there, and each descriptor has its `<path>`.
import { resolve } from 'node:path';
import { toRepositoryPath } from '../checkout/checkout.ts';
import type { Input, InputKind } from '../model/trace.ts';

const CALL = /^\d+ +(?:<\.\.\. )?(\w+)/;
const PATH = /<((?:\\x[\da-f]{2})+)>|"((?:\\x[\da-f]{2})+)"/g;
const INSTALLED = /^(?:.*\/)?node_modules\/((?:@[^/]+\/)?[^/]+)/;
/** After these a path may mean another place, or a file may be opened without a call. */
const LOSES_TRACK = /^(?:f?chdir|chroot|io_uring_setup)$/;

export interface Whereabouts {
  root: string;
  /** The child's working folder. */
  folder: string;
  isTracked(path: string): boolean;
}

/** Undefined where the log does not hold all that the child did. */
export function inputsOfSyscalls(log: string, { root, folder, isTracked }: Whereabouts): Input[] | undefined {
  const [pid] = log.split(' ', 1);
  if (!new RegExp(`^${Number(pid)} +[+]{3} `, 'm').test(log)) return undefined;
  const inputs: Input[] = [];
  const written = new Set<string>();
  for (const line of log.split('\n')) {
    const call = CALL.exec(line)?.[1] ?? '';
    if (LOSES_TRACK.test(call)) return undefined;
    if (call === 'connect') inputs.push(['network', '', '']);
    const paths = pathsIn(line, folder).flatMap((path) => toRepositoryPath(root, path) ?? []);
    inputs.push(...paths.flatMap((path) => inputsAt(kindOf(call), path)));
    if (line.includes('O_CREAT')) for (const path of paths) if (path && !isTracked(path)) written.add(path);
  }
  // Its output and its own state, such as workerd's databases, are no input of it.
  return inputs.filter(([kind, path]) => kind === 'list' || !written.has(path));
}

/** A path starts from the descriptor before it. That of an opened file gives where a link led. */
function pathsIn(line: string, folder: string): string[] {
  let base = folder;
  return [...line.matchAll(PATH)].map(([, ofDescriptor, given = '']) => {
    const path = resolve(base, Buffer.from((ofDescriptor ?? given).replaceAll('\\x', ''), 'hex').toString());
    if (ofDescriptor) base = path;
    return path;
  });
}

function kindOf(call: string): InputKind {
  if (call === 'getdents64') return 'list';
  return /stat|access|readlink/.test(call) ? 'probe' : 'read';
}

function inputsAt(kind: InputKind, path: string): Input[] {
  const name = INSTALLED.exec(path)?.[1];
  if (name !== undefined) return [['package', '', name]];
  // To open a folder is to look for it.
  return kind === 'read'
    ? [
        ['read', path, ''],
        ['probe', path, ''],
      ]
    : [[kind, path, '']];
}

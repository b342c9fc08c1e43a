import type { Plugging } from '../runner.ts';
import { readEventLogs } from './events.ts';
import { placeProbe } from './probe.ts';
import { summarise } from './summary.ts';

export const plugging: Plugging = {
  addedArguments: (_suite, args) =>
    args.filter((arg, at) => !isOurs(arg) && !(arg === '-p' && isOurs(args[at + 1]))),
  prepare: (folder, root, { files, parts }) =>
    placeProbe(folder, root, { skip: files, parts, pythonPath: process.env.PYTHONPATH }),
  read: (folder, root) => summarise(readEventLogs(folder, root), [], { status: 0 }),
};

function isOurs(arg: string | undefined): boolean {
  return arg === 'thresher_plugin' || arg === '-pthresher_plugin';
}

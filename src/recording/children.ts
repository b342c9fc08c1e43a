import { basename, isAbsolute, resolve } from 'node:path';
import { toRepositoryPath } from '../checkout/checkout.ts';
import { reachOfCommand } from '../languages/programs.ts';
import type { Input } from '../model/trace.ts';

const LONGEST_COMMAND_SHOWN = 60;

/** What a child that left no trace may have used. */
export function inputsOfCommand(root: string, folder: string, command: readonly string[]): Input[] {
  const inRepository = (path: string): string[] =>
    [toRepositoryPath(root, resolve(folder, path)) ?? []].flat();
  const reach = reachOfCommand(command);
  const isOwnProgram = reach?.programs.some(
    (program) => program.includes('/') && inRepository(program).length > 0,
  );
  if (!reach || isOwnProgram) return [['program', '', shortly(command)]];
  const named = reach.paths.flatMap(inRepository).map((path): Input => ['tree', path, '']);
  // git answers from its history too, so the same files do not make the same result.
  const roams = reach.roams && inRepository('.').length > 0;
  return roams
    ? [
        ['tree', '', ''],
        ['network', '', ''],
      ]
    : named;
}

/** An absolute path would fill the room, and be cut off before the program's name. */
function shortly(command: readonly string[]): string {
  const words = command.map((word) => (isAbsolute(word) && !/\s/.test(word) ? basename(word) : word));
  return words.join(' ').slice(0, LONGEST_COMMAND_SHOWN);
}

// Where a runner is used, and how it is started there, once the config has had its say.
import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { unique } from '../model/collections.ts';
import type { Suite } from '../model/suite.ts';
import { parseCommand } from '../system/shell-words.ts';
import type { Discovery } from './runner.ts';

export interface Place extends Pick<Suite, 'dir' | 'env'> {
  /** Absent where the config gives none. */
  argv?: string[];
  isNamed: boolean;
}

export function placesOf({ overrides }: Discovery, runner: string, detected: readonly string[]): Place[] {
  const own = overrides.filter(({ name }) => name === runner);
  return unique([...detected, ...own.map(({ dir }) => dir)]).flatMap((dir) => {
    const override = own.findLast((one) => one.dir === dir);
    if (override?.enabled === false) return [];
    return {
      dir,
      env: {},
      isNamed: override !== undefined,
      ...(override?.command && parseCommand(override.command)),
    };
  });
}

/** Loads a runner's discovery only where the repository has one of its files. */
export function whereMarked(
  runner: string,
  marker: RegExp,
  load: () => Promise<{ findSuites(discovery: Discovery, markers: string[]): Promise<Suite[]> }>,
): (discovery: Discovery) => Promise<Suite[]> {
  return async (discovery) => {
    const markers: string[] = [];
    for (const path of discovery.checkout.files.keys()) if (marker.test(path)) markers.push(path);
    const isNamed = discovery.overrides.some(({ name }) => name === runner);
    return markers.length > 0 || isNamed ? (await load()).findSuites(discovery, markers) : [];
  };
}

/** Tells one installation of a program from another. Undefined where there is none. */
export function stampOfProgram(program: string, cwd: string): string | undefined {
  const folders = /[\\/]/.test(program) ? [cwd] : (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : [''];
  for (const path of folders.flatMap((folder) =>
    endings.map((ending) => resolve(folder, program + ending)),
  )) {
    try {
      accessSync(path, constants.X_OK);
      const stats = statSync(path);
      if (stats.isFile()) return `${realpathSync(path)} ${stats.mtimeMs}`;
    } catch {
      // It is not in this folder.
    }
  }
  return undefined;
}

/** The project's own launcher, such as `mvnw`, where it has one. */
export function wrapperOr(program: string, wrapper: string, { checkout }: Discovery, dir: string): string[] {
  if (checkout.read(join(dir, wrapper)) === undefined) return [program];
  return stampOfProgram(`./${wrapper}`, join(checkout.root, dir)) ? [`./${wrapper}`] : ['sh', wrapper];
}

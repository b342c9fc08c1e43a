import { isInside, pathWithin, relativeTo } from '../../model/paths.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { shellQuote } from '../../system/shell.ts';

export interface Command {
  argv: string[];
  dir: string;
  env: Record<string, string>;
}

/** What every JavaScript suite keeps in `details`. */
export interface Details {
  /** What the test script runs first. */
  before: Command[];
  /** Runs all that the runner finds. Absent where the files must be named even then. */
  whole?: string[];
  /** How many words of a command start the runner, before its own arguments. */
  programLength: number;
  /** What a package manager tells a script about its package. */
  packageEnv: Record<string, string>;
}

export function detailsOf<Own = object>(suite: Suite): Details & Partial<Own> {
  return suite.details as Details & Partial<Own>;
}

/** The files to put on the command line; undefined where the runner's own search finds just those. */
export function filesToName(
  suite: Suite,
  files: readonly string[] | undefined,
): readonly string[] | undefined {
  const { whole } = detailsOf(suite);
  const known = testsOf(suite);
  if (files === undefined || suite.doubt) return whole ? undefined : known;
  const asked = new Set(files);
  return whole && asked.size > 0 && known.every((test) => asked.has(test)) ? undefined : files;
}

/** Builds a runner's `commands` from the way it names files. */
export function commandsWith(
  naming: (suite: Suite, files: readonly string[]) => string[][],
): (suite: Suite, files: readonly string[] | undefined) => string[][] {
  return (suite, files) => {
    const { before, whole = suite.command } = detailsOf(suite);
    const named = filesToName(suite, files);
    if (named?.length === 0) return [];
    return [
      ...before.map((step) => startedFrom(suite.dir, step)),
      ...(named ? naming(suite, named) : [whole]),
    ];
  };
}

function startedFrom(from: string, { argv, dir, env }: Command): string[] {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const command = assignments.length > 0 ? ['env', ...assignments, ...argv] : argv;
  if (dir === from) return command;
  return [
    'sh',
    '-c',
    `cd ${shellQuote(`./${relativeTo(from, dir)}`)} && ${command.map(shellQuote).join(' ')}`,
  ];
}

/** A test file as an argument, which a leading dash would turn into an option. */
export function pathArgument(suite: Suite, file: string): string {
  const path = isInside(file, suite.dir) ? pathWithin(suite.dir, file) : relativeTo(suite.dir, file);
  return path.replace(/^[-!#]/, './$&');
}

import { parse, TomlError } from 'smol-toml';
import * as z from 'zod/mini';
import { type Config, EMPTY_CONFIG } from '../model/config.ts';
import { ThresherError } from '../model/errors.ts';
import { resolveFrom } from '../model/paths.ts';
import { fileInId } from '../model/result.ts';
import { parseLine } from '../system/shell-words.ts';

const text = z.string({ error: 'must be a string' }).check(z.trim(), z.minLength(1, 'must not be empty'));
/** On Windows people type their own separator. Before a bracket, `!` or `?`, a backslash is an escape. */
const WINDOWS_SEPARATOR = /\\(?![[\](){}!?])/g;
/** What TOML makes of `"tests\test_a.py"` or `"src\new"`. */
const CONTROL_CHARACTER = /\p{Cc}/u;
const ESCAPED = 'has a backslash that TOML reads as an escape. Write folders with /';
/** These are started directly, since thresher adds arguments to them. */
const STARTED_WITHOUT_SHELL = ['pytest', 'go', 'maven', 'gradle'];

const path = z.pipe(text, z.transform(withSlashes));
const globs = z
  .pipe(
    z.union([path, z.array(path)], {
      error: ({ input }) =>
        input === undefined ? 'is missing' : 'must be a glob or a list of globs, none of them empty',
    }),
    z.transform((value) => [value].flat()),
  )
  .check(z.refine((values) => !values.some((value) => CONTROL_CHARACTER.test(value)), { error: ESCAPED }));
const folder = z
  .pipe(
    z.pipe(
      path,
      z.transform((value) => resolveFrom('', value)),
    ),
    z.string({ error: 'must be a folder inside the repository' }),
  )
  .check(z.refine((value) => !CONTROL_CHARACTER.test(value), { error: ESCAPED }));

/** The name in a test's ID is no path, and keeps its backslashes. */
function withSlashes(value: string): string {
  const file = fileInId(value);
  return file.replace(WINDOWS_SEPARATOR, '/') + value.slice(file.length);
}

function isOneCommand(line: string): boolean {
  const { commands, isPlain } = parseLine(line);
  return isPlain && commands.length === 1;
}

function count(least: number, most: number, usual: number): z.ZodMiniDefault<z.ZodMiniInt> {
  const error = `must be a whole number from ${least} to ${most}`;
  return z._default(z.int({ error }).check(z.gte(least, error), z.lte(most, error)), usual);
}

function table<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `has the unknown key "${issue.keys[0]}". The keys are ${Object.keys(shape).join(', ')}`
        : 'must be a table',
  });
}

export function schemaFor(runners: readonly string[]) {
  const runner = table({
    name: z.enum(runners, { error: `must be one of ${runners.join(', ')}` }),
    dir: z._default(folder, ''),
    command: z.optional(text),
    reports: z.optional(globs),
    enabled: z._default(z.boolean({ error: 'must be true or false' }), true),
  }).check(
    z.refine(({ name, command, enabled }) => name !== 'command' || command !== undefined || !enabled, {
      error: 'needs a command, such as command = "cargo test"',
    }),
    z.refine(({ name, reports }) => name === 'command' || reports === undefined, {
      error: 'takes reports only with name = "command"',
    }),
    z.refine(
      ({ name, command }) => !command || !STARTED_WITHOUT_SHELL.includes(name) || isOneCommand(command),
      {
        error:
          'needs a single command, with no &&, pipe, redirection or $(…). Use dir for a folder, and a script for other steps',
      },
    ),
  );
  return table({
    always_run: z._default(globs, []),
    generated: z._default(globs, []),
    known_flaky: z._default(globs, []),
    flaky: z.prefault(
      table({
        quarantine_after: count(0, 1000, 0),
        quarantine_days: count(1, 365, EMPTY_CONFIG.flaky.quarantineDays),
        release_after: count(0, 1000, 0),
        repeat_new: count(0, 100, 0),
      }),
      {},
    ),
    depends: z._default(
      z.array(table({ tests: globs, on: globs }), { error: 'must be written [[depends]]' }),
      [],
    ),
    runner: z._default(z.array(runner, { error: 'must be written [[runner]]' }), []),
  });
}

export function parseConfig(file: string, content: string, runners: readonly string[]): Config {
  const result = schemaFor(runners).safeParse(parseToml(file, content));
  if (!result.success) {
    const [{ path, message } = { path: [], message: '' }] = result.error.issues;
    const place = path
      .map((key) => (typeof key === 'number' ? `[${key + 1}]` : `.${String(key)}`))
      .join('')
      .slice(1);
    throw new ThresherError('bad_config', `${file}${place && `: ${place}`} ${message}.`);
  }
  const { always_run, generated, known_flaky, flaky, depends, runner } = result.data;
  return {
    alwaysRun: always_run,
    generated,
    knownFlaky: known_flaky,
    flaky: {
      quarantineAfter: flaky.quarantine_after,
      quarantineDays: flaky.quarantine_days,
      releaseAfter: flaky.release_after,
      repeatNew: flaky.repeat_new,
    },
    depends,
    runners: runner,
  };
}

function parseToml(file: string, content: string): unknown {
  try {
    return parse(content);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = content.includes('\0')
      ? 'it is not saved as UTF-8'
      : error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new ThresherError('bad_config', `${file}, line ${error.line}, is not valid TOML: ${cause}.`);
  }
}

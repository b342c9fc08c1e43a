import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Suite } from '../../model/suite.ts';
import { probePath } from '../../system/bundle.ts';
import { readText } from '../../system/files.ts';
import type { Tracing } from '../runner.ts';
import { parseArguments } from './arguments.ts';
import { namesIn, prefixOf } from './installation.ts';

/** Options that change neither which tests there are nor what they do. */
const NEUTRAL =
  /^(?:-[xvqlr]+|-n|--(?:exitfirst|verbose|quiet|showlocals|maxfail|tb|color|durations(?:-min)?|junit-?xml|numprocesses|dist|ff|nf|failed-first|no-header|no-summary|disable-warnings|(?:no-)?cov(?:-\w+)*))$/;

/** What a trace belongs to besides its tree: the Python, its packages, and the arguments that matter. */
export function environmentOf(
  { sitePackages = [], interpreter = '' }: Suite,
  _root: string,
  args: readonly string[],
): unknown[] {
  const { options, targets, unclear } = parseArguments(args);
  const version = /^version\w* *= *(.*)$/m.exec(
    readText(join(prefixOf(interpreter), 'pyvenv.cfg')) ?? '',
  )?.[1];
  const installed = sitePackages.map((folder) => [
    /(?:python|pypy)\d[^/\\]*/.exec(folder)?.[0],
    namesIn(folder)
      .filter((name) => /\.(?:dist|egg)-info$/.test(name))
      .sort(),
  ]);
  return [version, installed, [...options].filter(([name]) => !NEUTRAL.test(name)), targets, unclear];
}

/** Puts the tracer in its folder, and returns its part of the probe's plan. */
export function placeTracer({ folder, keepers }: Tracing): object {
  cpSync(probePath('python'), folder, { recursive: true });
  const files = [...keepers];
  const saving = files.flatMap(([path, { functions }]) =>
    Object.keys(functions).length > 0 ? [[path, functions]] : [],
  );
  return {
    folder,
    keepers: { files: Object.fromEntries(saving), wrapped: files.flatMap(([, { wraps }]) => wraps) },
  };
}

import type { Suite } from '../../model/suite.ts';
import { fitCommandLines } from '../../system/shell.ts';
import { detailsOf, pathArgument } from '../js/details.ts';
import { valuesOf, withoutValued } from '../js/options.ts';

export interface NodeDetails {
  /** From Node 21 on, each argument is a glob. */
  takesGlobs: boolean;
  /** How many words at the end of `whole` say where the tests are. */
  targetCount: number;
}

export function namingCommands(suite: Suite, files: readonly string[]): string[][] {
  const command = partialCommand(suite);
  return batchesOf(suite, command, files).map((batch) => [...command, ...batch]);
}

/** A part of the suite cannot reach a coverage threshold that was set for the whole. */
export function partialCommand({ command }: Suite): string[] {
  return withoutValued(command, /^--test-coverage-(?:lines|branches|functions)$/);
}

/** With a second reporter, Node adds no default one and wants a destination for each. */
export function defaultReporter(options: readonly string[]): string[] {
  const lacks = (option: RegExp): boolean => valuesOf(options, option).length === 0;
  return [
    ...(lacks(/^--test-reporter$/) ? ['--test-reporter=spec'] : []),
    ...(lacks(/^--test-reporter-destination$/) ? ['--test-reporter-destination=stdout'] : []),
  ];
}

export function batchesOf(suite: Suite, fixed: readonly string[], files: readonly string[]): string[][] {
  const paths = files.map((file) => pathArgument(suite, file));
  return fitCommandLines(fixed, detailsOf<NodeDetails>(suite).takesGlobs ? paths.map(escapeGlob) : paths);
}

/** Node's globs have no backslash escapes, and expand braces even inside a class. */
function escapeGlob(path: string): string {
  return path.replace(/[[*?]|(?<=[+@!])\(/g, '[$&]').replace(/[{}\\]/g, '?');
}

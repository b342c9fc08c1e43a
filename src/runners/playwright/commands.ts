import { escapeRegExp } from '../../model/patterns.ts';
import type { Suite } from '../../model/suite.ts';
import { fitCommandLines } from '../../system/shell.ts';
import { detailsOf } from '../js/details.ts';

/** A filter is a regular expression, tried on each file's absolute path. */
export function namingCommands(suite: Suite, files: readonly string[]): string[][] {
  return withFilters(
    suite,
    files.map((file) => `/${escapeRegExp(file)}$`),
    [],
  );
}

/** The filters follow `test` at once, since `--project` takes every word after it. */
export function withFilters(suite: Suite, filters: readonly string[], args: readonly string[]): string[][] {
  const { programLength } = detailsOf(suite);
  const head = suite.command.slice(0, programLength + Number(suite.command[programLength] === 'test'));
  const tail = [...suite.command.slice(head.length), ...args];
  return fitCommandLines([...head, ...tail], filters).map((batch) => [...head, ...batch, ...tail]);
}

import type { Suite } from '../../model/suite.ts';
import { fitCommandLines } from '../../system/shell.ts';
import { detailsOf, pathArgument } from '../js/details.ts';
import { withoutValued } from '../js/options.ts';

export type Reporter = [name: string, options: object];

export interface JestDetails {
  hasThresholds: boolean;
  /** Those of the config; absent where it names none. */
  reporters?: Reporter[];
  /** The path of Jest's default sequencer; absent where the project has its own. */
  sequencer?: string;
}

export function namingCommands(suite: Suite, files: readonly string[]): string[][] {
  const command = partialCommand(suite);
  return batchesOf(suite, command, files).map((batch) => [...command, ...batch]);
}

/** A part of the suite cannot reach a coverage threshold that was set for the whole. */
export function partialCommand(suite: Suite): string[] {
  if (!detailsOf<JestDetails>(suite).hasThresholds) return suite.command;
  return [...withoutValued(suite.command, /^--coverage-?[tT]hreshold$/), '--coverageThreshold={}'];
}

/** The flag stands right before the paths, where it also ends an option that takes a list. */
export function batchesOf(suite: Suite, fixed: readonly string[], files: readonly string[]): string[][] {
  const paths = files.map((file) => pathArgument(suite, file));
  return fitCommandLines(fixed, paths).map((batch) => ['--runTestsByPath', ...batch]);
}

import { type Suite, testsOf } from '../../model/suite.ts';
import { fitCommandLines } from '../../system/shell.ts';
import { detailsOf, pathArgument } from '../js/details.ts';
import { withoutValued } from '../js/options.ts';

export interface VitestDetails {
  /** Starts a probe where the script starts Vitest. Absent where Vitest could not be asked through one. */
  node?: string[];
  hasThresholds: boolean;
  /** One project, rooted where Vitest starts, so that `--exclude` means the same file to it as to us. */
  canExclude: boolean;
}

export function namingCommands(suite: Suite, files: readonly string[]): string[][] {
  const { programLength, hasThresholds, canExclude } = detailsOf<VitestDetails>(suite);
  // The files follow `run` at once: several flags take the next word for their value.
  const head = suite.command.slice(0, programLength + 1);
  const given = suite.command.slice(head.length);
  // Thresholds for globs cannot be lowered from the command line.
  const options = hasThresholds
    ? [...withoutValued(given, /^--coverage(?:\..*)?$/), '--coverage.enabled=false']
    : given;
  const paths = files.map((file) => pathArgument(suite, file));
  // A long list gets a third of the command line. The lookalikes that do not fit in it run too.
  const lookalikes = canExclude ? excludeOptions(suite, files) : [];
  const [fitting = []] = fitCommandLines([], lookalikes);
  const excludes = fitting.length > 20 ? fitting.slice(0, fitting.length / 3) : fitting;
  return fitCommandLines([...head, ...options, ...excludes], paths).map((batch) => [
    ...head,
    ...batch,
    ...options,
    ...excludes,
  ]);
}

/** A filter is a substring in any case: `a.test.ts` also picks `a.test.tsx` and `pkg/data.test.ts`. */
function excludeOptions(suite: Suite, files: readonly string[]): string[] {
  const plain = (file: string): string => pathArgument(suite, file).replace(/^\.\//, '');
  const asked = new Set(files);
  const filters = new Set(files.map((file) => plain(file).toLowerCase()));
  const endsInFilter = (path: string): boolean => [...path].some((_, at) => filters.has(path.slice(at)));
  return testsOf(suite)
    .filter((test) => !asked.has(test))
    .map(plain)
    .filter((path) => endsInFilter(path.toLowerCase()) || endsInFilter(path.toLowerCase().slice(0, -1)))
    .map((path) => `--exclude=${path.replace(/[\\*?[\]{}()!|]/g, '\\$&')}`);
}

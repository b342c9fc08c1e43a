// A selection as what to leave out, for a test command that thresher does not start.
import { unique } from '../../model/collections.ts';
import { testId } from '../../model/result.ts';
import { namesToSkip, type Part, type SuiteSelection } from '../../model/selection.ts';
import { testsOf } from '../../model/suite.ts';
import { runnerOf } from '../../runners/index.ts';
import type { Survey } from '../survey.ts';

export interface Skips {
  files: string[];
  parts: Map<string, Part>;
}

/** Linux takes no longer argument than 128 KiB. */
const LONGEST_PATTERN = 100_000;
const GO_TEST_NAME = /\b(?:Test|Example|Fuzz)[\p{L}\p{N}_]*/gu;
const NO_TEST = '^$';

/** A file that several suites hold is left out only if all of them leave it out. */
export function skipsOf(suites: readonly SuiteSelection[]): Skips {
  const runsOf = suites.map(
    ({ suite, selected, whole }) => new Set(whole ? testsOf(suite) : selected.keys()),
  );
  const countRuns = (file: string): number => runsOf.filter((files) => files.has(file)).length;
  const narrowed = suites.filter(({ whole }) => !whole);
  return {
    files: unique(narrowed.flatMap(({ skipped }) => [...skipped.keys()])).filter(
      (file) => countRuns(file) === 0,
    ),
    parts: new Map(narrowed.flatMap(({ parts }) => [...parts]).filter(([file]) => countRuns(file) === 1)),
  };
}

/** Files and tests. None is the start of a selected test's ID, since pytest's `--deselect` goes by the start. */
export function skipList(suites: readonly SuiteSelection[]): string[] {
  const { files, parts } = skipsOf(suites);
  const tests = [...parts].flatMap(([file, part]) => {
    // Its other tests are not known by name.
    if (part.isOpen) return [];
    const selected = [...part.selected.keys()];
    const names = namesToSkip(part).filter((name) => !selected.some((other) => other.startsWith(name)));
    return names.map((name) => testId(file, name));
  });
  // A line break would make two entries of one.
  return [...files, ...tests].filter((entry) => !/[\r\n]/.test(entry)).sort();
}

/**
 * For `go test -skip`, which goes by name in every package: a name that runs in any of them is not in it.
 * That holds for the files which no suite lists too, since the command may set other build tags.
 */
export function goSkipPattern(
  suites: readonly SuiteSelection[],
  { suites: all, checkout }: Pick<Survey, 'suites' | 'checkout'>,
): string {
  const { files, parts } = skipsOf(suites);
  const skippedFiles = new Set(files);
  const [skipped, running] = [new Set<string>(), new Set<string>()];
  for (const suite of all.filter(({ language }) => language === 'go')) {
    if (suite.doubt) return NO_TEST;
    for (const file of testsOf(suite)) {
      const names = runnerOf(suite).testNames?.(suite, file);
      if (!names) return NO_TEST;
      for (const name of names)
        (skippedFiles.has(file) || parts.get(file)?.skipped.has(name) ? skipped : running).add(name);
    }
  }
  const listed = new Set(all.flatMap(testsOf));
  for (const file of [...checkout.files.keys()].filter(
    (path) => path.endsWith('_test.go') && !listed.has(path),
  ))
    for (const name of checkout.read(file)?.match(GO_TEST_NAME) ?? []) running.add(name);
  const names = [...skipped]
    .filter((name) => !running.has(name))
    .sort()
    .join('|');
  const fitting =
    names.length > LONGEST_PATTERN ? names.slice(0, names.lastIndexOf('|', LONGEST_PATTERN)) : names;
  return fitting ? `^(${fitting})$` : NO_TEST;
}

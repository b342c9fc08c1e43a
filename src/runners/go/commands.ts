import { unique } from '../../model/collections.ts';
import { parentOf, relativeTo } from '../../model/paths.ts';
import { type TestName, testId } from '../../model/result.ts';
import type { Part } from '../../model/selection.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { fitCommandLines } from '../../system/shell.ts';
import { detailsOf } from './details.ts';

/** Well within what one argument may hold on any system. */
const LONGEST_FILTER = process.platform === 'win32' ? 4000 : 60_000;

/** Go's cache does not see all that a test depends on, and would answer for one that we have reason to run. */
export const UNCACHED = '-count=1';

export function commands(
  suite: Suite,
  files: readonly string[] | undefined,
  parts: ReadonlyMap<string, Part> = new Map(),
  builds: readonly string[] = [],
): string[][] {
  const { patterns, packagesAt } = detailsOf(suite);
  const commandWith = (words: readonly string[]): string[] =>
    suite.command.toSpliced(packagesAt, 0, ...words);
  if (files === undefined) return [commandWith([UNCACHED, ...patterns])];
  const naming = (flags: string[], folders: Iterable<string>): string[][] => {
    const packages = [...folders].map((folder) => `./${relativeTo(suite.dir, folder)}`.replace(/\/\.$/, ''));
    return fitCommandLines(commandWith(flags), packages).map((batch) => commandWith([...flags, ...batch]));
  };
  const tested = new Set(files.map(parentOf));
  const onlyBuilt = unique(builds.map(parentOf)).filter((folder) => !tested.has(folder));
  return [
    ...naming([UNCACHED, ...filterFor(suite, files, parts)], tested),
    ...naming(['-run=^$'], onlyBuilt.sort()),
  ];
}

/** One filter serves all packages, so a test also runs where it has a selected namesake. */
function filterFor(suite: Suite, files: readonly string[], parts: ReadonlyMap<string, Part>): string[] {
  const { tests } = detailsOf(suite);
  const [selected, folders] = [new Set(files), new Set(files.map(parentOf))];
  const isWhole =
    parts.size === 0 && testsOf(suite).every((file) => selected.has(file) || !folders.has(parentOf(file)));
  if (isWhole || files.some((file) => !tests[file])) return [];
  const names = files.flatMap(
    (file) => tests[file]?.filter((name) => !parts.get(file)?.skipped.has(name)) ?? [],
  );
  const filter = `-run=^(${unique(names).join('|')})$`;
  return filter.length > LONGEST_FILTER ? [] : [filter];
}

/** Leaves out the other tests of these tests' files. */
export function partsFor(suite: Suite, only: readonly TestName[]): Map<string, Part> {
  const { tests } = detailsOf(suite);
  const ids = new Set(only.map(({ id }) => id));
  const files = unique(only.flatMap(({ file }) => (file === undefined || ids.has(file) ? [] : file)));
  return new Map(
    files.map((file) => {
      const others = tests[file]?.filter((name) => !ids.has(testId(file, name))) ?? [];
      return [
        file,
        { selected: new Map(), skipped: new Map(others.map((name) => [name, ''])), skippedMs: 0 },
      ];
    }),
  );
}

// What the model knows of one file in one change, and how to say it.
import { sumOf } from '../../model/collections.ts';
import type { LoggedChange, LoggedFile } from '../../model/logged-change.ts';
import { isTestSide } from '../../model/test-side.ts';
import { DAY_MS } from '../../model/triage.ts';
import { counted, grouped } from '../../model/wording.ts';
import { type FileAccount, type Ledger, linesOf, NEW_FILE } from './ledger.ts';

/** What runs and measurements have shown, with the time of each, so that no change sees its own future. */
export interface Observations {
  failures: ReadonlyMap<string, readonly number[]>;
  /** Oldest first. */
  coverage: readonly { at: number; percents: Record<string, number> }[];
}

interface Subject {
  file: LoggedFile;
  account: FileAccount;
  change: LoggedChange;
  seen: Observations;
}

interface Feature {
  of(subject: Subject): number;
  say(value: number): string;
}

const UNKNOWN = -1;
const RECENT_DAYS = 90;

export const FEATURES = {
  lines_added: {
    of: ({ file }) => linesOf(file, 'added'),
    say: (count) => `it adds ${counted(count, 'line')}`,
  },
  lines_deleted: {
    of: ({ file }) => linesOf(file, 'deleted'),
    say: (count) => `it deletes ${counted(count, 'line')}`,
  },
  churn: {
    of: ({ account, change }) => account.times.filter((at) => change.at - at <= RECENT_DAYS * DAY_MS).length,
    say: (count) => `the file changed ${counted(count, 'time')} in the last ${RECENT_DAYS} days`,
  },
  historical_failures: {
    of: ({ file, change, seen }) => seen.failures.get(file.path)?.filter((at) => at < change.at).length ?? 0,
    say: (count) => `${counted(count, 'earlier change')} to the file broke a test`,
  },
  coverage_percent: {
    of: ({ file, change, seen }) =>
      seen.coverage.findLast(({ at }) => at <= change.at)?.percents[file.path] ?? UNKNOWN,
    say: (percent) =>
      percent < 0 ? "the file's coverage is not known" : `the tests run ${percent}% of the file`,
  },
  test_count: {
    of: ({ account }) => account.tests.length,
    say: (count) => `the file has changed together with ${counted(count, 'test file')}`,
  },
  days_since_modified: {
    of: ({ account: { times }, change }) =>
      times.length > 0 ? Math.max(0, Math.floor((change.at - Math.max(...times)) / DAY_MS)) : UNKNOWN,
    say: (days) => (days < 0 ? 'the file is new' : `the file last changed ${counted(days, 'day')} ago`),
  },
  distinct_authors: {
    of: ({ account }) => account.authors.length,
    say: (count) => `the file has had ${counted(count, 'author')}`,
  },
  file_size: {
    of: ({ file, account }) => account.lines + linesOf(file, 'added') - linesOf(file, 'deleted'),
    say: (count) => `the file has ${counted(count, 'line')}`,
  },
  complexity: {
    of: ({ file, account }) => account.branches + file.branchesAdded - file.branchesDeleted,
    say: (count) => `the file has ${counted(count, 'condition')}`,
  },
  complexity_added: {
    of: ({ file }) => file.branchesAdded,
    say: (count) => `it adds ${counted(count, 'condition')}`,
  },
  hunks: {
    of: ({ file }) => file.hunks.length,
    say: (count) => `it edits the file in ${counted(count, 'place')}`,
  },
  earlier_fixes: {
    of: ({ account }) => account.fixes,
    say: (count) => `the file has been fixed ${counted(count, 'time')}`,
  },
  fix_percent: {
    of: ({ account: { fixes, changes } }) => (changes > 0 ? Math.round((100 * fixes) / changes) : UNKNOWN),
    say: (percent) => (percent < 0 ? 'the file is new' : `${percent}% of the file's changes were fixes`),
  },
  is_test: {
    of: ({ file }) => Number(isTestSide(file.path)),
    say: (is) => (is ? 'it is a test' : 'it is no test'),
  },
  files_in_change: {
    of: ({ change }) => change.files.length,
    say: (count) => `the change has ${counted(count, 'source file')}`,
  },
  test_lines_in_change: {
    of: ({ change }) => sumOf(change.files, (file) => (isTestSide(file.path) ? linesOf(file, 'added') : 0)),
    say: (count) => `the change adds ${grouped(count)} lines of tests`,
  },
} satisfies Record<string, Feature>;

export type FeatureName = keyof typeof FEATURES;

export const FEATURE_NAMES = Object.keys(FEATURES) as FeatureName[];

/** For the files that the change edits or adds, in the order of `FEATURE_NAMES`. The ledger must end just before it. */
export function featuresOf(
  change: LoggedChange,
  ledger: Ledger,
  seen: Observations,
): Map<LoggedFile, number[]> {
  const edited = change.files.filter(({ hunks, isGone }) => hunks.length > 0 && !isGone);
  return new Map(
    edited.map((file) => {
      const subject = { file, account: ledger.get(file.from ?? '') ?? NEW_FILE, change, seen };
      return [file, Object.values<Feature>(FEATURES).map(({ of }) => of(subject))];
    }),
  );
}

// What history has shown of each file up to some commit. A change's features are read from it before it is entered.
import { sumOf } from '../../model/collections.ts';
import type { LoggedChange, LoggedFile } from '../../model/logged-change.ts';
import { isTestSide } from '../../model/test-side.ts';

export interface FileAccount {
  lines: number;
  branches: number;
  /** Of its latest changes. */
  times: number[];
  changes: number;
  fixes: number;
  authors: string[];
  /** The test files that have changed together with it. */
  tests: string[];
}

export type Ledger = Map<string, FileAccount>;

/** Enough to tell a busy file from a quiet one. */
const MOST_KEPT = 50;
/** A larger change is a sweep, such as a new formatter, and says nothing of any one file. */
export const MOST_FILES = 50;

export const NEW_FILE: Readonly<FileAccount> = {
  lines: 0,
  branches: 0,
  times: [],
  changes: 0,
  fixes: 0,
  authors: [],
  tests: [],
};

const FIX = /\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:es)?|revert(?:s|ed)?)\b/i;
const COSMETIC =
  /\b(?:typos?|spelling|lint(?:ing|er)?|format(?:ting)?|flake8|mypy|docstrings?|docs?|comments?|whitespace|ci|chore|style)\b/i;

export function isFix({ message, files }: LoggedChange): boolean {
  return files.length <= MOST_FILES && FIX.test(message) && !COSMETIC.test(message);
}

export function linesOf({ hunks }: LoggedFile, kind: 'added' | 'deleted'): number {
  return sumOf(hunks, (hunk) => hunk[kind]);
}

export function enter(ledger: Ledger, change: LoggedChange): void {
  const { at, author, files } = change;
  const tests = files.length <= MOST_FILES ? files.flatMap(({ path }) => (isTestSide(path) ? path : [])) : [];
  const latest = <Value>(values: Value[]): Value[] => [...new Set(values)].slice(-MOST_KEPT);
  // All are read before any is written, since two files can swap their names.
  const accounts = files.map((file): [LoggedFile, FileAccount] => {
    const before = ledger.get(file.from ?? '') ?? NEW_FILE;
    const after = {
      lines: before.lines + linesOf(file, 'added') - linesOf(file, 'deleted'),
      branches: before.branches + file.branchesAdded - file.branchesDeleted,
      times: [...before.times, at].slice(-MOST_KEPT),
      changes: before.changes + 1,
      fixes: before.fixes + Number(isFix(change)),
      authors: latest([...before.authors, author]),
      tests: latest([...before.tests, ...tests]),
    };
    return [file, file.hunks.length > 0 ? after : before];
  });
  for (const { from } of files) ledger.delete(from ?? '');
  for (const [{ path, isGone }, account] of accounts) if (!isGone) ledger.set(path, account);
}

// A re-run writes its reports where the real run's are, and CI has yet to collect those.
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { readCheckout } from '../../checkout/checkout.ts';
import { unique } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { runnerOf } from '../../runners/index.ts';
import type { Survey } from '../survey.ts';

const USUAL_NAMES = [
  'junit.xml',
  'coverage.xml',
  '.coverage',
  'coverage/lcov.info',
  'coverage/coverage-final.json',
];

/** Puts them back afterwards, also where `use` fails. @param named paths from the current folder, and the runner's arguments */
export async function keepingReports<Value>(
  survey: Survey,
  named: { reports: readonly string[]; args: readonly string[] },
  warnings: string[],
  use: () => Promise<Value>,
): Promise<Value> {
  const paths = await reportsOf(survey, named.reports, named.args);
  const backup = mkdtempSync(join(tmpdir(), 'thresher-reports-'));
  const copy = (from: string, to: string): void =>
    cpSync(from, to, { recursive: true, preserveTimestamps: true });
  for (const [at, path] of paths.entries()) copy(path, join(backup, String(at)));
  try {
    return await use();
  } finally {
    const lost = paths.filter((path, at) => {
      try {
        rmSync(path, { recursive: true, force: true });
        copy(join(backup, String(at)), path);
        return false;
      } catch (error) {
        warnings.push(
          `${path} was not put back: ${messageOf(error)}. Its copy is ${join(backup, String(at))}.`,
        );
        return true;
      }
    });
    if (lost.length === 0) rmSync(backup, { recursive: true, force: true });
  }
}

async function reportsOf(
  { suites, repository, cwd }: Survey,
  reports: readonly string[],
  args: readonly string[],
): Promise<string[]> {
  const { root } = repository;
  const isXml = (path: string): boolean => /\.xml$/i.test(path);
  const { files, untracked } = await readCheckout(repository);
  const paths = [
    ...reports.map((path) => resolve(cwd, path)),
    ...[...untracked].filter(isXml).map((path) => join(root, path)),
  ];
  for (const suite of suites) {
    const mentioned = [...suite.command, ...args].map((word) => word.replace(/^-[^=]*=/, '')).filter(isXml);
    paths.push(...[...USUAL_NAMES, ...mentioned].map((path) => resolve(root, suite.dir, path)));
    paths.push(...((await runnerOf(suite).reportPaths?.(suite, root)) ?? []));
  }
  // An argument may also name a POM or a config.
  const tracked = new Set(
    [...files.keys()].flatMap((path) => (isXml(path) && !untracked.has(path) ? join(root, path) : [])),
  );
  return unique(paths).filter((path) => existsSync(path) && !tracked.has(path));
}

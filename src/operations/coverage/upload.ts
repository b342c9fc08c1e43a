// Stores which files each test ran, as another tool measured it.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { withoutUntracked } from '../../checkout/checkout.ts';
import { languageOf } from '../../languages/index.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import { testId } from '../../model/result.ts';
import { testsOf } from '../../model/suite.ts';
import { counted, listed } from '../../model/wording.ts';
import { type Candidate, createChooser, type FileIndex, indexFiles } from '../../reports/file-finder.ts';
import { runnerOf } from '../../runners/index.ts';
import { readOrigin } from '../record/origin.ts';
import type { Survey } from '../survey.ts';
import { withStore } from '../workspace.ts';
import type { PlacedReport } from './gather.ts';

export interface Upload {
  commit: string;
  /** How many tests this upload has, and how many its suite has now. */
  stored: number;
  tests: number;
}

export async function uploadCoverage(
  survey: Survey,
  reports: readonly PlacedReport[],
  { suite = '', main }: { suite?: string; main?: boolean },
  warnings: string[],
): Promise<Upload> {
  const { repository, checkout } = survey;
  // A test run leaves its reports and its data behind.
  const leftovers = [...checkout.untracked].filter((path) => !languageOf(path));
  const { commit, trusted } = await readOrigin(repository, withoutUntracked(checkout, leftovers), { main });
  if (!trusted || !commit)
    throw new ThresherError(
      'usage',
      'Coverage is evidence only for the default branch as committed. Upload it from there, or vouch for that with --main.',
    );
  const writtenAt = Math.min(...reports.map((report) => report.writtenAt));
  const editedAt = (path: string): number =>
    statSync(join(repository.root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const newer = [...checkout.files.keys()].filter((path) => languageOf(path) && editedAt(path) > writtenAt);
  if (newer.length > 0 && !main)
    throw new ThresherError(
      'usage',
      `The reports are older than ${listed(newer)}. Measure again, or vouch for them with --main.`,
    );
  const files = new Map<string, string[]>();
  const unknown: string[] = [];
  for (const placed of reports) {
    const { report, places } = placed;
    const [idOf, shared] = [createTestFinder(survey, placed), sharedFiles(survey, placed)];
    for (const [name, paths] of report.tests) {
      const id = idOf(name);
      const own = [...paths].flatMap((path) => places.get(path) ?? []);
      if (id === undefined) unknown.push(name);
      // A test with no file was not measured, and has to stay so.
      else files.set(id, unique([...(files.get(id) ?? []), ...own, ...(own.length > 0 ? shared : [])]));
    }
  }
  const strangers = `No test file here fits ${counted(unknown.length, 'name')}: ${listed(unknown)}.`;
  if (files.size === 0) {
    const none =
      "The reports have no coverage by test. Use coverage.py's contexts, lcov's TN records, or a JSON list.";
    throw new ThresherError(
      'bad_report',
      unknown.length > 0 ? `${strangers} Name each test by its file, or as file::name.` : none,
    );
  }
  if (unknown.length > 0) warnings.push(strangers);
  const upload = { repo: await survey.repoName(), suite, commit, files, replace: false };
  return {
    commit,
    stored: files.size,
    tests: await withStore(repository, (store) => store.saveCoverage(upload)),
  };
}

/** Those with a function that ran in a fixture or at import. Only the first test to need its result is credited with it. */
function sharedFiles({ sources }: Survey, { report, places }: PlacedReport): string[] {
  return [...report.sharedLines].flatMap(([path, lines]) => {
    const file = places.get(path) ?? '';
    const language = languageOf(file);
    const routines = (language && sources.anatomy(language, file)?.routines) || [];
    return routines.some(({ from, body = from, to }) => lines.some((line) => line >= body && line <= to))
      ? file
      : [];
  });
}

function createTestFinder(
  { suites }: Survey,
  { report, hints }: PlacedReport,
): (name: string) => string | undefined {
  const index = indexFiles(new Map(suites.flatMap(testsOf).map((file) => [file, file])));
  const readings = new Map([...report.tests.keys()].map((name) => [name, readName(name, index)]));
  const choose = createChooser(
    [...readings.values()].map(({ candidates }) => candidates),
    hints,
  );
  const declared = suites.flatMap((suite) =>
    testsOf(suite).flatMap(
      (file) =>
        runnerOf(suite)
          .testNames?.(suite, file)
          ?.map((name) => ({ file, name })) ?? [],
    ),
  );
  const byName = groupBy(declared, ({ name }) => name);
  return (written) => {
    const { candidates = [], name = '' } = readings.get(written) ?? {};
    const file = choose(candidates);
    if (file !== undefined) return testId(file, name);
    const [only, ...namesakes] = byName.get(written) ?? [];
    return only && namesakes.length === 0 ? testId(only.file, only.name) : undefined;
  };
}

/** `tests/test_cart.py::TestCart::test_total`, or `tests.test_cart.TestCart.test_total` as coverage.py's own contexts are. */
function readName(written: string, index: FileIndex): { candidates: readonly Candidate[]; name: string } {
  const [path = '', ...names] = written.split('::');
  const byPath = index.byPath(path);
  if (byPath.length > 0 || names.length > 0) return { candidates: byPath, name: names.join('::') };
  const parts = written.split('.');
  const end =
    parts.findLastIndex((_, at) => index.byDottedName(parts.slice(0, at + 1).join('.')).length > 0) + 1;
  return { candidates: index.byDottedName(parts.slice(0, end).join('.')), name: parts.slice(end).join('::') };
}

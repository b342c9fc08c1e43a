// Turns a report's cases into results with the IDs that `thresher run` gives the same tests.
import type { Checkout } from '../../checkout/checkout.ts';
import { addTo, getOrCreate } from '../../model/collections.ts';
import { isFailure, numberRepeats, type TestResult, testId } from '../../model/result.ts';
import { createChooser, type FileIndex, indexFiles } from '../file-finder.ts';
import { createGoTestFinder } from '../go-test-finder.ts';
import { createTitleFinder, isTestScript, type TitleFinder } from '../title-finder.ts';
import { type Clues, type Place, placeOf } from './dialects.ts';
import type { JunitCase, JunitReport, JunitSuite } from './report.ts';

/** `hints` are the folders that the runner may have started in, likeliest first. */
export type ResultMapper = (report: JunitReport, hints: readonly string[]) => TestResult[];

/** One mapper serves many reports, and indexes the checkout once. */
export function createResultMapper({ files, read }: Pick<Checkout, 'files' | 'read'>): ResultMapper {
  const index = indexFiles(files);
  const findByTitles = createTitleFinder(files, read);
  const findGoTest = createGoTestFinder(files, read);
  return (report, hints) => {
    const clues: Clues = {
      files: index,
      findByTitles,
      findGoTest,
      reportTitle: report.title,
      jestFileOf: jestFileFinder(report, findByTitles),
    };
    const cases = [...report.cases, ...report.suiteErrors];
    const places = [
      ...report.cases.map((testCase) => placeOf(testCase, clues)),
      ...report.suiteErrors.map(({ suite }) => placeOfSuite(suite, index)),
    ];
    const choose = createChooser(
      places.map((place) => place?.candidates ?? []),
      hints,
    );
    return toResults(
      cases.map((testCase, at) => ({
        testCase,
        place: places[at],
        file: choose(places[at]?.candidates ?? []),
      })),
    );
  };
}

interface Located {
  testCase: JunitCase;
  place?: Place;
  file?: string;
}

function toResults(located: readonly Located[]): TestResult[] {
  const projectsByFile = new Map<string, Set<string>>();
  for (const { file, place } of located) {
    if (file && place?.project) getOrCreate(projectsByFile, file, () => new Set()).add(place.project);
  }
  const results: TestResult[] = [];
  const latest = new Map<string, TestResult>();
  for (const { testCase, place, file } of located) {
    if (file && place?.isPart) continue;
    const result = toResult(testCase);
    if (file && place) {
      const hasProjects = place.name !== '' && (projectsByFile.get(file)?.size ?? 0) > 1;
      result.id = testId(file, place.name, hasProjects ? place.project : undefined);
      result.file = file;
      if (place.name === '' && result.outcome === 'failed') result.outcome = 'errored';
    }
    const earlier = file && place?.isSequel ? latest.get(result.id) : undefined;
    if (earlier) {
      absorb(earlier, result);
    } else {
      results.push(result);
      latest.set(result.id, result);
    }
  }
  return numberRepeats(results);
}

/** With the ID that a case keeps where no file is found for it. */
export function toResult(testCase: JunitCase): TestResult {
  const { suite, classname, name, outcome, seconds, message, passedAfterRetry, isTodo } = testCase;
  const result: TestResult = {
    id: `${suite?.name ?? ''}::${classname}${classname && name && '.'}${name}`,
    outcome: isTodo ? 'skipped' : outcome,
    durationMs: Math.round(seconds * 1e6) / 1000,
  };
  if (message) result.message = message;
  if (passedAfterRetry) result.passedAfterRetry = true;
  return result;
}

/** The first failure is the test's result; a broken teardown after it only adds time. */
function absorb(result: TestResult, sequel: TestResult): void {
  result.durationMs += sequel.durationMs;
  if (isFailure(result.outcome) || !isFailure(sequel.outcome)) return;
  result.outcome = sequel.outcome;
  result.message = sequel.message;
}

function placeOfSuite(suite: JunitSuite | undefined, files: FileIndex): Place | undefined {
  if (!suite) return undefined;
  return {
    candidates: files.byPath(suite.file || (isTestScript(suite.name) ? suite.name : '')),
    name: '',
    isSequel: true,
  };
}

/** jest-junit writes a suite for each file, named after the first test's outermost group, or "undefined". */
function jestFileFinder(report: JunitReport, findByTitles: TitleFinder): Clues['jestFileOf'] {
  let namesBySuite: Map<JunitSuite | undefined, string[]> | undefined;
  const found = new Map<JunitSuite, string | undefined>();
  return (suite) =>
    getOrCreate(found, suite, () => {
      if (!namesBySuite) {
        namesBySuite = new Map();
        for (const testCase of report.cases) addTo(namesBySuite, testCase.suite, testCase.name);
      }
      const names = namesBySuite.get(suite) ?? [];
      const outermost = suite.name === 'undefined' ? (names[0] ?? '').replace(/^ /, '') : suite.name;
      return findByTitles(outermost, possibleTitles(names));
    });
}

/** Titles are joined by spaces, so a test's own may start after any of them. Longest first. */
function* possibleTitles(names: readonly string[]): Generator<string> {
  for (const name of names.filter(({ length }) => length <= 1000)) {
    for (let space = name.indexOf(' '); space >= 0; space = name.indexOf(' ', space + 1))
      yield name.slice(space + 1);
  }
}

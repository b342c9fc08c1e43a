// Each runner spreads a test's file and name over JUnit's attributes in its own way.
import { type Candidate, type FileIndex, LONGEST_PATH } from '../file-finder.ts';
import type { GoTestFinder } from '../go-test-finder.ts';
import { isScript, isTestScript, type TitleFinder } from '../title-finder.ts';
import { type JunitCase, type JunitSuite, suiteNames } from './report.ts';

export interface Place {
  candidates: readonly Candidate[];
  /** As `thresher run` names the test; '' where the case stands for the whole file. */
  name: string;
  project?: string;
  /** A second case for a test that was just reported, not another test of the same name. */
  isSequel?: boolean;
  /** Its test's own case sums it up. */
  isPart?: boolean;
}

export interface Clues {
  files: FileIndex;
  findByTitles: TitleFinder;
  findGoTest: GoTestFinder;
  reportTitle: string;
  /** The file of a suite that Jest wrote, by its titles. */
  jestFileOf(suite: JunitSuite): string | undefined;
}

/** Undefined for a case that the runner did not write. */
type Dialect = (testCase: JunitCase, clues: Clues) => Place | undefined;

const DIALECTS: readonly Dialect[] = [nodeTest, jest, vitestOrPlaywright, pytest, java, go, anyWithFile];

export function placeOf(testCase: JunitCase, clues: Clues): Place | undefined {
  for (const dialect of DIALECTS) {
    const place = dialect(testCase, clues);
    if (place && place.candidates.length > 0) return place;
  }
  return undefined;
}

function only(file: string | undefined): Candidate[] {
  // Not a real folder, so that it says nothing of where the runner started.
  return file === undefined ? [] : [{ file, start: '/' }];
}

function nodeTest(testCase: JunitCase, { files, findByTitles }: Clues): Place | undefined {
  if (testCase.classname !== 'test' || (testCase.file && !isScript(testCase.file))) return undefined;
  // Its reporter escapes quotes twice.
  const titles = [...suiteNames(testCase), testCase.name].map((title) => title.replaceAll('&quot;', '"'));
  const [outermost = '', ...inner] = titles;
  const named = files.byPath(testCase.file);
  // A file that crashes, or holds no test, is reported as a test named after it.
  const standsForFile =
    !testCase.suite && isScript(outermost) && (/[\\/]/.test(outermost) || isTestScript(outermost));
  const itself = standsForFile ? files.byPath(outermost) : [];
  const declaring = testCase.file ? undefined : findByTitles(outermost, inner);
  const isOtherFile = named.length > 0 && !itself.some(({ file }) => file === named[0]?.file);
  if (itself.length > 0 && !declaring && !isOtherFile) return { candidates: itself, name: '' };
  return { candidates: testCase.file ? named : only(declaring), name: titles.join(' > ') };
}

const JEST_FILE_ERROR = /^\s*(?:Test suite failed to run|Test execution failure: could be caused by)/;

function jest({ suite, classname, name, file }: JunitCase, clues: Clues): Place | undefined {
  const isJest =
    clues.reportTitle === 'jest tests' || (classname === name && isScript(file) && name !== suite?.name);
  if (!isJest || !suite) return undefined;
  const paths = [file, suite.file, ...[suite.name, classname].filter(isTestScript)];
  const candidates =
    paths.map(clues.files.byPath).find((found) => found.length > 0) ??
    (file ? [] : only(clues.jestFileOf(suite)));
  if (JEST_FILE_ERROR.test(classname) || JEST_FILE_ERROR.test(name))
    return { candidates, name: '', isSequel: true };
  // By default both attributes hold the groups, a space and the title, even where there is no group.
  if (classname === name || isTestScript(classname)) return { candidates, name: name.replace(/^ /, '') };
  const groups = classname.replaceAll(' › ', ' ');
  return { candidates, name: groups ? `${groups} ${name}` : name };
}

/** Both name the suite and the class after the file. Only Playwright's host name varies within a file. */
function vitestOrPlaywright({ suite, classname, name }: JunitCase, { files }: Clues): Place | undefined {
  if (!suite || !isScript(classname) || (classname !== suite.name && !isTestScript(classname)))
    return undefined;
  const project = suite.hostname;
  const title = name.startsWith(`[${project}] `) ? name.slice(project.length + 3) : name;
  const isFile = name === classname;
  return { candidates: files.byPath(classname), name: isFile ? '' : title, project, isSequel: isFile };
}

const TEST_MODULE = /(?:^|\.)(?:test_[^.]*|[^.]*_test)$/;

/** The `file` attribute is not used: for an inherited test it names the base class's file. */
function pytest({ suite, classname, name, message }: JunitCase, { files }: Clues): Place | undefined {
  // A module that fails to import, or skips itself, has its dotted name as the test's.
  if (!classname)
    return name.includes('.') || suite?.name === 'pytest' || TEST_MODULE.test(name)
      ? { candidates: files.byDottedName(name), name: '', isSequel: true }
      : undefined;
  if (classname.length > LONGEST_PATH) return undefined;
  const isSequel = message?.startsWith('failed on teardown');
  for (let end = classname.length; end > 0; end = classname.lastIndexOf('.', end - 1)) {
    const module = classname.slice(0, end);
    const candidates = files.byDottedName(module);
    if (candidates.length === 0) continue;
    const classes = classname.slice(end).split('.').slice(1);
    // Another language's class, or a deleted test file's folder, may share a Python module's name.
    const isPlausible =
      TEST_MODULE.test(module) ||
      ((suite?.name === 'pytest' || name.startsWith('test')) &&
        classes.every((it) => /^[\p{Lu}_]/u.test(it)));
    return isPlausible ? { candidates, name: [...classes, name].join('::'), isSequel } : undefined;
  }
  return undefined;
}

/** Surefire and Gradle name the class, which gives the end of its file's path. */
function java(testCase: JunitCase, { files }: Clues): Place | undefined {
  for (const name of [testCase.classname, testCase.suite?.name ?? '']) {
    const path = /^[\w.]+(?=$|\$)/.exec(name)?.[0].replaceAll('.', '/');
    const candidates = path
      ? ['java', 'kt', 'scala', 'groovy'].flatMap((ending) => files.byPath(`${path}.${ending}`))
      : [];
    if (candidates[0]) return { candidates, name: nameOfJavaTest(testCase, candidates[0].file) };
  }
  return undefined;
}

/** A parameter with no `toString` shows as `Cart@267bbe1a` or `Cart$$Lambda$12/0x0008@1b2c3d`, which differ from run to run. */
const JVM_ADDRESS = /(?<=\$\$Lambda)[$\d]*\/\w+|(?<=[\w;])@[\da-f]{4,8}(?![\w-]|\.\w)/g;

/** `total`, or `WhenEmpty.total` in a nested class. Gradle adds the brackets that Surefire leaves out. */
export function nameOfJavaTest({ classname, name }: JunitCase, file: string): string {
  const stem = file.replace(/^.*\/|\.\w+$/g, '');
  const classes = /^[\w.$]+$/.test(classname) ? classname.replace(/.*\./, '').split('$') : [];
  const lasting = name.replace(JVM_ADDRESS, '').replace(/\(\)$/, '');
  return [...classes.slice(classes[0] === stem ? 1 : 0), lasting].filter(Boolean).join('.');
}

/** gotestsum and go-junit-report name the package. A subtest is a part of its test, as it is for `run`. */
function go({ suite, classname, name }: JunitCase, { findGoTest }: Clues): Place | undefined {
  const [test = '', subtest] = name.split('/');
  const file = /^(?:Test|Fuzz|Example)/.test(test) ? findGoTest(suite?.name || classname, test) : undefined;
  return { candidates: only(file), name: test, isPart: subtest !== undefined };
}

function anyWithFile({ suite, name, file }: JunitCase, { files }: Clues): Place | undefined {
  const path = file || suite?.file;
  return path && name && !path.endsWith('.py') ? { candidates: files.byPath(path), name } : undefined;
}

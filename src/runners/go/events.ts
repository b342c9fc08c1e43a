// Folds the events of `go test -json` into results: https://pkg.go.dev/cmd/test2json
import { addTo, getOrCreate } from '../../model/collections.ts';
import { childOf, parentOf, pathWithin } from '../../model/paths.ts';
import { type Outcome, type TestResult, testId } from '../../model/result.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { detailsOf } from './details.ts';

interface TestEvent {
  Action: string;
  Time?: string;
  Package?: string;
  /** In place of `Package`, for a build. */
  ImportPath?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
  FailedBuild?: string;
}

/** A top-level test with its subtests, or a package outside any test. */
interface Progress {
  outcome?: Outcome;
  seconds: number;
  startedAt?: string;
  output: string[];
  skipsAPart?: boolean;
}

const OUTCOMES: Record<string, Outcome> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const NOISE = /^\s*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:PASS|SKIP)|PASS$|testing: warning: no tests to run)/;
/** `Elapsed` is rounded to hundredths, so a test that takes up to this long has 0. */
const UNTIMED_SECONDS = 0.005;
const LONGEST_MESSAGE = 20_000;

export class Events {
  readonly #suite: Suite;
  readonly #print: (text: string) => void;
  readonly #isVerbose: boolean;
  readonly #testFiles = new Map<string, string[]>();
  /** By folder, and then by test. */
  readonly #packages = new Map<string, Map<string, Progress>>();
  readonly #builds = new Map<string, string[]>();
  /** The folders of the packages that did not build. */
  readonly unbuilt = new Set<string>();

  /** Prints what `go test` would without `-json`. */
  constructor(suite: Suite, isVerbose: boolean, print: (text: string) => void) {
    this.#suite = suite;
    this.#isVerbose = isVerbose;
    this.#print = print;
    for (const file of testsOf(suite)) addTo(this.#testFiles, parentOf(file), file);
  }

  readonly add = (line: string): void => {
    const event = parseEvent(line);
    const { Action, Package, ImportPath = '', Test = '', Output = '', Elapsed = 0, FailedBuild } = event;
    if (Package === undefined) {
      addTo(this.#builds, ImportPath, Output);
      this.#print(Output);
      return;
    }
    const [name = '', subtest] = Test.split('/');
    const folder = childOf(this.#suite.dir, pathWithin(detailsOf(this.#suite).module, Package));
    const tests = getOrCreate(this.#packages, folder, () => new Map<string, Progress>());
    const progress = getOrCreate(tests, name, (): Progress => ({ seconds: 0, output: [] }));
    const outcome = OUTCOMES[Action];
    if (Output && !NOISE.test(Output.trimEnd())) progress.output.push(Output);
    if (Output && this.#isVerbose) this.#print(Output);
    if (FailedBuild !== undefined || /\[(?:build|setup) failed\]/.test(Output)) this.unbuilt.add(folder);
    if (Action === 'run') progress.startedAt ??= event.Time;
    if (!outcome) return;
    const quickSeconds = Math.min(secondsBetween(progress.startedAt, event.Time), UNTIMED_SECONDS);
    // A test's own time leaves out that of its parallel subtests.
    progress.seconds = Math.max(progress.seconds, Elapsed || quickSeconds);
    if (subtest !== undefined) progress.skipsAPart ||= outcome === 'skipped';
    else if (progress.outcome !== 'failed') progress.outcome = outcome;
    if (name !== '') return;
    // The package has ended.
    const shown = [...tests].filter(
      ([test, one]) => test !== '' && outcome === 'failed' && (one.outcome ?? 'failed') === 'failed',
    );
    if (!this.#isVerbose)
      this.#print([...shown.flatMap(([, { output }]) => output), ...progress.output].join(''));
    if (FailedBuild !== undefined) progress.output.unshift(...(this.#builds.get(FailedBuild) ?? []));
  };

  /** One of the test's subtests skipped itself. */
  skipsAPart(folder: string, name: string): boolean {
    return this.#packages.get(folder)?.get(name)?.skipsAPart === true;
  }

  /** Undefined for a package that never ended. */
  outcomeOf(folder: string): Outcome | undefined {
    return this.#packages.get(folder)?.get('')?.outcome;
  }

  /** A panic or a timeout ends the package, and the tests after it never start. */
  wasCutShort(folder: string): boolean {
    const all = [...(this.#packages.get(folder)?.values() ?? [])];
    const hasCrashed = ({ outcome, output }: Progress): boolean =>
      outcome === undefined ||
      (outcome === 'failed' && output.some((line) => /^(?:panic|fatal error): /.test(line)));
    return this.outcomeOf(folder) === 'failed' && all.some(hasCrashed);
  }

  results(asked: readonly string[]): TestResult[] {
    const { tests: declared } = detailsOf(this.#suite);
    return [...this.#packages].flatMap(([folder, tests]) => {
      const files = this.#testFiles.get(folder) ?? [];
      const fileOf = new Map(
        files.flatMap((file) => declared[file]?.map((name) => [name, file] as const) ?? []),
      );
      const own = tests.get('');
      const results = [...tests].flatMap(([name, { outcome, seconds, output }]): TestResult[] => {
        // A benchmark that passes has no event to say so.
        if (name === '' || (name.startsWith('Benchmark') && outcome !== 'failed')) return [];
        const file = fileOf.get(name) ?? files.find((one) => !declared[one]);
        const result = { id: testId(file ?? (folder || '.'), name), file, durationMs: seconds * 1000 };
        if (outcome === 'passed') return [{ ...result, outcome }];
        const lines = outcome ? output : ['It started and never ended.\n', ...output, ...(own?.output ?? [])];
        return [{ ...result, outcome: outcome ?? 'errored', message: messageOf(lines) }];
      });
      if (
        own?.outcome !== 'failed' ||
        results.some(({ outcome }) => outcome === 'failed' || outcome === 'errored')
      )
        return results;
      // The package did not build, or failed outside its tests.
      const error = { outcome: 'errored', durationMs: 0, message: messageOf(own.output) } as const;
      const blamed = asked.filter((file) => parentOf(file) === folder);
      return [
        ...results,
        ...(blamed.length > 0
          ? blamed.map((file) => ({ ...error, id: file, file }))
          : [{ ...error, id: folder || '.' }]),
      ];
    });
  }
}

/** Before Go 1.24, what a build says is plain text. */
function parseEvent(line: string): TestEvent {
  try {
    if (line.startsWith('{')) return JSON.parse(line);
  } catch {
    // It is printed as it is.
  }
  return { Action: 'build-output', Output: `${line}\n` };
}

/** `Date` keeps no more than milliseconds, and most of Go's tests take less. */
function secondsBetween(start = '', end = ''): number {
  const secondsOf = (time: string): number =>
    Math.floor(Date.parse(time) / 1000) + Number(/\.\d+/.exec(time)?.[0] ?? 0);
  return secondsOf(end) - secondsOf(start) || 0;
}

function messageOf(lines: readonly string[]): string {
  return lines.join('').trim().slice(0, LONGEST_MESSAGE);
}

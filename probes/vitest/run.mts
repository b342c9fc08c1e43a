// Runs Vitest through its API. Its command line cannot name files exactly, nor add to the config's reporters.
import { readFileSync, writeFileSync } from 'node:fs';
import type { ProbeEvent, ResultEvent } from '../../src/runners/js/events.ts';
import type { Plan } from '../../src/runners/vitest/config.ts';
import { hastened } from '../js/order.ts';
import { createVitest, type FileTask, type Spec, type Task, type TaskError, type Vitest } from './api.ts';

type Result = Omit<ResultEvent, 'kind' | 'file' | 'project'>;

function textOf(errors: TaskError[] = []): string {
  return errors
    .map(({ message = '', stack = '' }) => (stack.includes(message) ? stack : `${message}\n${stack}`.trim()))
    .join('\n\n');
}

function resultsOf(task: Task, titles: string[]): Result[] {
  const { state = task.mode, duration: ms, errors, retryCount = 0 } = task.result ?? {};
  if (task.tasks) {
    const inner = task.tasks.flatMap((child) => resultsOf(child, [...titles, child.name]));
    // A group whose hook fails has its own title only, as in Vitest's JUnit report.
    const own: Result = { name: titles.at(-1) ?? '', outcome: 'errored', message: textOf(errors) };
    return state === 'fail' && errors?.length ? [...inner, own] : inner;
  }
  const name = titles.join(' > ');
  if (state === 'pass')
    return [{ name, outcome: 'passed', ms, wasRetried: retryCount > 0, message: textOf(errors) }];
  if (state === 'fail') return [{ name, outcome: 'failed', ms, message: textOf(errors) }];
  if (state === 'skip' || state === 'todo') return [{ name, outcome: 'skipped', ms }];
  return task.result ? [{ name, outcome: 'errored', message: 'The test started and never ended.' }] : [];
}

function eventsOf(file: FileTask, hasBailed: boolean): ProbeEvent[] {
  const place = { file: file.filepath, project: file.projectName || undefined };
  const all = resultsOf(file, []);
  // After --bail, a test that never ran looks like one that was skipped.
  const results = hasBailed ? all.filter(({ outcome }) => outcome !== 'skipped') : all;
  const hasEnded = !/^(?:run|queued)$/.test(file.result?.state ?? file.mode);
  const kind = hasBailed && (results.length === 0 || !hasEnded) ? 'dropped' : hasEnded ? 'ended' : 'started';
  return [
    ...results.map((result): ProbeEvent => ({ kind: 'result', ...place, ...result })),
    { kind, ...place },
  ];
}

function report({ state, config }: Vitest, end: ProbeEvent[]): void {
  const files = state.getFiles();
  const failures = files.flatMap((file) => resultsOf(file, [])).filter(({ outcome }) => outcome === 'failed');
  const hasBailed = Boolean(config.bail) && failures.length >= Number(config.bail);
  const events = files.flatMap((file) => eventsOf(file, hasBailed));
  for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors()) {
    const file = files.find(({ filepath }) => filepath === error?.VITEST_TEST_PATH);
    if (!file) continue;
    const place = { file: file.filepath, project: file.projectName || undefined };
    events.push({ kind: 'result', ...place, name: '', outcome: 'errored', message: textOf([error]) });
  }
  if (hasBailed) events.push({ kind: 'finished', stopped: 'vitest stopped at the limit that bail sets' });
  const lines = [...events, ...end].map((event) => `${JSON.stringify(event)}\n`);
  writeFileSync(new URL('events.jsonl', import.meta.url), lines.join(''));
}

function narrow(vitest: Vitest, files: string[]): void {
  const wanted = new Set(files);
  vitest.config.coverage.thresholds = undefined;
  const keep = (found: string[]): string[] => found.filter((file) => wanted.has(file));
  for (const project of vitest.projects) {
    const findAll = project.globTestFiles.bind(project);
    project.globTestFiles = async (filters) => {
      const found = await findAll(filters);
      if (Array.isArray(found)) return keep(found);
      return { testFiles: keep(found.testFiles), typecheckTestFiles: keep(found.typecheckTestFiles) };
    };
  }
}

/** A project that shuffles its files, or has a sequencer of its own, keeps that order. */
function hasten({ config: { sequence } }: Vitest, first: string[]): void {
  if (sequence.sequencer.name !== 'BaseSequencer') return;
  sequence.sequencer = class extends sequence.sequencer {
    override async sort(specs: Spec[]): Promise<Spec[]> {
      return hastened(await super.sort(specs), (spec) => spec.moduleId ?? spec[1], first);
    }
  };
}

/** Where test files share their modules, or run in a browser or a context of their own, none is traced. */
function trace({ projects }: Vitest, tracer: string): void {
  for (const { config, vite, server } of projects) {
    const { isolate, pool, poolOptions, browser } = config;
    const isIsolated = isolate !== false && poolOptions?.[pool]?.isolate !== false;
    if (!isIsolated || browser?.enabled || !/^(?:forks|threads)$/.test(pool)) continue;
    config.setupFiles = [tracer, ...config.setupFiles];
    (vite ?? server)?.config.server?.fs?.allow?.push(tracer);
  }
}

const { files, first, tracer } = JSON.parse(
  readFileSync(new URL('plan.json', import.meta.url), 'utf8'),
) as Plan;
const { vitest, filters } = await createVitest(files ? { passWithNoTests: true } : {}, {});
const end: ProbeEvent[] = [];
process.on('exit', () => report(vitest, end));
if (files) narrow(vitest, files);
if (first?.length) hasten(vitest, first);
if (tracer) trace(vitest, tracer);
try {
  await vitest.start(filters);
  end.push({ kind: 'finished' });
} catch (error) {
  // Vitest has already said so, and set the exit status.
  if ((error as { code?: string })?.code === 'VITEST_FILES_NOT_FOUND') {
    end.push({ kind: 'finished' });
  } else {
    process.exitCode = 1;
    await vitest.logger.printError(error, { fullStack: true, type: 'Unhandled Error' });
  }
}
await vitest.exit();

// Sorts tests into required, recommended and optional for a change, and holds a list of tests against that.

import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { isSetting } from '../../change/roles.ts';
import { median, sumOf, unique } from '../../model/collections.ts';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { upFrom } from '../../model/paths.ts';
import { activeAmong } from '../../model/suite.ts';
import { isNamedAsTest } from '../../model/test-side.ts';
import { listed } from '../../model/wording.ts';
import { parseTestList } from '../../reports/test-list.ts';
import { decode } from '../../system/files.ts';
import type { ChoiceRequest } from '../select/choose.ts';
import type { Survey, SurveyRequest } from '../survey.ts';
import { askStore, type Caller } from '../workspace.ts';
import { type Advice, raise, wordsIn } from './advice.ts';
import { adviseByNames } from './by-names.ts';
import { adviseBySelector } from './by-selector.ts';
import type { LlmRequest } from './llm.ts';
import { type Subject, subjectOfCheckout, subjectOfDiff } from './subject.ts';

export interface SuggestRequest extends SurveyRequest, ChoiceRequest, LlmRequest {
  /** A path, or - for stdin. Without it, the checkout's own change. */
  diff?: string;
  testFiles?: string;
  mode: 'suggest' | 'gate';
  configChanges: 'broad' | 'normal';
  llm?: boolean;
  /** With a checkout, that takes a selection for each changed source. */
  findsUntested?: boolean;
}

export interface Place {
  file: string;
  line: number;
}

export interface Suggestion {
  required: string[];
  recommended: string[];
  optional: string[];
  reasoning: string;
  /** The optional tests' share of the time, or of the files where no time is known. Rounded down. */
  estimated_savings_pct: number;
  method: 'selector' | 'names';
  /** For each required or recommended test. */
  reasons: Record<string, string>;
  /** The required tests that the list lacks, each with the change that needs it. */
  missing: (Place & { test: string })[];
  /** Changed sources that lead to no test. */
  untested: Place[];
  gate_failed: boolean;
  warnings: string[];
}

const MOST_BYTES = 100 * 1024 * 1024;

export async function suggest(request: SuggestRequest, caller: Caller): Promise<Suggestion> {
  const { diff, testFiles, mode } = request;
  if (diff === '-' && testFiles === '-')
    throw new ThresherError('usage', 'Only one of --diff and --test-files can be stdin.');
  if (mode === 'gate' && diff !== undefined && testFiles === undefined)
    throw new ThresherError(
      'usage',
      '--mode gate holds a list against the required tests. Give it with --test-files.',
    );
  const warnings: string[] = [];
  const listText = testFiles === undefined ? undefined : await readInput(caller.cwd, testFiles);
  const subject =
    diff === undefined
      ? await subjectOfCheckout(request, caller, testFiles)
      : await subjectOfDiff(await readInput(caller.cwd, diff), request, caller, warnings);
  const { survey } = subject;
  const list = listText && parseTestList(listText.text, listText.name, survey?.repository.root ?? caller.cwd);
  if (listText?.text.includes('::'))
    warnings.push("Only files are compared, so one test's ID in the list stands for its whole file.");
  const { advice, method } = await advise(subject, list, request, warnings);
  if (request.llm) {
    const change = { files: subject.changed.map(({ path }) => path), diff: subject.diff };
    await (await import('./llm.ts')).consultLlm(
      advice,
      change,
      { ...request, signal: caller.signal },
      warnings,
    );
  }

  const given = new Set(list);
  // With no list, what is pushed is what git tracks.
  const isListed = (test: string): boolean =>
    list
      ? upFrom(test).some((path) => given.has(path))
      : diff !== undefined || !survey?.checkout.untracked.has(test);
  const lines = new Map(
    subject.changed.flatMap(({ path, status, line = 1 }) => (status === 'deleted' ? [] : [[path, line]])),
  );
  const placeOf = (file: string): Place => ({ file, line: lines.get(file) ?? 1 });
  const missing = [...advice.required]
    .filter(([test]) => !isListed(test))
    .map(([test, reason]) => ({
      test,
      ...placeOf(wordsIn(reason).findLast((word) => lines.has(word)) ?? test),
    }));
  const optional = advice.known.filter(
    (test) => !advice.required.has(test) && !advice.recommended.has(test) && isListed(test),
  );
  const needed = [...advice.required.keys(), ...advice.recommended.keys()];
  return {
    required: [...advice.required.keys()].sort(),
    recommended: [...advice.recommended.keys()].sort(),
    optional: optional.sort(),
    reasoning: advice.reasoning.join(' '),
    estimated_savings_pct: savingOf(optional, needed, survey && (await durationsOf(survey, request))),
    method,
    reasons: Object.fromEntries([...advice.required, ...advice.recommended]),
    missing,
    untested: advice.untested.map(placeOf),
    gate_failed: mode === 'gate' && missing.length > 0,
    warnings: unique(warnings),
  };
}

async function advise(
  { changed: all, survey, inexact }: Subject,
  list: readonly string[] | undefined,
  request: SuggestRequest,
  warnings: string[],
): Promise<{ advice: Advice; method: Suggestion['method'] }> {
  const ignored = request.configChanges === 'normal' ? all.map(({ path }) => path).filter(isSetting) : [];
  const changed = all.filter(({ path }) => !ignored.includes(path));
  const notes =
    ignored.length > 0 ? [`With --config-changes normal, ${listed(ignored)} counts for nothing.`] : [];
  const suites = activeAmong(survey?.suites ?? []);
  if (!survey || suites.length === 0) {
    const tests = list ?? [...(survey?.checkout.files.keys() ?? [])].filter(isNamedAsTest);
    if (!list && tests.length === 0) warnings.push('No test is known. Name them with --test-files.');
    const advice = adviseByNames(changed, tests);
    if (all.length === 0) for (const test of tests) raise(advice, 'recommended', test, 'no change is known');
    advice.reasoning.push(...notes);
    return { advice, method: 'names' };
  }
  const asked = {
    ...request,
    changed,
    inexact: inexact.filter((path) => !ignored.includes(path)),
    hasIgnoredChanges: ignored.length > 0,
    findsUntested: request.findsUntested === true,
  };
  const advice = await adviseBySelector(survey, suites, asked, warnings);
  // The list may hold the tests of a runner that thresher does not know.
  const covered = new Set(advice.known.flatMap(upFrom));
  const others = adviseByNames(changed, list?.filter((test) => !covered.has(test)) ?? []);
  for (const test of others.known) {
    const bucket = others.required.has(test) ? 'required' : 'recommended';
    const reason = others[bucket].get(test);
    if (reason) raise(advice, bucket, test, reason);
  }
  advice.known.push(...others.known);
  if (others.known.length > 0)
    notes.push(`No runner here has ${listed(others.known)}, so only names were compared for that.`);
  advice.reasoning.push(...notes);
  return { advice, method: 'selector' };
}

async function readInput(cwd: string, path: string): Promise<{ text: string; name: string }> {
  const name = path === '-' ? 'The standard input' : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(resolve(cwd, path))) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES / 1024 / 1024} MB`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new ThresherError('usage', `${name} cannot be read: ${messageOf(error)}.`);
  }
  return { text: decode(Buffer.concat(chunks)), name };
}

/** Whether the store works makes no difference to what is required. */
async function durationsOf(
  survey: Survey,
  { variant = '' }: SurveyRequest,
): Promise<Map<string, number> | undefined> {
  const asking = askStore(survey.repository, async (store) => store.past(await survey.repoName(), variant));
  return (await asking.catch(() => undefined))?.fileDurations;
}

function savingOf(
  optional: readonly string[],
  needed: readonly string[],
  durations = new Map<string, number>(),
): number {
  const all = [...optional, ...needed];
  const usual = median(all.flatMap((test) => durations.get(test) ?? []));
  const timeOf = (test: string): number => (usual ? (durations.get(test) ?? usual) : 1);
  return all.length === 0 ? 0 : Math.floor((100 * sumOf(optional, timeOf)) / sumOf(all, timeOf));
}

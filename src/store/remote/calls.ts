// The store's methods as the server offers them, at POST /v1/projects/{project}/store/{name}. Both ends read this table.
// A released call keeps its name and its keys. What is new gets a new optional key or a new call, never a new value of
// an old key, so that each end can name what the other lacks.
import * as z from 'zod';
import type { Access } from '../../model/access.ts';
import { MOST_RECORDINGS_READ } from '../store.ts';
import * as shape from './shapes.ts';

const { count, label, text, runFilter: filter } = shape;

/** `quick` is for what a selection waits on, and `once` for a call that is not safe to repeat. */
export type Pace = 'quick' | 'read' | 'write' | 'once';

export interface Call<Request extends z.ZodType = z.ZodType, Answer extends z.ZodType = z.ZodType> {
  summary: string;
  pace: Pace;
  needs: Access;
  request: Request;
  answer: Answer;
}

function call<Keys extends z.ZodRawShape, Answer extends z.ZodType>(
  pace: Pace,
  summary: string,
  request: Keys,
  answer: Answer,
  needs: Access = pace === 'quick' || pace === 'read' ? 'read' : 'write',
): Call<z.ZodObject<Keys>, Answer> {
  return { summary, pace, needs, request: z.object(request), answer };
}

const nothing = z.null();
const onlyTrusted = z.boolean().optional();
const limit = count;

export const CALLS = {
  saveRun: call(
    'write',
    'Store a run',
    { run: shape.newRun },
    z.object({ id: count, created: z.boolean(), ignored: z.array(text).optional() }),
  ),
  openFailures: call(
    'quick',
    'The tests whose latest result on a branch is a failure',
    { branch: label.optional(), onlyTrusted },
    z.array(z.object({ testId: text, file: text.optional() })),
  ),
  past: call('quick', 'What tests are ranked by', { variant: label, onlyTrusted }, shape.past),
  failingOrder: call(
    'quick',
    'The order of files in the latest run that failed on this code',
    { variant: label, shard: label.optional(), code: label.optional(), onlyTrusted },
    z.array(text).nullable(),
  ),
  completedCommits: call(
    'quick',
    'The commits whose tests completed',
    { variant: label, limit },
    z.array(text),
  ),
  recordings: call(
    'quick',
    'The traces of a suite in an environment',
    {
      key: shape.recordingKey,
      scopes: z.array(label).min(1).max(10),
      had: z.array(shape.recordingId).max(2 * MOST_RECORDINGS_READ),
    },
    shape.storedRecordings,
  ),
  saveRecording: call('write', 'Store the traces of a run', { recording: shape.newRecording }, nothing),
  coverage: call('quick', 'The per-test coverage of each suite', {}, z.array(shape.bytes)),
  saveCoverage: call(
    'write',
    'Store per-test coverage',
    { suite: label, commit: label, files: shape.mapOf(text, z.array(text)), replace: z.boolean() },
    count,
    'write-main',
  ),
  saveShadowResult: call(
    'write',
    'Store what a shadow run showed',
    { runId: count, result: shape.shadowResult },
    nothing,
  ),
  shadowRuns: call(
    'read',
    'Shadow runs',
    { filter },
    z.array(z.object({ run: shape.runSummary, result: shape.shadowResult })),
  ),
  recentRuns: call('read', 'Runs, newest first', { filter, limit }, z.array(shape.runSummary)),
  findTests: call('read', 'The IDs that hold a text', { filter, text }, z.array(text)),
  testHistory: call(
    'read',
    "A test's results",
    { filter, testId: text, limit },
    z.array(z.object({ run: shape.runSummary, result: shape.result })),
  ),
  testTallies: call(
    'read',
    "Each test's results, summed up",
    { filter, testIds: z.array(text).optional() },
    z.array(shape.testTally),
  ),
  resultsOf: call('read', "A run's results", { runId: count }, z.array(shape.result)),
  pastFailures: call(
    'read',
    'The ways in which tests have failed',
    { filter, testId: text.optional() },
    z.array(z.object({ testId: text, runId: count, way: shape.way })),
  ),
  failures: call(
    'read',
    'The failures of runs, with their evidence',
    { runIds: z.array(count).max(10_000) },
    shape.mapOf(count, z.array(shape.failure)),
  ),
  investigate: call(
    'read',
    'The evidence that the failures of a run would get',
    { run: shape.newRun, id: count.optional() },
    z.array(shape.failure),
  ),
  addRechecks: call(
    'once',
    'Add re-runs to the failures of a run',
    { runId: count, byTest: shape.mapOf(text, z.array(shape.recheck).max(1000)) },
    nothing,
  ),
  flakes: call('read', 'The failures that were chance', { filter }, z.array(shape.flake)),
  detections: call('read', 'What `flaky detect` found', { filter }, z.array(shape.detection)),
  saveDetections: call(
    'write',
    'Store what `flaky detect` found',
    { variant: label, tested: z.array(text), found: z.array(shape.detection) },
    nothing,
  ),
  quarantine: call('quick', 'Every entry of the quarantine', {}, z.array(shape.quarantineEntry)),
  saveQuarantine: call(
    'write',
    'Store entries of the quarantine',
    { entries: z.array(shape.quarantineEntry).max(10_000) },
    nothing,
    'write-main',
  ),
  flakyPolicy: call('quick', 'The flaky policy', {}, shape.flakyPolicy.nullable()),
  saveFlakyPolicy: call('write', 'Store the flaky policy', { policy: shape.flakyPolicy }, nothing, 'manage'),
};

export type CallName = keyof typeof CALLS;
export type RequestOf<Name extends CallName> = z.output<(typeof CALLS)[Name]['request']>;
export type AnswerOf<Name extends CallName> = z.output<(typeof CALLS)[Name]['answer']>;

// What the pages of the UI show, each in one answer.
import * as z from 'zod';
import { hotSpotsOf } from '../../operations/history/hot-spots.ts';
import { MOST_RUNS_SUMMED, overviewOf } from '../../operations/history/overview.ts';
import { viewRun } from '../../operations/history/run-view.ts';
import { filesUsedBy, searchTests, TEST_ORDERS, viewTest } from '../../operations/history/tests.ts';
import { count, outcome, runSelection, shadowMiss, shadowResult, text } from '../../store/remote/shapes.ts';
import { SEARCHED_RUNS } from '../../store/store.ts';
import { Refusal } from '../refusal.ts';
import { PROJECT, route } from '../route.ts';
import { quarantined } from './flaky.ts';
import { failureGroup, testStats } from './history.ts';
import { filterOf, nextCursor, pageOf, positiveInteger, reading } from './reading.ts';
import { runEntry, runOrigin, verdicts } from './runs.ts';

const unpaged = reading.omit({ limit: true, cursor: true });
const seconds = z.number();
const runsSearched = count.describe(
  `The latest in the window: at most ${SEARCHED_RUNS}, and fewer where they hold 10 million results`,
);

const totals = z.object({
  runs: count,
  failed_runs: count,
  time_s: seconds,
  time_saved_s: seconds,
  shadow_runs: count,
  shadow_time_saved_s: seconds,
  caught: count,
  missed: count,
});

export const VIEW_ROUTES = [
  route({
    method: 'GET',
    path: `${PROJECT}/overview`,
    summary: `Whether a branch is green and since when, and the sums of the window's latest ${MOST_RUNS_SUMMED} runs by day or week`,
    needs: 'read',
    query: unpaged,
    answer: totals.extend({
      health: z
        .object({
          branch: text.nullable(),
          is_default: z.boolean(),
          is_green: z.boolean(),
          since: text,
          since_run_id: count,
          since_commit: text.nullable(),
          streak: count,
          is_at_least: z.boolean(),
          last_run_id: count,
        })
        .nullable(),
      period: z.enum(['day', 'week']),
      periods: z.array(totals.extend({ start: text })),
      is_partial: z.boolean(),
      most_flaky: z.array(z.object({ test: text, broken_runs: count })),
    }),
    handle: async ({ database, store, repo, query }) =>
      overviewOf(store, filterOf(repo, query), await database.defaultBranch(repo)),
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/test-runs/{id}`,
    summary: 'A run with the other legs of its CI run: their failures by cause, and what it selected',
    needs: 'read',
    answer: verdicts.pick({ verdict_counts: true, problems: true }).extend({
      run: runEntry,
      legs: z.array(runEntry),
      causes: z.array(
        z.object({
          signature: text,
          message: text.nullable(),
          test_count: count,
          verdicts: verdicts.shape.verdicts,
        }),
      ),
      cause_count: count,
      selection: runSelection.nullable(),
      shadow: shadowResult.nullable(),
      misses: z.array(shadowMiss.extend({ variant: text })),
    }),
    async handle({ database, repo, id }) {
      const number = positiveInteger.safeParse(id).data;
      const view = number === undefined ? undefined : await viewRun(database, repo, number);
      if (view) return view;
      throw new Refusal('not_found', `${repo} has no such run. It may be older than the server keeps.`);
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/tests`,
    summary: 'The tests, each summed up',
    needs: 'read',
    query: reading.extend({
      search: text.max(500).optional().describe('Words that the ID must all hold, in any letter case'),
      sort: z.enum(TEST_ORDERS).default('failures').describe('The largest number first, or the first name'),
      reverse: z.stringbool().optional(),
    }),
    answer: z.object({ tests: z.array(testStats), total: count, runs_searched: runsSearched, ...nextCursor }),
    async handle({ index, repo, query }) {
      const filter = filterOf(repo, query);
      const runs = await index.runs(filter);
      const found = searchTests(await index.table(filter, runs), query);
      const [tests, next_cursor] = pageOf(found, query);
      return { tests, total: found.length, runs_searched: runs.length, next_cursor };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/tests/{id}/summary`,
    summary: "A test's outcomes and times, the ways in which it fails, and its quarantine",
    needs: 'read',
    query: unpaged,
    answer: z.object({
      test: text,
      results: z.array(
        runOrigin.extend({ outcome, passed_after_retry: z.boolean(), flaked: z.boolean(), time_s: seconds }),
      ),
      groups: z.array(failureGroup),
      quarantine: quarantined.nullable(),
      runs_searched: runsSearched,
    }),
    handle: ({ store, index, repo, id, query }) => viewTest(store, index, filterOf(repo, query), id),
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/tests/{id}/files`,
    summary: 'The files and functions that a test used when it was last traced, or null',
    needs: 'read',
    answer: z.object({ files: z.array(z.object({ file: text, functions: z.array(text) })).nullable() }),
    handle: async ({ database, repo, id }) => ({
      files: (await database.askRecordings(repo, (packed) => filesUsedBy(id, packed))) ?? null,
    }),
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/hot-spots`,
    summary: `The changes that force the most test time or break tests most often, over the latest ${SEARCHED_RUNS} runs in the window`,
    needs: 'read',
    query: reading.omit({ cursor: true }),
    answer: z.object({
      runs: count,
      time_s: seconds,
      files: z.array(z.object({ file: text, time_s: seconds, runs: count })),
      kinds: z.array(z.object({ kind: text, time_s: seconds, runs: count })),
      riskiest: z.array(z.object({ file: text, changes: count, regressions: count, last_run_id: count })),
    }),
    handle: ({ database, repo, query }) => hotSpotsOf(database, filterOf(repo, query), query.limit),
  }),
];

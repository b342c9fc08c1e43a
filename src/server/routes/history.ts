// History, summed up by test, signature, branch or shadow run.
import * as z from 'zod';
import { MISS_CAUSES } from '../../model/shadow.ts';
import { toResultEntry } from '../../operations/history/history.ts';
import { summariseShadows } from '../../operations/history/recall.ts';
import { branchesOf, groupsOf } from '../../operations/history/stats.ts';
import { searchTests } from '../../operations/history/tests.ts';
import { count, counts, outcome, shadowMiss, text } from '../../store/remote/shapes.ts';
import { SEARCHED_RUNS } from '../../store/store.ts';
import { PROJECT, route } from '../route.ts';
import { filterOf, nextCursor, pageByRun, pageOf, reading } from './reading.ts';
import { runOrigin } from './runs.ts';

const OF_LATEST = `of the latest ${SEARCHED_RUNS} runs in the window`;

export const testStats = z.object({
  test: text,
  file: text.nullable(),
  runs: count,
  failures: count,
  flakes: count,
  mean_s: z.number(),
  max_s: z.number(),
  last_outcome: outcome,
});

export const failureGroup = z.object({
  signature: text,
  failures: count,
  tests: z.array(text),
  first_run_id: count,
  last_run_id: count,
});

const recall = z.object({ runs: count, caught: count, missed: count, recall_pct: z.number().nullable() });

const period = recall.extend({
  selective: recall,
  test_time_s: z.number(),
  time_saved_s: z.number(),
  time_saved_pct: z.number().nullable(),
  flaky: count,
  pre_existing: count,
});

export const HISTORY_ROUTES = [
  route({
    method: 'GET',
    path: `${PROJECT}/tests/{id}/history`,
    summary: `A test's results, newest first. Each page looks through ${SEARCHED_RUNS} runs, so one may be short or empty and still have a next`,
    needs: 'read',
    query: reading,
    answer: z.object({
      test: text,
      results: z.array(
        runOrigin.extend({
          outcome,
          passed_after_retry: z.boolean(),
          time_s: z.number(),
          message: text.nullable(),
        }),
      ),
      ...nextCursor,
    }),
    async handle({ store, repo, id, query }) {
      const [results, next_cursor] = await pageByRun(
        filterOf(repo, query),
        query,
        (filter, limit) => store.testHistory(filter, id, limit),
        ({ run }) => run,
        async (filter) => (await store.recentRuns(filter, SEARCHED_RUNS))[SEARCHED_RUNS - 1],
      );
      return { test: id, results: results.map(toResultEntry), next_cursor };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/tests/slowest`,
    summary: `The tests ${OF_LATEST}, by their mean time`,
    needs: 'read',
    query: reading,
    answer: z.object({ tests: z.array(testStats), ...nextCursor }),
    async handle({ index, repo, query }) {
      const filter = filterOf(repo, query);
      const table = await index.table(filter, await index.runs(filter));
      const [tests, next_cursor] = pageOf(searchTests(table, { sort: 'mean_s' }), query);
      return { tests, next_cursor };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/failure-groups`,
    summary: `The failures ${OF_LATEST}, by signature, the most frequent first`,
    needs: 'read',
    query: reading,
    answer: z.object({
      groups: z.array(failureGroup),
      ...nextCursor,
    }),
    async handle({ store, repo, query }) {
      const [groups, next_cursor] = pageOf(groupsOf(await store.pastFailures(filterOf(repo, query))), query);
      return { groups, next_cursor };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/branches`,
    summary: `The branches ${OF_LATEST}, the most recently tested first`,
    needs: 'read',
    query: reading,
    answer: z.object({
      branches: z.array(
        z.object({
          branch: text.nullable(),
          runs: count,
          failed_runs: count,
          last_run_id: count,
          last_started_at: text,
          last_counts: counts,
        }),
      ),
      ...nextCursor,
    }),
    async handle({ store, repo, query }) {
      const [branches, next_cursor] = pageOf(await branchesOf(store, filterOf(repo, query)), query);
      return { branches, next_cursor };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/recall`,
    summary: 'What shadow runs show of the selection. Only `misses` is paged',
    needs: 'read',
    query: reading.extend({ by: z.literal('week').optional() }),
    answer: period.extend({
      causes: z.record(z.enum(MISS_CAUSES), count),
      misses: z.array(
        shadowMiss.extend({ run_id: count, started_at: text, branch: text.nullable(), variant: text }),
      ),
      weeks: z.array(period.extend({ week_of: text })).nullable(),
      ...nextCursor,
    }),
    async handle({ store, repo, query }) {
      const summary = summariseShadows(await store.shadowRuns(filterOf(repo, query)), query.by);
      const [misses, next_cursor] = pageOf(summary.misses, query);
      return { ...summary, misses, next_cursor };
    },
  }),
];

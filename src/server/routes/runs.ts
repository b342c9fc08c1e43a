// Uploading runs, listing them, and their verdicts.
import * as z from 'zod';
import { shardIn, shardLabel } from '../../model/schedule.ts';
import { VERDICTS } from '../../model/triage.ts';
import { toRunEntry } from '../../operations/history/history.ts';
import { uploadReports } from '../../operations/team/upload-reports.ts';
import {
  type Judged,
  judgeRuns,
  type StoredRequest,
  sumUp,
  toTriage,
} from '../../operations/triage/stored.ts';
import { count, counts, label, source, text, verdict } from '../../store/remote/shapes.ts';
import { Refusal } from '../refusal.ts';
import { demand, notAfterNow, PROJECT, route, type Visit } from '../route.ts';
import {
  commit,
  filterOf,
  moment,
  nextCursor,
  pageByRun,
  pageOf,
  positiveInteger,
  reading,
} from './reading.ts';

export const runOrigin = z.object({
  run_id: count,
  started_at: text,
  source,
  branch: text.nullable(),
  commit: text.nullable(),
  variant: text,
});

export const runEntry = runOrigin.extend({
  base_commit: text.nullable(),
  tree: text.nullable(),
  shard: text.nullable(),
  ci_run_id: text.nullable(),
  run_attempt: count.nullable(),
  trusted: z.boolean(),
  complete: z.boolean(),
  counts,
  time_s: z.number(),
  coverage_pct: z.number().nullable(),
  time_saved_s: z.number().nullable(),
  unfinished: z.boolean(),
});

export const verdicts = z.object({
  verdicts: z.array(
    z.object({
      test: text,
      verdict,
      confidence: z.enum(['high', 'medium', 'low']),
      reasons: z.array(text),
      variant: text,
      run_id: count.nullable(),
      signature: text,
      quarantined: z.boolean(),
    }),
  ),
  verdict_counts: z.record(verdict, count),
  groups: z.array(z.object({ signature: text, tests: z.array(text) })),
  problems: z.array(z.object({ suite: text, variant: text, message: text })),
  gate_failed: z.boolean(),
});

const triage = verdicts.extend({
  repo: text,
  run_ids: z.array(count),
  warnings: z.array(text),
  ...nextCursor,
});

const rollup = triage.extend({
  ci_run_id: text.nullable(),
  legs: z.array(
    z.object({ run_id: count, variant: text, shard: text.nullable(), run_attempt: count.nullable(), counts }),
  ),
  missing_shards: z.array(z.object({ variant: text, shard: text })),
  left_out: count,
  tests: z.array(z.object({ test: text, verdict, variants: z.array(text) })),
});

const shard = z
  .string()
  .refine(shardIn, 'Expected a shard such as 2/8')
  .transform((given) => shardLabel(shardIn(given) as NonNullable<ReturnType<typeof shardIn>>));

const percentage = z
  .string()
  .regex(/^\d{1,3}(?:[.,]\d+)? ?%?$/, 'Expected a percentage such as 87.5')
  .transform((given) => Number.parseFloat(given.replace(',', '.')))
  .pipe(z.number().max(100));

const upload = z.object({
  files: z
    .array(z.file())
    .min(1, 'Expected a report, as `curl -F file=@junit.xml` sends one')
    .describe('JUnit XML, under any field name'),
  run_id: label.describe('The CI run'),
  branch: label,
  sha: commit,
  suite: label.optional().describe("Starts each test's ID, which is `suite::classname.name`"),
  coverage_pct: percentage.optional(),
  run_attempt: positiveInteger.default(1),
  variant: label.default(''),
  shard: shard.optional(),
  base_sha: commit.optional().describe('The commit of the default branch that the change starts from'),
  started_at: moment.optional(),
  main: z
    .stringbool()
    .default(false)
    .describe('The default branch was tested as committed. Needs write-main access'),
});

const whichRuns = reading.extend({
  from: moment.optional(),
  run: positiveInteger
    .optional()
    .describe('A `run_id`. Without it or `ci_run_id`, the latest run and those beside it'),
  ci_run_id: label.optional(),
  run_attempt: positiveInteger.optional(),
  fail_on: z
    .string()
    .transform((list) =>
      list
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    )
    .pipe(z.array(z.enum(VERDICTS)))
    .optional()
    .describe('The verdicts that set `gate_failed`, with commas between them'),
  respect_quarantine: z.stringbool().optional(),
});

async function judge({
  store,
  repo,
  query,
}: Visit<z.output<typeof whichRuns>, unknown>): Promise<[Judged, StoredRequest]> {
  const { run, branch, variant, from, to } = query;
  const request: StoredRequest = {
    run,
    branch,
    variant,
    ciRunId: query.ci_run_id,
    runAttempt: query.run_attempt,
    failOn: query.fail_on,
    respectQuarantine: query.respect_quarantine,
  };
  return [await judgeRuns(store, { repo, branch, since: from, until: to }, request), request];
}

export const RUN_ROUTES = [
  route({
    method: 'POST',
    path: `${PROJECT}/test-runs`,
    summary: 'Store JUnit reports as one run, and judge its failures. The same upload twice is stored once',
    needs: 'write',
    body: upload,
    isForm: true,
    isTolerant: true,
    answer: verdicts.extend({
      run_id: count,
      created: z.boolean(),
      repo: text,
      trusted: z.boolean(),
      counts,
      ignored: z.array(text).describe('The fields that this release does not know'),
    }),
    async handle({ store, grant, repo, body, ignored, maxBytes }) {
      if (body.main) demand(grant, 'write-main', 'main=true');
      const reports = body.files.map(async (file) => ({
        name: file.name,
        bytes: new Uint8Array(await file.arrayBuffer()),
      }));
      const uploaded = await uploadReports(store, {
        repo,
        reports: await Promise.all(reports),
        suite: body.suite,
        maxBytes,
        ciRunId: body.run_id,
        attempt: body.run_attempt,
        branch: body.branch,
        commit: body.sha,
        baseCommit: body.base_sha,
        variant: body.variant,
        shard: body.shard,
        trusted: body.main,
        startedAt: notAfterNow(body.started_at ?? new Date()),
        coveragePct: body.coverage_pct,
      });
      return { ...uploaded, ignored };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/test-runs`,
    summary: 'Runs, newest first',
    needs: 'read',
    query: reading.extend({ ci_run_id: label.optional() }),
    answer: z.object({ runs: z.array(runEntry), ...nextCursor }),
    async handle({ store, repo, query }) {
      const [runs, next_cursor] = await pageByRun(
        { ...filterOf(repo, query), ciRunId: query.ci_run_id },
        query,
        store.recentRuns,
        (run) => run,
      );
      return { runs: runs.map(toRunEntry), next_cursor };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/triage`,
    summary: 'A verdict for each failure of a run. Only `verdicts` is paged',
    needs: 'read',
    query: whichRuns,
    answer: triage,
    async handle(visit) {
      const [judged, request] = await judge(visit);
      if (!judged.report) throw new Refusal('not_found', `No stored run of ${visit.repo} fits the query.`);
      const [page, next_cursor] = pageOf(judged.report.verdicts, visit.query);
      return { ...toTriage(judged, request), verdicts: page, next_cursor };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/rollup`,
    summary:
      'Every leg and shard of one CI run, with the verdicts of their failures. Only `verdicts` is paged',
    needs: 'read',
    query: whichRuns,
    answer: rollup,
    async handle(visit) {
      const summary = sumUp(...(await judge(visit)));
      const [page, next_cursor] = pageOf(summary.verdicts, visit.query);
      return { ...summary, verdicts: page, next_cursor };
    },
  }),
];

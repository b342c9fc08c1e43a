// Flaky tests, the quarantine, the policy that fills it, and the plan that a runner makes of it.
import * as z from 'zod';
import { EMPTY_CONFIG, type FlakyPolicy } from '../../model/config.ts';
import { DAY_MS, LONGEST_QUARANTINE_DAYS } from '../../model/triage.ts';
import { flakyTests } from '../../operations/flaky/list.ts';
import { enforcePolicy, storedPolicy } from '../../operations/flaky/policy.ts';
import { putInQuarantine, release, toQuarantined } from '../../operations/flaky/quarantine.ts';
import { narrowedTo } from '../../operations/history/stats.ts';
import { count, detectionKind, flakyPolicy, quarantineSource, text } from '../../store/remote/shapes.ts';
import { Refusal } from '../refusal.ts';
import { PROJECT, route } from '../route.ts';
import { filterOf, moment, nextCursor, pageOf, paging, reading } from './reading.ts';

const ending = z.enum(['passed', 'failed']);

const flakyTest = z.object({
  test: text,
  flakes: count,
  broken_runs: count,
  runs: count,
  last_seen: text,
  branches: z.array(text),
  variants: z.array(text),
  signatures: z.array(text),
  detected: z
    .object({
      kind: detectionKind,
      seed: count.nullable(),
      runs_observed: count,
      inconsistency_count: count,
      flakiness_rate: z.number(),
      outcomes: z.array(ending),
      majority_outcome: ending,
    })
    .nullable(),
  quarantined: z.boolean(),
});

export const quarantined = z.object({
  test: text,
  status: z.enum(['active', 'expired', 'released']),
  ticket: text.nullable(),
  reason: text.nullable(),
  source: quarantineSource,
  added_at: text,
  expires_at: text,
  signatures: z.array(text),
  passes: count,
  disabled: z.boolean(),
});

const terms = z.object({
  ticket: text.trim().min(1).max(1000),
  expires_at: moment
    .refine(
      (expiry) =>
        expiry.getTime() > Date.now() && expiry.getTime() <= Date.now() + LONGEST_QUARANTINE_DAYS * DAY_MS,
      'Expected a time in the future, and within a year',
    )
    .optional()
    .describe(`By default, in ${EMPTY_CONFIG.flaky.quarantineDays} days`),
  reason: text.max(4000).optional(),
  disabled: z.boolean().optional().describe('A test plan then leaves the test out'),
});

const rules = flakyPolicy.shape;
const policy = z.object({
  quarantine_after: rules.quarantineAfter.default(0).describe('Flakes on the default branch; 0 for never'),
  quarantine_days: rules.quarantineDays.default(EMPTY_CONFIG.flaky.quarantineDays),
  release_after: rules.releaseAfter.default(0).describe('Passes in a row on the default branch; 0 for never'),
  repeat_new: rules.repeatNew.default(0).describe('How many more times a new or edited test is run'),
});

function toJsonPolicy({
  quarantineAfter,
  quarantineDays,
  releaseAfter,
  repeatNew,
}: FlakyPolicy): z.output<typeof policy> {
  return {
    quarantine_after: quarantineAfter,
    quarantine_days: quarantineDays,
    release_after: releaseAfter,
    repeat_new: repeatNew,
  };
}

export const FLAKY_ROUTES = [
  route({
    method: 'GET',
    path: `${PROJECT}/tests/flaky`,
    summary: 'The tests that have flaked, those that broke the most runs first',
    needs: 'read',
    query: reading,
    answer: z.object({ tests: z.array(flakyTest), ...nextCursor }),
    async handle({ store, index, repo, query }) {
      const filter = filterOf(repo, query);
      const runs = await index.runs(filter);
      const found = await flakyTests(store, narrowedTo(runs, filter), async (ids) => {
        const [wanted, table] = [new Set(ids), await index.table(filter, runs)];
        return new Map(
          table.tests.filter(({ test }) => wanted.has(test)).map((stats) => [stats.test, stats]),
        );
      });
      const [tests, next_cursor] = pageOf(found, query);
      return { tests, next_cursor };
    },
  }),
  route({
    method: 'POST',
    path: `${PROJECT}/tests/plan`,
    summary: 'Which tests may fail without failing the build, and which are not to run',
    needs: 'read',
    body: z.object({ tests: z.array(text).optional().describe('By default, all') }),
    answer: z.object({
      quarantined: z.array(quarantined),
      disabled: z.array(quarantined),
      repeat_new: count,
    }),
    async handle({ store, repo, body }) {
      const asked = body.tests && new Set(body.tests);
      const held = (await store.quarantine(repo))
        .map(toQuarantined)
        .filter(({ test, status }) => status === 'active' && asked?.has(test) !== false);
      return {
        quarantined: held.filter(({ disabled }) => !disabled),
        disabled: held.filter(({ disabled }) => disabled),
        repeat_new: (await storedPolicy(store, repo)).repeatNew,
      };
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/tests/quarantine`,
    summary: 'The tests in quarantine, the next to expire first. It holds for every branch',
    needs: 'read',
    query: paging.extend({
      all: z.stringbool().optional().describe('Also those that have expired or been released'),
    }),
    answer: z.object({ tests: z.array(quarantined), ...nextCursor }),
    async handle({ store, repo, query }) {
      const entries = (await store.quarantine(repo)).map(toQuarantined);
      const [tests, next_cursor] = pageOf(
        entries.filter(({ status }) => query.all || status === 'active'),
        query,
      );
      return { tests, next_cursor };
    },
  }),
  route({
    method: 'POST',
    path: `${PROJECT}/tests/{id}/quarantine`,
    summary: 'Put a test in quarantine, or renew it for the failures that it covers',
    needs: 'manage',
    body: terms,
    answer: quarantined,
    handle: ({ store, repo, id, body: { expires_at, ...rest } }) =>
      putInQuarantine(store, { repo, testId: id }, { ...rest, expires: expires_at }),
  }),
  route({
    method: 'DELETE',
    path: `${PROJECT}/tests/{id}/quarantine`,
    summary: 'Release a test from quarantine',
    needs: 'manage',
    answer: quarantined,
    async handle({ store, repo, id }) {
      const entry = (await store.quarantine(repo)).find(({ testId }) => testId === id);
      if (!entry)
        throw new Refusal('not_found', 'That test has never been in quarantine. Give its whole ID.');
      return entry.releasedAt ? toQuarantined(entry) : release(store, repo, entry);
    },
  }),
  route({
    method: 'GET',
    path: `${PROJECT}/tests/flaky-policy`,
    summary: 'The flaky policy',
    needs: 'read',
    answer: policy,
    handle: async ({ store, repo }) => toJsonPolicy(await storedPolicy(store, repo)),
  }),
  route({
    method: 'PUT',
    path: `${PROJECT}/tests/flaky-policy`,
    summary: 'Replace the flaky policy, and apply it. A `[flaky]` table in a checkout goes before it',
    needs: 'manage',
    body: policy,
    answer: policy,
    async handle({ store, repo, body }) {
      const given = {
        quarantineAfter: body.quarantine_after,
        quarantineDays: body.quarantine_days,
        releaseAfter: body.release_after,
        repeatNew: body.repeat_new,
      };
      await store.saveFlakyPolicy(repo, given);
      await enforcePolicy(store, repo, given, {});
      return body;
    },
  }),
];

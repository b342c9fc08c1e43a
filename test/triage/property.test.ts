import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openStore, storePath } from '../../src/store/open.ts';
import { createSqlStore } from '../../src/store/sql-store.ts';
import { connect, queryBuilder } from '../../src/store/sqlite.ts';
import { judge } from '../../src/triage/judge.ts';
import { newStore, result, run } from '../store/runs.ts';
import { Project } from '../support/project.ts';

const TESTS = ['a.py::x', 'a.py::y', 'b.py::z'];
const COMMITS = ['c3', 'c2', 'c1'];

const anyRun = fc.record({
  // Uploads arrive in any order.
  minute: fc.nat(20),
  commit: fc.nat(COMMITS.length - 1),
  branch: fc.constantFrom('main', 'main', 'topic'),
  variant: fc.constantFrom('', '', '', 'other'),
  outcomes: fc.tuple(
    ...TESTS.map(() => fc.constantFrom('passed', 'passed', 'retried', 'late', 'wrong', 'absent')),
  ),
  reach: fc.constantFrom('direct', 'none', 'possible'),
  passesAgain: fc.boolean(),
});

function toRun(repo, { minute, commit, branch, variant, outcomes, reach }) {
  const results = TESTS.flatMap((id, at) => {
    const outcome = outcomes[at];
    if (outcome === 'absent') return [];
    if (outcome === 'passed' || outcome === 'retried')
      return result(id, 'passed', { passedAfterRetry: outcome === 'retried' });
    return result(id, 'failed', { message: outcome });
  });
  const leads = new Map(TESTS.map((id) => [id, { link: { reach, reason: reach }, isListed: false }]));
  const trusted = branch === 'main';
  return run(minute, results, {
    repo,
    branch,
    variant,
    trusted,
    commit: trusted ? COMMITS[commit] : `topic ${commit}`,
    tree: `${branch} ${commit}`,
    inquiry: { baseLine: COMMITS.slice(commit + Number(trusted)), windowDays: 90, leads },
  });
}

test('later runs and their re-runs never change the verdicts of an earlier run', async () => {
  const store = await newStore();
  const seen = new Set();
  let repos = 0;
  const property = fc.asyncProperty(fc.array(anyRun, { minLength: 4, maxLength: 10 }), async (drawn) => {
    const repo = `repo ${repos++}`;
    const stored = async (id) =>
      (await store.failures(repo, await store.recentRuns({ repo, id }, 1))).get(id);
    const verdicts = (failures) => failures.map(({ testId, dossier }) => [testId, judge(dossier)]);
    const first = [];
    for (const one of drawn) {
      const { id } = await store.saveRun(toRun(repo, one));
      const atFirst = verdicts(await stored(id));
      if (one.passesAgain)
        await store.addRechecks(
          repo,
          id,
          new Map([[TESTS[0], [{ setting: 'in order', outcome: 'passed' }]]]),
        );
      first.push({ id, one, atFirst, rechecked: verdicts(await stored(id)) });
    }
    for (const { id, one, atFirst, rechecked } of first) {
      expect(verdicts(await stored(id))).toEqual(rechecked);
      // Worked out afresh, as for a report that is triaged again.
      expect(verdicts(await store.investigate(toRun(repo, one), id))).toEqual(atFirst);
      for (const [, { verdict }] of atFirst) seen.add(verdict);
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
  expect([...seen].sort()).toEqual(['flaky', 'new_regression', 'pre_existing', 'unknown']);
});

test('reading verdicts takes as many queries for 500 failures in 22 variants as for one', async () => {
  const { root } = new Project();
  await (await openStore(root)).close();
  const connection = connect(storePath(root));
  onTestFinished(() => connection.close());
  let queries = 0;
  const transformQuery = ({ node }) => {
    queries++;
    return node;
  };
  const counting = queryBuilder(connection).withPlugin({
    transformQuery,
    transformResult: async (all) => all.result,
  });
  const store = createSqlStore({ db: counting, explain: (error) => error });
  const queriesFor = async (repo, variants, failures) => {
    for (let variant = 0; variant < variants; variant++) {
      const results = Array.from({ length: failures }, (_, at) => result(`a.py::t${at}`, 'failed'));
      await store.saveRun(run(1, results, { repo, variant: `v${variant}`, ciRunId: '1' }));
    }
    queries = 0;
    const found = await store.failures(repo, await store.recentRuns({ repo, ciRunId: '1' }, 100));
    return { queries, failures: [...found.values()].flat().length };
  };
  expect([await queriesFor('small', 1, 1), await queriesFor('large', 22, 23)]).toEqual([
    { queries: 2, failures: 1 },
    { queries: 2, failures: 506 },
  ]);
});

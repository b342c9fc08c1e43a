import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Store } from '../../src/store/store.ts';
import { describeEachStore } from './backends.ts';
import { KEY, REPO, recording, result, run } from './runs.ts';

async function openIds(store: Store, branch = 'main', repo = REPO) {
  return (await store.openFailures(repo, branch)).map(({ testId }) => testId);
}

const fails = [result('a.py::x', 'failed')];
const passes = [result('a.py::x', 'passed')];
const skips = [result('a.py::x', 'skipped')];

const durations = async (store: Store, repo = REPO) => (await store.past(repo, '')).fileDurations;

describeEachStore((storeWith) => {
  describe('saving a run', () => {
    test('keeps what it tested', async () => {
      const facts = {
        source: 'record',
        commit: 'c1',
        baseCommit: 'c0',
        tree: 't1',
        branch: "it's; drop table runs --",
        trusted: true,
        complete: true,
        variant: 'linux',
        shard: '1/2',
        ciRunId: '77',
        attempt: 2,
      } as const;
      const results = [
        ...passes,
        result('a.py::y', 'errored', { durationMs: 2.5 }),
        result('a.py::z', 'skipped'),
      ];
      const store = await storeWith(run(1, results, facts));
      expect(await store.recentRuns({ repo: REPO, branch: facts.branch }, 5)).toEqual([
        {
          ...facts,
          id: 1,
          startedAt: new Date('2025-01-01T00:01Z'),
          counts: { passed: 1, failed: 1, skipped: 1 },
          durationMs: 4.5,
        },
      ]);
    });

    test('is idempotent per repository, CI run, attempt, variant, shard and content', async () => {
      const first = run(1, fails, { ciRunId: '7' });
      const store = await storeWith(first);
      expect(await store.saveRun(run(2, fails, { ciRunId: '7', attempt: 1 }))).toEqual({
        id: 1,
        created: false,
      });
      const others = [
        { ciRunId: '8' },
        { attempt: 2 },
        { variant: 'mac' },
        { shard: '2/2' },
        { results: passes },
      ];
      for (const [index, other] of others.entries()) {
        expect(await store.saveRun({ ...first, ...other })).toEqual({ id: index + 2, created: true });
      }
      expect(await store.saveRun({ ...first, repo: 'other' })).toEqual({ id: 1, created: true });
    });

    test('counts two equal local runs as two', async () => {
      const store = await storeWith(run(1, passes));
      expect(await store.saveRun(run(1, passes))).toEqual({ id: 2, created: true });
    });

    test('cuts a message to 4 KB between characters, and replaces NUL', async () => {
      const store = await storeWith(
        run(1, [result('a.py::x\0y', 'failed', { message: `a\0b${'😀'.repeat(2000)}` })]),
      );
      const [past] = await store.testHistory({ repo: REPO }, 'a.py::x\0y', 1);
      expect(past?.result.message).toBe(`a\uFFFDb${'😀'.repeat(1022)}`);
      expect(await openIds(store)).toEqual(['a.py::x\uFFFDy']);
    });

    test('takes more failures and files than one statement has parameters', async () => {
      const many = Array.from({ length: 9000 }, (_, index) => result(`f${index}.py::x`, 'failed'));
      const wholeFiles = many.map(({ file = '' }) => file);
      const store = await storeWith(run(1, many, { wholeFiles }));
      expect(await openIds(store)).toEqual(many.map(({ id }) => id).sort());
      expect((await durations(store)).size).toBe(9000);
      await store.saveRun(run(2, [], { wholeFiles }));
      expect(await openIds(store)).toEqual([]);
    });

    test('stores nothing of a run that fails half-way', async () => {
      const store = await storeWith();
      const broken = result('a.py::y', 'failed', { message: 42 as never });
      await expect(store.saveRun(run(1, [...fails, broken]))).rejects.toMatchObject({ code: 'store_failed' });
      expect(await store.recentRuns({ repo: REPO }, 5)).toEqual([]);
      expect(await store.saveRun(run(1, passes))).toEqual({ id: 1, created: true });
    });
  });

  describe('an open failure', () => {
    test.each([
      ['a pass closes', run(2, passes), []],
      ['a skip in a complete run closes', run(2, skips, { complete: true }), []],
      ['a skip in a whole file closes', run(2, skips, { wholeFiles: ['a.py'] }), []],
      ['a skip in a report closes', run(2, skips, { source: 'record' }), []],
      ['a skip that a filter may have caused leaves', run(2, skips), ['a.py::x']],
      ['a whole-file run without it closes', run(2, [], { wholeFiles: ['a.py'] }), []],
      ['a part of its file leaves', run(2, [result('a.py::y', 'passed')]), ['a.py::x']],
      ['a whole-file run that fails again leaves', run(2, fails, { wholeFiles: ['a.py'] }), ['a.py::x']],
      ['a run that both fails and passes it leaves', run(2, [...fails, ...passes]), ['a.py::x']],
      ['an older pass leaves', run(0, passes, { wholeFiles: ['a.py'] }), ['a.py::x']],
      ['a pass on another branch leaves', run(2, passes, { branch: 'topic' }), ['a.py::x']],
      ['a pass in another variant leaves', run(2, passes, { variant: 'mac' }), ['a.py::x']],
      ['a pass in another repository leaves', run(2, passes, { repo: 'other' }), ['a.py::x']],
      ["a pass in a fork's branch of the same name leaves", run(2, passes, { ciRunId: '9' }), ['a.py::x']],
    ])('%s it', async (_title, next, expected) => {
      expect(
        await openIds(await storeWith(run(1, fails, { trusted: true }), { ...next, trusted: !next.ciRunId })),
      ).toEqual(expected);
    });

    test('of the default branch is closed by a pass in an edited checkout only where the store is its own', async () => {
      const store = await storeWith(run(1, fails, { trusted: true }), run(2, passes));
      expect(await openIds(store)).toEqual(store.isShared ? ['a.py::x'] : []);
    });

    test('is listed once across variants, for its own branch and repository', async () => {
      const store = await storeWith(
        run(1, fails),
        run(1, fails, { variant: 'mac' }),
        run(1, [result('suite::Lost.test', 'errored', { file: undefined })], { branch: undefined }),
      );
      expect(await store.openFailures(REPO, 'main')).toEqual([{ testId: 'a.py::x', file: 'a.py' }]);
      expect(await store.openFailures(REPO, undefined)).toEqual([{ testId: 'suite::Lost.test' }]);
      expect(await openIds(store, 'topic')).toEqual([]);
      expect(await openIds(store, 'main', 'other')).toEqual([]);
    });

    test('of a file that did not load ends when a report has a test from that file', async () => {
      const store = await storeWith(run(1, [result('a.py', 'errored')]), run(2, passes));
      expect(await openIds(store)).toEqual(['a.py']);
      await store.saveRun(run(3, passes, { source: 'record' }));
      expect(await openIds(store)).toEqual([]);
    });

    test('follows the latest result, whatever order runs arrive in', async () => {
      const store = await storeWith();
      const outcome = fc.constantFrom('passed', 'failed', 'errored', 'skipped');
      const outcomes = fc.dictionary(fc.constantFrom('a.py::x', 'a.py::y', 'b.py::z'), outcome);
      const uploads = fc.uniqueArray(fc.tuple(fc.nat(50), outcomes), {
        selector: ([minute]) => minute,
        maxLength: 6,
      });
      let trial = 0;
      const property = fc.asyncProperty(uploads, async (arrivals) => {
        const repo = `repo ${trial++}`;
        for (const [minute, byId] of arrivals) {
          const results = Object.entries(byId).map(([id, each]) => result(id, each));
          await store.saveRun(run(minute, results, { repo, complete: true }));
        }
        const latest = Object.assign({}, ...arrivals.toSorted(([a], [b]) => a - b).map(([, byId]) => byId));
        const expected = Object.keys(latest).filter((id) => /failed|errored/.test(latest[id]));
        expect(await openIds(store, 'main', repo)).toEqual(expected.sort());
      });
      await fc.assert(property, { seed: 1, numRuns: 25 });
    });
  });

  test("a file's duration comes from its latest whole run that loaded", async () => {
    const timed = (durationMs: number) => [
      result('a.py::x', 'passed', { durationMs }),
      result('a.py::y', 'failed'),
    ];
    const whole = { wholeFiles: ['a.py'] };
    const store = await storeWith(
      run(1, timed(10), whole),
      run(2, timed(20), { ...whole, branch: 'topic' }),
      run(0, timed(30), whole),
      run(3, timed(40)),
      run(4, [result('a.py', 'errored')], whole),
    );
    expect(await durations(store)).toEqual(new Map([['a.py', 21]]));
    expect(await durations(store, 'other')).toEqual(new Map());
  });

  test('after a mass failure, the functions that keep a track record are the ones that break most', async () => {
    const all = (outcome) => Array.from({ length: 2100 }, (_, at) => result(`a.py::t${at}`, outcome));
    const habitual = (outcome) => [result('a.py::t2099', outcome)];
    const store = await storeWith(
      run(1, all('failed')),
      run(2, habitual('passed')),
      run(3, habitual('failed')),
      run(4, all('passed')),
    );
    const { records } = await store.past(REPO, '');
    expect([records.size, records.get('a.py::t2099')?.failures, records.get('a.py')?.runs]).toEqual([
      2001, 2, 4,
    ]);
  });

  test('completed commits are those of trusted, complete runs of the variant, newest first', async () => {
    const done = { trusted: true, complete: true };
    const store = await storeWith(
      run(3, [], { ...done, commit: 'b' }),
      run(1, [], { ...done, commit: 'a' }),
      run(2, [], { ...done, commit: 'a' }),
      run(4, [], { ...done, commit: 'untrusted', trusted: false }),
      run(5, [], { ...done, commit: 'partial', complete: false }),
      run(6, [], { ...done, commit: 'mac', variant: 'mac' }),
      run(7, [], done),
    );
    expect(await store.completedCommits(REPO, '', 5)).toEqual(['b', 'a']);
    expect(await store.completedCommits(REPO, '', 1)).toEqual(['b']);
  });

  describe('history', () => {
    test("gives a test's results newest first, across pages of runs", async () => {
      const store = await storeWith(
        run(99, [result('a.py::x', 'passed', { passedAfterRetry: true, message: 'timed out' })]),
        run(0, [result('a.py::x', 'failed', { message: 'boom' })], { variant: 'mac' }),
        ...Array.from({ length: 25 }, (_, index) => run(index + 1, [result('b.py::y', 'passed')])),
      );
      const past = await store.testHistory({ repo: REPO }, 'a.py::x', 5);
      expect(past.map((each) => [each.run.id, each.result])).toEqual([
        [1, result('a.py::x', 'passed', { passedAfterRetry: true, message: 'timed out' })],
        [2, result('a.py::x', 'failed', { message: 'boom' })],
      ]);
      expect(await store.testHistory({ repo: REPO }, 'a.py::x', 1)).toEqual([past[0]]);
      expect(await store.testHistory({ repo: REPO, variant: 'mac' }, 'a.py::x', 5)).toEqual([past[1]]);
    });

    test('finds tests by ID, or by plain text in any letter case', async () => {
      const ids = ['a.py::total', 'a.py::total[100%]', 'b.py::Total'];
      const results = ids.map((id) => result(id, 'passed'));
      const store = await storeWith(run(1, results));
      expect(await store.findTests({ repo: REPO }, 'a.py::total')).toEqual(['a.py::total']);
      expect(await store.findTests({ repo: REPO }, 'TOTAL')).toEqual(ids);
      expect(await store.findTests({ repo: REPO }, '%')).toEqual(['a.py::total[100%]']);
      expect(await store.findTests({ repo: 'other' }, 'total')).toEqual([]);
    });
  });

  describe('sums and windows', () => {
    const timed = (durationMs: number, outcome = 'passed') => [
      result('a.py::x', outcome, { durationMs }),
      result('b.py::y', 'skipped'),
    ];

    test('tallies each test, or only those that are asked for', async () => {
      const store = await storeWith(
        run(1, timed(10, 'failed'), { tree: 't' }),
        run(2, timed(30), { tree: 't' }),
      );
      const x = {
        testId: 'a.py::x',
        file: 'a.py',
        runs: 2,
        failures: 1,
        flakes: 1,
        meanMs: 20,
        maxMs: 30,
        lastOutcome: 'passed',
      };
      expect(await store.testTallies({ repo: REPO })).toMatchObject([x, { testId: 'b.py::y', runs: 0 }]);
      expect(await store.testTallies({ repo: REPO }, ['a.py::x', 'never'])).toEqual([x]);
      expect(await store.resultsOf(REPO, 2)).toEqual(timed(30));
      expect(await store.resultsOf('other', 2)).toEqual([]);
    });

    test('lists runs between two times, and after a run among those of one moment', async () => {
      const runs = [1, 2, 2, 2, 3].map((minute) => run(minute, passes));
      const store = await storeWith(...runs);
      const ids = async (filter) =>
        (await store.recentRuns({ repo: REPO, ...filter }, 9)).map(({ id }) => id);
      const { startedAt } = runs[1];
      expect(await ids({ since: startedAt, until: startedAt })).toEqual([4, 3, 2]);
      expect(await ids({ olderThan: { id: 3, startedAt } })).toEqual([2, 1]);
    });
  });

  describe('failures', () => {
    const failing = [result('a.py::x', 'failed', { message: 'late by 2 s' })];
    const way = { signature: 'late by <time>' };

    test('keep their evidence, and a pass in a re-run makes a flake known', async () => {
      const lead = { link: { reach: 'direct', reason: 'it changed' }, isListed: false };
      const inquiry = { baseLine: ['c0'], windowDays: 90, leads: new Map([['a.py::x', lead]]) };
      const subject = run(2, failing, { branch: 'topic', inquiry, code: 'k', fileOrder: ['b.py', 'a.py'] });
      const store = await storeWith(run(1, passes, { commit: 'c0', trusted: true }));
      const dossier = { ...lead, way, base: { outcome: 'passed', runId: 1, commit: 'c0', isCurrent: true } };
      expect(await store.investigate(subject)).toMatchObject([{ testId: 'a.py::x', dossier }]);
      await store.saveRun(subject);
      const rechecks = [{ setting: 'in order', outcome: 'passed' }];
      await store.addRechecks(REPO, 2, new Map([['a.py::x', rechecks]]));

      const failures = await store.failures(REPO, await store.recentRuns({ repo: REPO }, 5));
      expect([...failures]).toMatchObject([
        [2, [{ message: 'late by 2 s', dossier: { ...dossier, rechecks } }]],
        [1, []],
      ]);
      expect(await store.failures(REPO, [])).toEqual(new Map());
      expect(await store.pastFailures({ repo: REPO }, 'a.py::x')).toEqual([
        { testId: 'a.py::x', runId: 2, way },
      ]);
      expect(await store.flakes({ repo: REPO })).toMatchObject([
        { runId: 2, seenAt: subject.startedAt, way, proof: 're-run' },
      ]);
      expect((await store.past(REPO, '')).flakes).toEqual(new Map([['a.py::x', 1]]));
      expect(await store.failingOrder(subject)).toEqual(['b.py', 'a.py']);
      expect(await store.failingOrder({ ...subject, code: 'other' })).toBeUndefined();
    });

    test('are told apart by their whole message, though only 4 KB of it is kept', async () => {
      const message = `${'context\n'.repeat(1000)}E   ValueError: the end`;
      const store = await storeWith(run(1, [result('a.py::x', 'failed', { message })]));
      expect(await store.pastFailures({ repo: REPO })).toMatchObject([
        { way: { signature: 'ValueError: the end' } },
      ]);
    });

    test('in quarantine count their passes on the default branch', async () => {
      const { startedAt } = run(0, []);
      const entry = {
        testId: 'a.py::x',
        ticket: 'T-1',
        source: 'manual',
        addedAt: startedAt,
        expiresAt: startedAt,
        ways: [way],
        passes: 0,
        disabled: true,
      };
      const store = await storeWith();
      await store.saveQuarantine(REPO, [entry]);
      for (const trusted of [true, false, true]) await store.saveRun(run(1, passes, { trusted }));
      expect(await store.quarantine(REPO)).toEqual([{ ...entry, passes: 2 }]);
      expect(await store.quarantine('other')).toEqual([]);
    });
  });

  test('the flaky policy, detections and shadow results each replace the one before', async () => {
    const store = await storeWith(run(1, passes));
    const policy = { quarantineAfter: 2, quarantineDays: 7, releaseAfter: 0, repeatNew: 1 };
    const found = {
      testId: 'a.py::x',
      variant: '',
      detectedAt: new Date(5000),
      kind: 'flaky',
      outcomes: ['passed', 'failed'],
    };
    const shadow = {
      selective: true,
      tests: 2,
      selected: 1,
      test_time_s: 1.5,
      time_saved_s: 1,
      caught: 0,
      misses: [],
      flaky: 0,
      pre_existing: 0,
    };
    expect(await store.flakyPolicy(REPO)).toBeUndefined();
    for (const count of [1, 2]) {
      await store.saveFlakyPolicy(REPO, { ...policy, releaseAfter: count });
      await store.saveDetections(REPO, '', ['a.py::x'], [{ ...found, seed: count }]);
      await store.saveShadowResult(REPO, 1, { ...shadow, caught: count });
    }
    expect(await store.flakyPolicy(REPO)).toEqual({ ...policy, releaseAfter: 2 });
    expect(await store.detections({ repo: REPO })).toEqual([{ ...found, seed: 2 }]);
    expect(await store.shadowRuns({ repo: REPO })).toMatchObject([
      { run: { id: 1 }, result: { ...shadow, caught: 2 } },
    ]);
  });

  test('recordings come newest first for their key and scopes, each stored once and sent only if it is wanted', async () => {
    const store = await storeWith();
    const [old, fresh, topic] = [recording('old', 1), recording('fresh', 2), recording('topic', 3, 'topic')];
    for (const each of [old, fresh, fresh, topic]) await store.saveRecording(each);
    const read = async (...args) =>
      (await store.recordings(...args)).recordings.map(({ id, packed }) => [id, Buffer.from(packed)]);
    expect(await read(KEY, [''], ['old'])).toEqual([
      ['fresh', fresh.packed],
      ['old', Buffer.alloc(0)],
    ]);
    expect((await read(KEY, ['', 'branch topic'])).map(([id]) => id)).toEqual(['topic', 'fresh', 'old']);
    expect(await store.recordings({ ...KEY, environment: 'mac' }, [''])).toEqual({
      recordings: [],
      areOnlyElsewhere: true,
    });
    expect(await store.recordings({ ...KEY, repo: 'other' }, [''])).toEqual({
      recordings: [],
      areOnlyElsewhere: false,
    });
  });

  test("no shard's recording drops another's", async () => {
    const store = await storeWith();
    for (let shard = 1; shard <= 20; shard++)
      await store.saveRecording({ ...recording(`r${shard}`, shard), shard: `${shard}/20` });
    expect((await store.recordings(KEY, [''])).recordings).toHaveLength(20);
  });
});

// The store of a server, through its API.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { allows, LEVELS, type Level } from '../../model/access.ts';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { isFailure } from '../../model/result.ts';
import { wayIn } from '../../model/triage.ts';
import type { NewRun, Store } from '../store.ts';
import { storableMessage, storableRun } from '../text.ts';
import type { Server } from './address.ts';
import { type AnswerOf, CALLS, type CallName, type RequestOf } from './calls.ts';
import { ask } from './client.ts';

export const session = z.object({ version: z.string(), access: z.enum(LEVELS), repo: z.string().nullable() });

export type Session = z.output<typeof session>;

export function askSession(server: Server, pace: 'quick' | 'write' = 'quick'): Promise<Session> {
  return ask(server, { method: 'GET', path: '/v1/session', pace, answer: session, feature: 'sessions' });
}

export interface RemoteStore extends Store {
  /** Whether the token may write what the default branch relies on. */
  mayWriteMain(): Promise<boolean>;
}

type Sendable<Request> = {
  [Key in keyof Request]: Request[Key] | Readonly<Request[Key]> | ReadonlyMap<string, unknown>;
};

/** @param isPersonal true outside CI. There a `manage` token is meant for the quarantine, so only its `record` is trusted. */
export function createRemoteStore(server: Server, isPersonal = false): RemoteStore {
  const call = <Name extends CallName>(
    name: Name,
    repo: string,
    body: Sendable<RequestOf<Name>>,
  ): Promise<AnswerOf<Name>> => {
    const { pace, answer } = CALLS[name];
    const path = `/v1/projects/${encodeURIComponent(repo)}/store/${name}`;
    return ask(server, {
      method: 'POST',
      path,
      pace,
      body,
      answer: answer as z.ZodType<AnswerOf<Name>>,
      feature: name,
    });
  };
  const write = async <Name extends CallName>(...args: Parameters<typeof call<Name>>): Promise<void> =>
    void (await call(...args));
  let access: Level | undefined;
  const mayWriteMain = async (isRecord = false): Promise<boolean> => {
    access ??= (await askSession(server, 'write')).access;
    return allows(access, 'write-main') && (access !== 'manage' || !isPersonal || isRecord);
  };

  return {
    isShared: true,
    mayWriteMain,
    async saveRun(given) {
      const isDemoted = given.trusted && !(await mayWriteMain(given.source === 'record'));
      // With a key, a request that is repeated stores nothing twice.
      const reportDigest = given.reportDigest ?? (given.ciRunId === undefined ? randomUUID() : undefined);
      const run = { ...toSent(given), reportDigest, ...(isDemoted && { trusted: false }) };
      return { ...(await call('saveRun', given.repo, { run })), ...(isDemoted && { isDemoted }) };
    },
    openFailures: (repo, branch, onlyTrusted) => call('openFailures', repo, { branch, onlyTrusted }),
    past: (repo, variant, onlyTrusted) => call('past', repo, { variant, onlyTrusted }),
    failingOrder: async ({ repo, variant, shard, code }, onlyTrusted) =>
      (await call('failingOrder', repo, { variant, shard, code, onlyTrusted })) ?? undefined,
    completedCommits: (repo, variant, limit) => call('completedCommits', repo, { variant, limit }),
    recordings: ({ repo, ...key }, scopes, had = []) => call('recordings', repo, { key, scopes, had }),
    saveRecording: ({ repo, ...recording }) => write('saveRecording', repo, { recording }),
    saveShadowResult: (repo, runId, result) => write('saveShadowResult', repo, { runId, result }),
    shadowRuns: ({ repo, ...filter }) => call('shadowRuns', repo, { filter }),
    recentRuns: ({ repo, ...filter }, limit) => call('recentRuns', repo, { filter, limit }),
    findTests: ({ repo, ...filter }, text) => call('findTests', repo, { filter, text }),
    testHistory: ({ repo, ...filter }, testId, limit) => call('testHistory', repo, { filter, testId, limit }),
    testTallies: ({ repo, ...filter }, testIds) => call('testTallies', repo, { filter, testIds }),
    resultsOf: (repo, runId) => call('resultsOf', repo, { runId }),
    pastFailures: ({ repo, ...filter }, testId) => call('pastFailures', repo, { filter, testId }),
    failures: (repo, runs) => call('failures', repo, { runIds: runs.map(({ id }) => id) }),
    investigate: async (run, id) => call('investigate', run.repo, { run: toSent(run), id }),
    addRechecks: (repo, runId, byTest) => write('addRechecks', repo, { runId, byTest }),
    flakes: ({ repo, ...filter }) => call('flakes', repo, { filter }),
    detections: ({ repo, ...filter }) => call('detections', repo, { filter }),
    saveDetections: (repo, variant, tested, found) =>
      write('saveDetections', repo, { variant, tested, found }),
    quarantine: (repo) => call('quarantine', repo, {}),
    saveQuarantine: (repo, entries) => write('saveQuarantine', repo, { entries }),
    flakyPolicy: async (repo) => (await call('flakyPolicy', repo, {})) ?? undefined,
    saveFlakyPolicy: (repo, policy) => write('saveFlakyPolicy', repo, { policy }),
    saveCoverage: ({ repo, ...upload }) => call('saveCoverage', repo, upload),
    coverage: (repo) => call('coverage', repo, {}),
    close: async () => {},
  };
}

/** A message is cut before it leaves, and after its way of failing has been read from the whole of it. */
function toSent(given: NewRun): Omit<NewRun, 'repo'> {
  try {
    const { repo: _, results, ...run } = storableRun(given);
    return {
      ...run,
      results: results.map((result) => {
        if (!result.message) return result;
        const hasWay = isFailure(result.outcome) || result.passedAfterRetry;
        return {
          ...result,
          way: hasWay ? wayIn(result) : undefined,
          message: storableMessage(result.message),
        };
      }),
    };
  } catch (error) {
    throw new ThresherError('store_failed', `The run cannot be sent: ${messageOf(error)}.`, { cause: error });
  }
}

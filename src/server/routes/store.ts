// The store, for thresher's own clients. The repository always comes from the path, never from the body.
import { messageOf } from '../../model/errors.ts';
import { checkRecording } from '../../store/packed-traces.ts';
import { type AnswerOf, CALLS, type CallName, type RequestOf } from '../../store/remote/calls.ts';
import { isBranchScope } from '../../store/store.ts';
import { isUpkeep } from '../../triage/quarantine.ts';
import { Refusal } from '../refusal.ts';
import { demand, notAfterNow, PROJECT, type Route, type Visit } from '../route.ts';

type Handlers = {
  [Name in CallName]: (
    request: RequestOf<Name>,
    visit: Visit<unknown, unknown>,
  ) => AnswerOf<Name> extends null ? Promise<void> : Promise<Readonly<AnswerOf<Name>> | undefined>;
};

/** How many times the limit on a body a recording may unpack to. Its edges pack to about a tenth of their size. */
const MOST_UNPACKED_IN_BODIES = 10;

const HANDLERS: Handlers = {
  async saveRun({ run }, { store, repo, grant, ignored }) {
    if (run.trusted) demand(grant, 'write-main', 'A trusted run');
    const saved = await store.saveRun({ ...run, repo, startedAt: notAfterNow(run.startedAt) });
    return { ...saved, ignored: ignored.length > 0 ? ignored : undefined };
  },
  async saveRecording({ recording }, { store, repo, grant, maxBytes }) {
    if (recording.trusted) demand(grant, 'write-main', 'A trusted recording');
    if (recording.trusted ? recording.scope !== '' : !isBranchScope(recording.scope))
      throw new Refusal(
        'invalid',
        'recording.scope must be empty for a trusted recording, and "branch NAME" for any other.',
      );
    await checkRecording(recording.packed, maxBytes * MOST_UNPACKED_IN_BODIES).catch((error: unknown) => {
      throw new Refusal('malformed', `recording.packed cannot be used: ${messageOf(error)}.`);
    });
    await store.saveRecording({ ...recording, repo, recordedAt: notAfterNow(recording.recordedAt) });
  },
  async addRechecks({ runId, byTest }, visit) {
    await checkMayAddTo(visit, runId);
    await visit.store.addRechecks(visit.repo, runId, byTest);
  },
  async saveShadowResult({ runId, result }, visit) {
    await checkMayAddTo(visit, runId);
    await visit.store.saveShadowResult(visit.repo, runId, result);
  },
  async saveQuarantine({ entries }, { store, repo, grant }) {
    const held = new Map((await store.quarantine(repo)).map((entry) => [entry.testId, entry]));
    const flaky = new Set(
      (await store.flakes({ repo })).flatMap(({ testId, trusted }) => (trusted ? testId : [])),
    );
    if (
      !entries.every((entry) => isUpkeep(entry, held.get(entry.testId), flaky.has(entry.testId), new Date()))
    )
      demand(grant, 'manage', 'A quarantine by hand');
    await store.saveQuarantine(repo, entries);
  },
  saveFlakyPolicy: ({ policy }, { store, repo }) => store.saveFlakyPolicy(repo, policy),
  saveDetections: ({ variant, tested, found }, { store, repo }) =>
    store.saveDetections(repo, variant, tested, found),
  openFailures: ({ branch, onlyTrusted }, { store, repo }) => store.openFailures(repo, branch, onlyTrusted),
  past: ({ variant, onlyTrusted }, { store, repo }) => store.past(repo, variant, onlyTrusted),
  failingOrder: ({ onlyTrusted, ...run }, { store, repo }) =>
    store.failingOrder({ ...run, repo }, onlyTrusted),
  completedCommits: ({ variant, limit }, { store, repo }) => store.completedCommits(repo, variant, limit),
  recordings: ({ key, scopes, had }, { store, repo }) => store.recordings({ ...key, repo }, scopes, had),
  shadowRuns: ({ filter }, { store, repo }) => store.shadowRuns({ ...filter, repo }),
  recentRuns: ({ filter, limit }, { store, repo }) => store.recentRuns({ ...filter, repo }, limit),
  findTests: ({ filter, text }, { store, repo }) => store.findTests({ ...filter, repo }, text),
  testHistory: ({ filter, testId, limit }, { store, repo }) =>
    store.testHistory({ ...filter, repo }, testId, limit),
  testTallies: ({ filter, testIds }, { store, repo }) => store.testTallies({ ...filter, repo }, testIds),
  resultsOf: ({ runId }, { store, repo }) => store.resultsOf(repo, runId),
  pastFailures: ({ filter, testId }, { store, repo }) => store.pastFailures({ ...filter, repo }, testId),
  failures: async ({ runIds: ids }, { store, repo }) =>
    store.failures(repo, ids.length > 0 ? await store.recentRuns({ repo, ids }, ids.length) : []),
  investigate: ({ run, id }, { store, repo }) => store.investigate({ ...run, repo }, id),
  flakes: ({ filter }, { store, repo }) => store.flakes({ ...filter, repo }),
  detections: ({ filter }, { store, repo }) => store.detections({ ...filter, repo }),
  saveCoverage: (upload, { store, repo }) => store.saveCoverage({ ...upload, repo }),
  coverage: (_, { store, repo }) => store.coverage(repo),
  quarantine: (_, { store, repo }) => store.quarantine(repo),
  flakyPolicy: (_, { store, repo }) => store.flakyPolicy(repo),
};

/** A run that is not stored yet is refused too, since its number may go to a trusted one. */
async function checkMayAddTo({ store, repo, grant }: Visit<unknown, unknown>, id: number): Promise<void> {
  const [run] = await store.recentRuns({ repo, id }, 1);
  if (!run) throw new Refusal('not_found', `${repo} has no run ${id}.`);
  if (run.trusted) demand(grant, 'write-main', 'Adding to a trusted run');
}

export const STORE_ROUTES: Route[] = Object.entries(CALLS).map(
  ([name, { summary, needs, request, answer }]) => ({
    method: 'POST',
    path: `${PROJECT}/store/${name}`,
    summary,
    needs,
    body: request,
    // Refusing would lose the results.
    isTolerant: name === 'saveRun',
    answer,
    handle: async (visit) => (await HANDLERS[name as CallName](visit.body as never, visit)) ?? null,
  }),
);

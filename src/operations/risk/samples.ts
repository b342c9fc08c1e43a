// Gathers what the model learns from: the default branch's changes, and the changes that recorded runs tested.
import { readPatches } from '../../change/log.ts';
import { readSnapshot } from '../../change/snapshot.ts';
import { treeId } from '../../checkout/checkout.ts';
import { resolveCommit } from '../../checkout/repository.ts';
import { addTo, groupBy } from '../../model/collections.ts';
import type { LoggedChange } from '../../model/logged-change.ts';
import { Blame } from '../../risk/changes/blame.ts';
import { FEATURE_NAMES, featuresOf, type Observations } from '../../risk/changes/features.ts';
import type { Sample } from '../../risk/changes/learn.ts';
import { isFix, type Ledger, MOST_FILES } from '../../risk/changes/ledger.ts';
import type { Workspace } from '../workspace.ts';
import { type JudgedRun, outcomesByCode } from './outcomes.ts';
import { keyOf, type Prediction, readMeasurements } from './records.ts';
import { replay } from './replay.ts';

export interface Gathering {
  /** Oldest first. */
  samples: Sample[];
  commits: number;
  failures: Observations['failures'];
  /** By `keyOf`, for the changes of which history can tell. */
  fixed: Map<string, boolean>;
}

/** A change that a run tested. */
interface Tested extends LoggedChange {
  base: string;
  run: JudgedRun;
}

/** The newest commits have had no time to be fixed, and would all pass for good ones. */
const UNRIPE_SHARE = 0.1;

export async function gatherSamples(
  workspace: Workspace,
  tip: string,
  runs: readonly JudgedRun[],
  predictions: readonly Prediction[],
): Promise<Gathering> {
  const tested = await changesTested(workspace, runs);
  const byCode = outcomesByCode(runs);
  const testedCodes = new Set(tested.map(({ run }) => run.code));
  // Uncommitted work is known only by what was predicted of it.
  const drafts = predictions.flatMap((one) => {
    const run = testedCodes.has(one.code) ? undefined : byCode.get(one.code);
    return run ? { ...one, run } : [];
  });
  const failures = new Map<string, number[]>();
  for (const { run, files } of [
    ...tested,
    ...drafts.map(({ run, file }) => ({ run, files: [{ path: file }] })),
  ])
    if (run.hasRegression) for (const { path } of files) addTo(failures, path, run.startedAt.getTime());
  const seen = { failures, coverage: readMeasurements(workspace.repository) };

  const ofRun = (at: number, features: number[], run: JudgedRun): Sample => ({
    source: 'recorded_runs',
    at,
    features,
    wentWrongAt: run.hasRegression ? run.startedAt.getTime() : undefined,
  });
  const fromRuns = drafts.map(({ at, features, run }) =>
    ofRun(
      at,
      FEATURE_NAMES.map((name) => features[name] ?? 0),
      run,
    ),
  );
  const waiting = groupBy(tested, ({ base }) => base);
  const ofCommit = new Map(tested.map((change) => [change.commit, change]));
  const takeRunsOn = (base: string, ledger: Ledger, next?: string): void => {
    for (const change of waiting.get(base) ?? [])
      if (change.commit !== next)
        for (const features of featuresOf(change, ledger, seen).values())
          fromRuns.push(ofRun(change.at, features, change.run));
  };

  const blame = new Blame<Sample>();
  const line: { key: string; sample: Sample }[][] = [];
  let [parent, latest] = ['', 0];
  const ledger = await replay(workspace, tip, (change, before) => {
    takeRunsOn(parent, before, change.commit);
    // Clocks and rebases put times out of order, and the order is what keeps the future out.
    latest = Math.max(latest + 1, change.at);
    const isSampled = before.size > 0 && change.files.length <= MOST_FILES;
    const run = ofCommit.get(change.commit)?.run;
    const own = new Map(
      [...(isSampled ? featuresOf(change, before, seen) : [])].map(([file, features]) => [
        file,
        run ? ofRun(latest, features, run) : { source: 'git_history' as const, at: latest, features },
      ]),
    );
    const touched = blame.rewrite(change.files, (file) => own.get(file));
    if (isFix(change)) for (const sample of touched) sample.wentWrongAt ??= latest;
    line.push(
      [...own].map(([{ path, blob = '' }, sample]) => ({ key: keyOf({ file: path, blob }), sample })),
    );
    parent = change.commit;
  });
  takeRunsOn(parent, ledger);

  const ripe = Math.ceil(line.length * (1 - UNRIPE_SHARE));
  const [old, young] = [line.slice(0, ripe).flat(), line.slice(ripe).flat()];
  const told = [...old, ...young.filter(({ sample }) => sample.wentWrongAt !== undefined)];
  const kept = [...old, ...young.filter(({ sample }) => sample.source === 'recorded_runs')];
  return {
    samples: [...kept.map(({ sample }) => sample), ...fromRuns].sort((one, other) => one.at - other.at),
    commits: line.length,
    failures,
    fixed: new Map(told.map(({ key, sample }) => [key, sample.wentWrongAt !== undefined])),
  };
}

/** One for each commit that was tested as committed, and that this clone has. */
async function changesTested(workspace: Workspace, runs: readonly JudgedRun[]): Promise<Tested[]> {
  const { repository, signal } = workspace;
  const { root } = repository;
  const tested: Tested[] = [];
  for (const [commit, alike] of groupBy(runs, (run) => run.commit)) {
    if (!commit || !(await resolveCommit(repository, commit))) continue;
    const isSure = ({ trusted, ciRunId }: JudgedRun): boolean => trusted || ciRunId !== undefined;
    const { files } = alike.every(isSure)
      ? { files: new Map() }
      : await readSnapshot(root, commit, workspace.checkout);
    const tree = treeId({ ...(await workspace.checkout), files, untracked: new Set() });
    const committed = alike.filter((run) => isSure(run) || run.tree === tree);
    const run = committed.find(({ hasRegression }) => hasRegression) ?? committed[0];
    const start = run?.baseCommit && run.baseCommit !== commit ? run.baseCommit : `${commit}^`;
    const base = run && (await resolveCommit(repository, start));
    if (!base) continue;
    await readPatches({ root, signal }, ['diff', `${base}...${commit}`], (change) => {
      if (change.files.length <= MOST_FILES)
        tested.push({ ...change, commit, base, run, at: run.startedAt.getTime() });
    });
  }
  return tested;
}

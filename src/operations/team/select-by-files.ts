// Selection for a caller with no thresher of its own, who sends the names of the changed files.
import { isSetting } from '../../change/roles.ts';
import { unique } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import type { TestCoverage } from '../../model/trace.ts';
import { Evidence } from '../../selection/listed/evidence.ts';
import { type ListedSelection, selectFromList } from '../../selection/listed/select.ts';
import { unpackRecording } from '../../store/packed-traces.ts';
import type { TeamDatabase } from '../../store/team/index.ts';

export interface FilesRequest {
  repo: string;
  changed?: readonly string[];
  tests?: readonly string[];
  /** The commit that the change starts from. Only what was measured on it then counts. */
  base?: string;
  branch?: string;
}

export async function selectByFiles(database: TeamDatabase, request: FilesRequest): Promise<ListedSelection> {
  const { repo, base, branch } = request;
  const { store } = database;
  const changed = request.changed && unique(request.changed);
  const [coverage, traces, main] = await Promise.all([
    store.coverage(repo).then((suites) => suites.map((packed) => unpackRecording<TestCoverage>(packed))),
    database.trustedRecordings(repo, base),
    database.defaultBranch(repo),
  ]);
  const evidence = new Evidence(changed ?? []);
  for (const suite of coverage) evidence.addCoverage(suite, base);
  const doubts: string[] = [];
  try {
    for (const recordings of traces) evidence.addTraces(recordings.map((packed) => unpackRecording(packed)));
  } catch (error) {
    doubts.push(`A recording cannot be used: ${messageOf(error)}.`);
  }
  const isMeasured =
    base === undefined || traces.length > 0 || coverage.some(({ commits }) => commits.includes(base));
  if (!isMeasured) doubts.push(`No coverage or trace was recorded on the base ${base}.`);

  const failing = [
    ...(main === undefined ? [] : await store.openFailures(repo, main, true)),
    ...(branch === undefined ? [] : await store.openFailures(repo, branch)),
  ];
  return selectFromList({
    changed,
    tests: request.tests,
    evidence,
    failing: failing.map(({ testId }) => testId),
    isSetting,
    doubts,
  });
}

// Selection for a caller with no thresher of its own, who sends the names of the changed files.
import { isWorkflow, roleOf } from '../../change/roles.ts';
import { languageOfManifest } from '../../languages/index.ts';
import { unique } from '../../model/collections.ts';
import { CONFIG_FILES } from '../../model/config.ts';
import { messageOf } from '../../model/errors.ts';
import { baseName } from '../../model/paths.ts';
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

const RUNNER_SETTINGS =
  /^(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|(?:jest|vitest|vite|playwright)\.(?:[\w-]+\.)?(?:config|setup|workspace)\.[\w.]+|\.mocharc\.\w+)$/;

export async function selectByFiles(database: TeamDatabase, request: FilesRequest): Promise<ListedSelection> {
  const { repo, base, branch } = request;
  const { store } = database;
  const changed = request.changed && unique(request.changed);
  const [coverage, traces, main] = await Promise.all([
    database.readCoverage(repo),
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

function isSetting(path: string): boolean {
  return (
    isWorkflow(path) ||
    CONFIG_FILES.includes(path) ||
    RUNNER_SETTINGS.test(baseName(path)) ||
    languageOfManifest(path) !== undefined ||
    roleOf(path, { isDeclaredGenerated: () => false, suites: [] }) === 'tooling'
  );
}

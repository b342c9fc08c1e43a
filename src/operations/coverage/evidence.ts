// Holds uploaded coverage against the checkout, to see how much of it still speaks.
import { type ChangeRequest, changedPaths, describeChanges, doubtAbout } from '../../change/change.ts';
import { compareFinely } from '../../change/comparison.ts';
import { isSetting } from '../../change/roles.ts';
import { readSnapshot } from '../../change/snapshot.ts';
import { languageOf } from '../../languages/index.ts';
import { groupBy } from '../../model/collections.ts';
import { isDocument } from '../../model/test-side.ts';
import type { TestCoverage } from '../../model/trace.ts';
import type { CoverageEvidence, Drift } from '../../selection/by-coverage.ts';
import { unpackRecording } from '../../store/packed-traces.ts';
import type { Survey } from '../survey.ts';

/** Each costs a comparison. Tests of any other commit are not spared. */
const MOST_COMMITS = 3;

export async function loadCoverage(
  survey: Survey,
  packed: readonly Uint8Array[],
  comparing: Omit<ChangeRequest, 'base'>,
): Promise<CoverageEvidence> {
  const suites = packed.map((bytes) => unpackRecording<TestCoverage>(bytes));
  const counts = [
    ...groupBy(
      suites.flatMap(({ commits }) => commits),
      String,
    ),
  ].sort(([, one], [, other]) => other.length - one.length);
  const drifts = new Map<string, Drift>();
  for (const [commit] of counts.slice(0, MOST_COMMITS)) {
    const drift = /^[\da-f]{7,64}$/i.test(commit) && (await driftFrom(commit, survey, comparing));
    if (drift) drifts.set(commit, drift);
  }
  const keepsResults = (file: string): boolean => {
    const language = survey.checkout.files.has(file) ? languageOf(file) : undefined;
    const anatomy = language && survey.sources.anatomy(language, file);
    return !anatomy || Boolean(anatomy.wraps?.length) || anatomy.routines.some(({ keeps }) => keeps);
  };
  return { suites, drifts, keepsResults };
}

async function driftFrom(
  commit: string,
  survey: Survey,
  comparing: Omit<ChangeRequest, 'base'>,
): Promise<Drift | undefined> {
  const { repository, checkout } = survey;
  const base = await readSnapshot(repository.root, commit, Promise.resolve(checkout));
  const changed = changedPaths(base, checkout);
  if (base.unfetched.length > 0 || doubtAbout(base, checkout, changed)) return undefined;
  const request = { ...comparing, base };
  const changes = (await describeChanges(request, changed)).filter(
    ({ path, role }) => !isDocument(path) && !(role === 'generated' && checkout.untracked.has(path)),
  );
  const { edits } = await compareFinely(request, changes);
  const isInBodies = changes.every(({ path, status }) => {
    const edit = edits.get(path);
    if (!edit || status !== 'edited' || isSetting(path)) return false;
    return !edit.load && edit.steps.length + edit.doubts.length === 0;
  });
  return { paths: changes.map(({ path }) => path), isInBodies };
}

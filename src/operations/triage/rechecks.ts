// Settles failures by running them again: alone, then in their original order, and for --verify on the base.
import { addTo } from '../../model/collections.ts';
import type { TestName, TestResult } from '../../model/result.ts';
import type { Dossier, Failure, Recheck, Verdict } from '../../model/triage.ts';
import { counted, listed } from '../../model/wording.ts';
import { outcomeIn } from '../../triage/counterparts.ts';
import { countFailedAgain, countRechecks, judge, triesFor } from '../../triage/judge.ts';
import { runGiven } from '../run/given.ts';
import { experiment, type RerunSetting } from './experiments.ts';
import type { Scene } from './scene.ts';

/** A failure under examination. Its dossier holds this examination's rechecks alone. */
export interface Suspect extends TestName {
  dossier: Dossier;
}

const MOST_TESTS = 20;
const FIRST_TO_SETTLE: readonly Verdict[] = ['unknown', 'new_regression', 'pre_existing', 'flaky'];

/** By test. @param results all of the run's, in their order */
export async function recheck(
  rerunning: RerunSetting,
  scene: Scene,
  results: readonly TestResult[],
  failures: readonly Failure[],
): Promise<Map<string, Recheck[]>> {
  const suspects = suspectsAmong(rerunning, failures);
  if (suspects.length === 0) return new Map();
  const company = results.map(({ id, file }) => ({ id, file }));
  const holds = await experiment(rerunning, async (survey) => {
    await rerun({ ...rerunning, survey }, suspects, company);
    const stubborn = suspects.filter(
      ({ dossier }) => !hasPassedInOrder(dossier) && countFailedAgain(dossier) >= triesFor(dossier),
    );
    const doubtful = stubborn.filter(
      ({ dossier }) => judge(dossier).verdict !== 'new_regression' || judge(dossier).confidence !== 'high',
    );
    if (rerunning.verify && doubtful.length > 0)
      await (await import('./on-base.ts')).runOnBase({ ...rerunning, survey }, scene, doubtful, company);
  });
  return new Map(holds ? suspects.map(({ id, dossier }) => [id, dossier.rechecks]) : []);
}

function suspectsAmong(rerunning: RerunSetting, failures: readonly Failure[]): Suspect[] {
  const { verify, rerunVerdicts = ['unknown'], rerunMaxTests: most = MOST_TESTS, warnings } = rerunning;
  const byVerdict = new Map<Verdict, Suspect[]>();
  for (const { testId, dossier } of new Map(failures.map((failure) => [failure.testId, failure])).values()) {
    const { verdict, confidence } = judge(dossier);
    // History may be sure of a regression that is only a test's first flake.
    const isOpen = verify
      ? (confidence !== 'high' || verdict === 'new_regression') &&
        dossier.rechecks.every(({ setting }) => setting !== 'base')
      : rerunVerdicts.includes(verdict) && !dossier.bar;
    if (isOpen)
      addTo(byVerdict, verdict, { id: testId, file: dossier.file, dossier: { ...dossier, rechecks: [] } });
  }
  const suspects = FIRST_TO_SETTLE.flatMap((verdict) => byVerdict.get(verdict) ?? []);
  if (suspects.length > most)
    warnings.push(
      `Only ${most} of ${counted(suspects.length, 'failure')} are run again. --rerun-max-tests allows more.`,
    );
  return suspects.slice(0, most);
}

async function rerun(
  rerunning: RerunSetting,
  suspects: readonly Suspect[],
  company: readonly TestName[],
): Promise<void> {
  const { survey, args, verify, rerunUnknown = 0, warnings, log } = rerunning;
  const lost = new Set<Suspect>();
  const isOpen = (suspect: Suspect): boolean => {
    const { dossier } = suspect;
    const tries = Math.max(rerunUnknown, verify ? triesFor(dossier) : 0);
    return !lost.has(suspect) && !hasPassedInOrder(dossier) && countFailedAgain(dossier) < tries;
  };
  for (let open = suspects.filter(isOpen); open.length > 0; open = suspects.filter(isOpen)) {
    const alone = open.filter(({ dossier }) => !needsCompany(dossier));
    const asked = alone.length > 0 ? alone : open;
    log?.(
      `Running ${counted(asked.length, 'failed test')} again${alone.length > 0 ? '' : ', in the original order'}.`,
    );
    const { results, shortfalls } = await runGiven(survey, alone.length > 0 ? alone : company, () => args);
    const ran = new Set(results.map(({ id }) => id));
    const setting = alone.length === 0 || company.every(({ id }) => ran.has(id)) ? 'in order' : 'alone';
    const silent = asked.filter((suspect) => {
      const outcome = outcomeIn(results, suspect, suspect.dossier.way);
      if (outcome) suspect.dossier.rechecks.push({ setting, outcome });
      else lost.add(suspect);
      return !outcome;
    });
    if (silent.length > 0)
      warnings.push(
        [
          `The re-run has no result for ${listed(silent.map(({ id }) => id))}, so the verdict stands.`,
          ...shortfalls,
        ].join(' '),
      );
  }
}

/** Alone it ends otherwise than it did, so only the original order can tell. */
export function needsCompany(dossier: Dossier): boolean {
  return countRechecks(dossier, ['alone'], 'passed', 'failed otherwise') > 0;
}

function hasPassedInOrder(dossier: Dossier): boolean {
  return countRechecks(dossier, ['in order'], 'passed') > 0;
}

// Gives a failure its verdict. The first rule that holds decides; docs/triage.md lists them.
import type { BaseResult, Confidence, Dossier, Recheck, Verdict } from '../model/triage.ts';
import { counted } from '../model/wording.ts';

export interface Judgement {
  verdict: Verdict;
  confidence: Confidence;
  /** The one that decided comes first. */
  reasons: string[];
}

type Rule = (dossier: Dossier) => Judgement | undefined;

const RULES: readonly Rule[] = [passedHere, triedOnBase, brokenOnBase, brokenByChange, flakedBefore];

export function judge(dossier: Dossier): Judgement {
  let judgement: Judgement | undefined;
  for (const rule of RULES) judgement ??= rule(dossier);
  judgement ??= ruling('unknown', 'low', baseNote(dossier.base), dossier.link.reason);
  return { ...judgement, reasons: [...judgement.reasons, ...sideNotes(dossier, judgement.verdict)] };
}

/** How often a test must fail in a row before that is taken for more than chance. */
export function triesFor(dossier: Dossier): number {
  return mayFlakeThisWay(dossier) ? 10 : 4;
}

export function countRechecks(
  { rechecks }: Dossier,
  settings: readonly Recheck['setting'][],
  ...outcomes: Recheck['outcome'][]
): number {
  return rechecks.filter(({ setting, outcome }) => settings.includes(setting) && outcomes.includes(outcome))
    .length;
}

function passedHere(dossier: Dossier): Judgement | undefined {
  const { bar, sameContent } = dossier;
  if (bar) return undefined;
  if (countRechecks(dossier, ['in order'], 'passed') > 0)
    return ruling('flaky', 'high', 'it passed when it was run again in its original order');
  if (!sameContent || sameContent.company === 'fewer') return undefined;
  const reason = `it passed on the same content in run ${sameContent.runId}`;
  return sameContent.company === 'same'
    ? ruling('flaky', 'high', reason)
    : ruling('flaky', 'medium', `${reason}, where more tests ran beside it`);
}

function triedOnBase(dossier: Dossier): Judgement | undefined {
  const onBase = (outcome: Recheck['outcome']): number => countRechecks(dossier, ['base'], outcome);
  const { link } = dossier;
  const [passes, failures] = [onBase('passed'), onBase('failed')];
  if (onBase('absent') > 0) return ruling('new_regression', 'high', 'the base has no such test', link.reason);
  if (passes > 0) {
    const confidence = link.reach === 'none' || failures > 0 ? 'medium' : 'high';
    return ruling('new_regression', confidence, 'it passed when it was run on the base', link.reason);
  }
  // Cut short, the runs on the base may all have met a flake.
  if (failures + onBase('failed otherwise') < triesFor(dossier)) return undefined;
  return failures > 0
    ? ruling('pre_existing', 'high', `it failed in the same way in ${counted(failures, 'run')} on the base`)
    : ruling('new_regression', 'low', 'on the base it fails in another way', link.reason);
}

function brokenOnBase(dossier: Dossier): Judgement | undefined {
  const { base, link } = dossier;
  if (base?.outcome !== 'failed') return undefined;
  // The base may only have flaked, and the change have broken the test for good.
  if (link.reach !== 'none' && dossier.flakes.sameWay > 0)
    return ruling('unknown', 'low', `${flakeNote(dossier)}; re-run to tell`, baseNote(base), link.reason);
  return ruling('pre_existing', base.streak > 1 ? 'high' : 'medium', baseNote(base));
}

function brokenByChange(dossier: Dossier): Judgement | undefined {
  const { base, link, bar } = dossier;
  if (base?.outcome !== 'passed' || link.reach === 'none' || link.reach === 'unknown') return undefined;
  const mayFlake = !bar && mayFlakeThisWay(dossier);
  if (mayFlake && countFailedAgain(dossier) < triesFor(dossier))
    return ruling('unknown', 'low', `${flakeNote(dossier)}; re-run to tell`, link.reason, baseNote(base));
  const isSure = link.reach === 'direct' && base.isCurrent;
  const confidence = link.reach === 'possible' ? 'low' : isSure ? 'high' : 'medium';
  return ruling('new_regression', confidence, link.reason, baseNote(base));
}

function flakedBefore(dossier: Dossier): Judgement | undefined {
  const { link, bar, flakes } = dossier;
  if (bar || link.reach !== 'none' || !mayFlakeThisWay(dossier) || isOrderDependent(dossier))
    return undefined;
  if (countFailedAgain(dossier) >= triesFor(dossier)) return undefined;
  const isSure = flakes.sameWay > 1 && link.isTraced;
  const confidence = isSure ? 'high' : flakes.sameWay > 0 || dossier.isListed ? 'medium' : 'low';
  return ruling('flaky', confidence, flakeNote(dossier), link.reason);
}

/** Once the ways in which a test flakes are known, being listed excuses no other. */
function mayFlakeThisWay({ flakes, isListed }: Dossier): boolean {
  return flakes.sameWay > 0 || (flakes.otherWay === 0 && (isListed || flakes.unknownWay > 0));
}

/** Among all the tests once it has passed alone, and else however it ran. */
export function countFailedAgain(dossier: Dossier): number {
  const hasPassedAlone = countRechecks(dossier, ['alone'], 'passed') > 0;
  const settings = hasPassedAlone ? (['in order'] as const) : (['alone', 'in order'] as const);
  return countRechecks(dossier, settings, 'failed', 'failed otherwise');
}

function isOrderDependent(dossier: Dossier): boolean {
  return countRechecks(dossier, ['alone'], 'passed') > 0 && countFailedAgain(dossier) > 0;
}

function baseNote(base: BaseResult | undefined): string {
  if (!base) return 'the default branch has no result for it at or before the base';
  const commit = base.commit?.slice(0, 7) ?? `run ${base.runId}`;
  return {
    passed: `it passed on the default branch at ${commit}`,
    failed: `it has failed in the same way on the default branch since ${commit} (${counted(base.streak, 'run')})`,
    'failed otherwise': `it fails on the default branch at ${commit}, but in another way`,
    skipped: `it was skipped on the default branch at ${commit}`,
  }[base.outcome];
}

function flakeNote({ flakes, isListed }: Dossier): string {
  const within = flakes.windowDays > 0 ? ` in ${counted(flakes.windowDays, 'day')}` : '';
  if (flakes.sameWay > 0) return `it has flaked in this way ${counted(flakes.sameWay, 'time')}${within}`;
  return isListed
    ? 'it is listed in known_flaky'
    : `it has passed on a retry ${counted(flakes.unknownWay, 'time')}${within}`;
}

/** What did not decide, but a reader would ask about. */
function sideNotes(dossier: Dossier, verdict: Verdict): string[] {
  const { bar, flakes, sameContent } = dossier;
  if (passedHere(dossier)) return [];
  const again = countFailedAgain(dossier);
  const passes = countRechecks(dossier, ['alone', 'in order'], 'passed');
  const notes = [
    isOrderDependent(dossier) &&
      `it passes alone, but failed again in its original order (${counted(again, 'time')})`,
    passes === 0 && again > 0 && `it failed again in ${counted(again, 're-run')}`,
    passes > 0 && again === 0 && !bar && 'it passed alone, but was not run again in its original order',
    sameContent?.company === 'fewer' &&
      `it passed on the same content in run ${sameContent.runId}, but not after the same tests as here`,
    flakes.otherWay > 0 && flakes.sameWay === 0 && 'it has flaked before, but never in this way',
    verdict === 'unknown' && bar === 'build error' && 'a build error is never flaky',
    verdict === 'unknown' &&
      bar === 'most tests failed' &&
      'most tests of the run failed, which is never flaky',
  ];
  return notes.filter((note) => typeof note === 'string');
}

function ruling(verdict: Verdict, confidence: Confidence, ...reasons: string[]): Judgement {
  return { verdict, confidence, reasons };
}

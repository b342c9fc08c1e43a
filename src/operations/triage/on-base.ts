// Runs failing tests on the base commit, in a scratch copy.
import { languageOf } from '../../languages/index.ts';
import type { Language } from '../../languages/language.ts';
import { altersBehaviour, type FileChange } from '../../model/change.ts';
import { addTo } from '../../model/collections.ts';
import { isFailure, type TestName } from '../../model/result.ts';
import type { Recheck } from '../../model/triage.ts';
import { counted, listed } from '../../model/wording.ts';
import { outcomeIn } from '../../triage/counterparts.ts';
import { triesFor } from '../../triage/judge.ts';
import { inLab, type Lab } from '../audit/lab.ts';
import type { RerunSetting } from './experiments.ts';
import { needsCompany, type Suspect } from './rechecks.ts';
import { type Scene, workspaceOf } from './scene.ts';

type Outcomes = Map<Suspect, Recheck['outcome'][]>;

export async function runOnBase(
  rerunning: RerunSetting,
  { survey: { base }, changes = [], unguided }: Scene,
  suspects: readonly Suspect[],
  company: readonly TestName[],
): Promise<void> {
  const { survey, args, warnings, log = () => {} } = rerunning;
  if (base.commit === undefined || (unguided && !unguided.isEmpty)) {
    warnings.push(
      `Nothing is run on the base, because ${'problem' in base ? base.problem : unguided?.reason}.`,
    );
    return;
  }
  log(
    `Running ${counted(suspects.length, 'failed test')} on the base, ${base.commit.slice(0, 7)}, in a scratch copy.`,
  );
  await inLab({ args, log }, workspaceOf(survey), async (lab) => {
    await lab.copy.commitAll(survey.repository, survey.checkout);
    await lab.copy.reset(base.commit);
    const tried = await tryOnBase(lab, suspects, company, warnings);
    const hasFailed = (suspect: Suspect): boolean => !tried.get(suspect)?.some(isDecisive);
    const doubted = await doubtedAmong(lab, [...tried.keys()].filter(hasFailed), changes, warnings);
    for (const [suspect, outcomes] of tried)
      if (!doubted.includes(suspect))
        suspect.dossier.rechecks.push(...outcomes.map((outcome) => ({ setting: 'base' as const, outcome })));
  });
}

/** One such outcome shows that the change is to blame, whereas a failure may be a flake. */
function isDecisive(outcome: Recheck['outcome']): boolean {
  return outcome === 'passed' || outcome === 'absent';
}

/** Runs each until an outcome is decisive, or it has failed too often for chance. */
async function tryOnBase(
  lab: Lab,
  suspects: readonly Suspect[],
  company: readonly TestName[],
  warnings: string[],
): Promise<Outcomes> {
  const tried: Outcomes = new Map(suspects.map((suspect) => [suspect, []]));
  const isOpen = (suspect: Suspect): boolean => {
    const own = tried.get(suspect);
    return own !== undefined && !own.some(isDecisive) && own.length < triesFor(suspect.dossier);
  };
  for (let round = 0, open = [...suspects]; open.length > 0; round++, open = open.filter(isOpen)) {
    // A test may fail alone for want of the tests before it, so one round has them all.
    const isInOrder = round === 1 || open.some(({ dossier }) => needsCompany(dossier));
    for (const [suspect, outcome] of await outcomesOf(lab, open, isInOrder ? company : open)) {
      if (outcome) {
        addTo(tried, suspect, outcome);
      } else {
        tried.delete(suspect);
        warnings.push(`${suspect.id} could not be run on the base, so its verdict stands.`);
      }
    }
  }
  return tried;
}

async function outcomesOf(
  { trial, copy }: Lab,
  suspects: readonly Suspect[],
  tests: readonly TestName[],
): Promise<Map<Suspect, Recheck['outcome'] | undefined>> {
  const { results } = await trial({ tests: { given: tests.map(({ id, file }) => ({ id, file })) } });
  await copy.reset();
  const hasEnded = !results.some(({ file, outcome }) => file === undefined && isFailure(outcome));
  const isAbsent = ({ id, file }: Suspect): boolean =>
    hasEnded && file !== undefined && !results.some((result) => result.id === id || result.id === file);
  return new Map(
    suspects.map((suspect) => [
      suspect,
      outcomeIn(results, suspect, suspect.dossier.way) ?? (isAbsent(suspect) ? 'absent' : undefined),
    ]),
  );
}

/** A failure on the base excuses the change only if the copy really ran without the change. */
async function doubtedAmong(
  lab: Lab,
  failing: readonly Suspect[],
  changes: readonly FileChange[],
  warnings: string[],
): Promise<Suspect[]> {
  const reached = failing.filter(({ dossier }) => dossier.link.reach !== 'none');
  const doubt = (doubted: readonly Suspect[], why: string): Suspect[] => {
    if (doubted.length > 0)
      warnings.push(
        `That ${listed(doubted.map(({ id }) => id))} failed on the base proves nothing, because ${why}.`,
      );
    return [...doubted];
  };
  const manifest = changes.find((change) => change.manifest && altersBehaviour(change));
  if (manifest)
    return doubt(reached, `${manifest.path} changed, and the copy has the packages that are installed now`);

  const broken = new Map<string, string>();
  for (const { path: changed } of changes.filter(({ path }) => lab.targets.isSource(path))) {
    const maker = await (languageOf(changed) as Language).faultMaker();
    // A test may never come to load the changed file, and still have its package from the copy.
    for (const path of [changed, ...(maker.gatesOf?.(changed) ?? [])]) {
      const content = lab.copy.read(path);
      if (content) broken.set(path, maker.failingAtLoad(content.toString()));
    }
  }
  if (broken.size === 0 || reached.length === 0) return [];
  await lab.copy.write(broken);
  const found = await outcomesOf(lab, reached, reached);
  return doubt(
    reached.filter((suspect) => found.get(suspect) === 'failed'),
    'it does not load the changed sources from the copy. They may be installed or built elsewhere',
  );
}

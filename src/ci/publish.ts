// Makes a step's findings known: as outputs, a summary, the comment and the exit status.
import { join } from 'node:path';
import { keepComment } from '../hosts/threads.ts';
import { EXIT, messageOf } from '../model/errors.ts';
import type { Reruns } from '../operations/triage/report.ts';
import { digest, writeAtomically } from '../system/files.ts';
import { type Findings, findingsOf, objectionsTo } from './findings.ts';
import { portable } from './handoff.ts';
import type { Outputs } from './host.ts';
import { type Leg, type Selected, writeLeg } from './leg.ts';
import { COMMENT, type Page, renderPage, SUMMARY } from './page.ts';
import type { Stage } from './stage.ts';

interface Publication extends Pick<Page, 'findings' | 'isRollup' | 'notes'> {
  /** The summary's name as a file. */
  file: string;
  comments: boolean;
  /** Other jobs run the tests. */
  isForOthers?: boolean;
}

/** @returns the summary's path */
export async function publish(
  stage: Stage,
  { file, comments, isForOthers, ...content }: Publication,
): Promise<string> {
  const { host, caller, narrator } = stage;
  const { job, thread } = host;
  const page = { ...content, job, runPage: stage.runPage };
  const [path, summary] = [join(host.folder, file), renderPage(page, SUMMARY)];
  writeAtomically(path, summary);
  host.showSummary?.(summary);
  if (!comments || !thread) return path;
  // A rollup takes over the comment of a matrix, or of a job that only selects.
  const isOfWorkflow = content.isRollup || job.slot.total > 1 || isForOthers;
  const subject = isOfWorkflow
    ? job.workflow
    : JSON.stringify([job.workflow, job.slot.job, stage.leg.directory]);
  const comment = {
    marker: `<!-- thresher ${digest(subject)} -->`,
    body: renderPage(page, COMMENT),
    commit: job.commit,
  };
  await keepComment(thread, comment, { signal: caller.signal, log: narrator.say }).then(
    (done) =>
      narrator.say(
        done === 'stale'
          ? 'The comment is left alone, because there are newer commits.'
          : `The comment is ${done}.`,
      ),
    (error: unknown) => stage.warn(`The comment was not written. ${messageOf(error)}`),
  );
  return path;
}

/** For a job that has run tests. */
export function handOver(stage: Stage, leg: Leg, reruns: Reruns = { tests: 0, passed: 0 }): Findings {
  const { name, file } = writeLeg(stage.host.legs.own, leg);
  stage.setOutputs({
    'leg-name': name,
    'leg-file': file,
    'rerun-tests': reruns.tests,
    'rerun-passed': reruns.passed,
  });
  return findingsOf([leg]);
}

export function failsGate({ inputs, isTokenless }: Stage, leg: Leg): boolean {
  return objectionsTo(findingsOf([leg]), inputs, isTokenless).length > 0;
}

/** Publishes the verdicts and applies `fail-on`. @returns the exit status that the gate asks for */
export async function concludeStep(
  stage: Stage,
  findings: Findings,
  how: Pick<Publication, 'comments' | 'isRollup'> & { isQuiet?: boolean },
): Promise<number> {
  const { inputs, isTokenless, host, narrator } = stage;
  const objections = objectionsTo(findings, inputs, isTokenless);
  const verdict = `fail-on fails this step: ${objections.join('; ')}.`;
  if (isTokenless && inputs.failOn?.length)
    stage.warn(
      'This job has no token, so fail-on goes by the checkout alone, and lets unavailable verdicts pass.',
    );
  const notes = objections.length > 0 ? [`**${verdict}**`] : [];
  const report = how.isQuiet
    ? ''
    : portable(await publish(stage, { ...how, findings, notes, file: 'failures.md' }), stage);
  stage.setOutputs({ ...verdictOutputs(findings, how.isQuiet), report });
  if (objections.length === 0) return EXIT.done;
  if (host.annotate) host.annotate('error', verdict);
  else narrator.say(verdict, 'red');
  return EXIT.finding;
}

export function selectionOutputs({
  mode,
  reason,
  selected,
  total,
  left_out_count,
  is_shadow,
}: Selected): Outputs {
  return {
    mode,
    reason,
    selected,
    total,
    'budget-limited': left_out_count > 0,
    'budget-left-out': left_out_count,
    'shadow-run': is_shadow,
  };
}

function verdictOutputs({ counts, gaps, verdictCounts, shadow }: Findings, isQuiet = false): Outputs {
  return {
    'verdicts-available': !isQuiet && counts !== undefined && gaps.length === 0,
    counts: JSON.stringify(verdictCounts),
    ...Object.fromEntries(
      Object.entries(verdictCounts).map(([verdict, count]) => [`count-${verdict.replace('_', '-')}`, count]),
    ),
    ...(shadow && { 'shadow-caught': shadow.caught, 'shadow-missed': shadow.misses.length }),
  };
}

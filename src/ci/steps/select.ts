import { mkdirSync } from 'node:fs';
import { unique } from '../../model/collections.ts';
import { clauseOf, EXIT, messageOf } from '../../model/errors.ts';
import { MOST_KEPT_OF_A_SELECTION } from '../../model/run-selection.ts';
import { type SelectionReport, select } from '../../operations/select/index.ts';
import { startsNoRunner } from '../../operations/select/script.ts';
import { writeAtomically } from '../../system/files.ts';
import { redact } from '../../system/secrets.ts';
import { shellQuote } from '../../system/shell.ts';
import { findingsOf } from '../findings.ts';
import { type Handoff, leaveHandoff, notingItsEnd, type Places, placesOf, portable } from '../handoff.ts';
import { toSelected } from '../leg.ts';
import { publish, selectionOutputs } from '../publish.ts';
import { openCheckout, type Stage } from '../stage.ts';

/** Linux refuses a longer variable, and that is how the command reaches the test step. */
const LONGEST_INLINE = 100_000;
/** A job that runs the command whatever the mode must not pass with no test run. */
const NO_COMMAND =
  "echo 'thresher could not select. Run your full suite where has-command is false.' >&2; false";

/** Whatever goes wrong, the mode is `full` and the step passes. */
export async function selectStep(stage: Stage): Promise<number> {
  const { host, inputs } = stage;
  const places = placesOf(stage);
  mkdirSync(places.junit, { recursive: true });
  const { handoff, command } = await choose(stage, places).catch((error: unknown) => {
    if (stage.caller.signal.aborted) throw error;
    stage.warn(`Every test has to run. ${messageOf(error)}`);
    return {
      handoff: everything(`selection failed: ${clauseOf(error)}`),
      command: NO_COMMAND,
    };
  });
  leaveHandoff(places, handoff);
  writeAtomically(places.command, `${command}\n`);
  const file = portable(places.command, stage);
  const isInline = Buffer.byteLength(command) <= LONGEST_INLINE && redact(command) === command;
  stage.setOutputs({
    ...selectionOutputs(handoff.selection),
    command: isInline ? command : `sh ${shellQuote(file)}`,
    'command-file': file,
    'has-command': command !== NO_COMMAND,
    'junit-dir': portable(places.junit, stage),
  });
  await publish(stage, {
    findings: findingsOf([{ ...stage.leg, selection: handoff.selection }]),
    notes: [],
    file: 'select.md',
    isForOthers: host.hasSeparateJobs || (inputs.plan !== undefined && !inputs.shard),
    comments: inputs.comment ?? host.job.slot.index === 1,
  });
  return EXIT.done;
}

async function choose(stage: Stage, places: Places): Promise<{ handoff: Handoff; command: string }> {
  const { order, budget, shadow, shard, plan } = stage.inputs;
  const { hasSeparateJobs } = stage.host;
  const { workspace, placing } = await openCheckout(stage);
  const report = await select(
    {
      ...placing,
      order,
      budget,
      shadow,
      shard,
      // It carries a shadow run's selection to `record`, whatever the machine and the variant.
      plan: plan ?? (shard ? undefined : places.plan),
      junitDir: portable(places.junit, stage),
      runsElsewhere: hasSeparateJobs,
    },
    workspace,
  );
  stage.narrator.selection(report);
  const isElsewhere = stage.leg.directory !== '' && !hasSeparateJobs;
  const script = isElsewhere
    ? `(cd ${shellQuote(workspace.cwd)} && {\n${report.command}\n})`
    : report.command;
  return {
    handoff: toHandoff(report),
    command: notingItsEnd(script, portable(places.ending, stage)),
  };
}

function toHandoff(report: SelectionReport): Handoff {
  const { tests, command } = report;
  return {
    selection: toSelected(report),
    files: unique(tests.map(({ file }) => file)),
    wholeFiles: tests.flatMap(({ file, name }) => (name === undefined ? file : [])),
    changedFiles: report.changed_files.slice(0, MOST_KEPT_OF_A_SELECTION),
    isIdle: startsNoRunner(command),
  };
}

function everything(reason: string): Handoff {
  const nothing = { selected: 0, total: 0, test_count: 0, left_out_count: 0, tests: [], left_out: [] };
  const selection = { ...nothing, mode: 'full' as const, reason, time_saved_s: null, is_shadow: false };
  return { selection, files: [], wholeFiles: [], changedFiles: [], isIdle: false };
}

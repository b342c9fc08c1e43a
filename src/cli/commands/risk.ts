import type { Command } from 'commander';
import { counted, duration, grouped } from '../../model/wording.ts';
import type { Scorecard } from '../../operations/risk/outcomes.ts';
import type { RiskReport } from '../../operations/risk/predict.ts';
import type { Training } from '../../operations/risk/train.ts';
import { plainTable } from '../table.ts';
import { print, printJson, tell, warn } from '../terminal.ts';
import { toName } from '../values.ts';
import { addRepoOption, inWorkspace } from '../workspace.ts';

interface Options {
  base?: string;
  repo?: string;
  json?: boolean;
}

export function registerRisk(program: Command): void {
  const risk = addRepoOption(program.command('risk'))
    .description("Rank the change's files by the chance that they will need a fix or break a test")
    .option('--base <ref>', 'compare with the merge base of this ref (default: the default branch)', toName)
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExamples:\n  thresher risk train\n  thresher risk --base origin/main')
    .action(async ({ json, ...request }: Options) => {
      const report = await inWorkspace(async (workspace) =>
        (await import('../../operations/risk/predict.ts')).predictRisk(request, workspace),
      );
      if (json) printJson(report);
      else printRisks(report);
      tellDoubts(report, report.track_record);
    });
  risk
    .command('train')
    .description("Learn from this repository's history and its recorded runs")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', '\nExample:\n  thresher risk train --json')
    .action(async () => {
      const { json, repo } = risk.opts<Options>();
      const training = await inWorkspace(async (workspace) =>
        (await import('../../operations/risk/train.ts')).trainRisk({ repo }, workspace),
      );
      if (json) printJson(training);
      else printTraining(training);
      tellDoubts(training, training.predictions);
    });
}

function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

function printRisks({ predictions, usual_probability }: RiskReport): void {
  if (predictions.length === 0) return void tell('The change edits no source file.');
  const rows = predictions.map(({ file, predicted_risk_probability: chance, causes }) => ({
    RISK: percent(chance),
    FILE: file,
    WHY: causes.join('; '),
  }));
  print(plainTable(rows));
  tell(`The usual change to a file here has a risk of ${percent(usual_probability)}.`);
}

function printTraining({
  samples_by_source: sources,
  positive_count,
  held_out,
  commits,
  duration_s,
}: Training): void {
  const rankers = { 'the model': held_out.model, 'lines added': held_out.lines_added };
  const rows = Object.entries(rankers).flatMap(([name, metrics]) =>
    metrics
      ? { 'RANKED BY': name, AUC: metrics.auc.toFixed(3), 'FOUND IN THE TOP FIFTH': percent(metrics.recall) }
      : [],
  );
  if (rows.length > 0) print(plainTable(rows));
  tell(
    `Learnt in ${duration(duration_s * 1000)} from ${counted(sources.git_history, 'file change')} in ${counted(commits, 'commit')} and ${grouped(sources.recorded_runs)} in recorded runs, of which ${grouped(positive_count)} went wrong.`,
  );
  tell(
    `Held out: the ${grouped(held_out.samples)} since ${held_out.from.slice(0, 10)}, of which ${grouped(held_out.positives)} went wrong.`,
  );
}

function tellDoubts({ warnings, caveat }: Pick<Training, 'warnings' | 'caveat'>, scorecard: Scorecard): void {
  const { settled, went_wrong, auc, lines_added_auc } = scorecard;
  const ranking = auc === null ? '' : `, ranked with an AUC of ${auc} (lines added: ${lines_added_auc})`;
  if (settled > 0)
    tell(
      `Of ${counted(settled, 'earlier prediction')} with a known outcome, ${grouped(went_wrong)} went wrong${ranking}.`,
    );
  warn(caveat ? [...warnings, caveat] : warnings);
}

import type { Command } from 'commander';
import { EXIT, ThresherError } from '../../model/errors.ts';
import type { ReportsRequest } from '../../operations/record/read-reports.ts';
import type { StoredRequest, Triage } from '../../operations/triage/stored.ts';
import { printJson, tell, warn } from '../terminal.ts';
import { addCiRunOptions, addRerunArgOption, addTriageOptions } from '../triage-options.ts';
import { toCount, toList, toName } from '../values.ts';
import { printVerdicts, tellSummary } from '../verdicts.ts';
import { addScopeOptions, interruptibly, inWorkspace } from '../workspace.ts';

type Options = StoredRequest & Omit<ReportsRequest, 'reports'> & { json?: boolean; test?: string[] };

const EXAMPLES = `
Examples:
  thresher triage
  thresher triage --verify
  thresher triage --test tests/test_cart.py::test_total
  thresher triage junit.xml --base origin/main --fail-on new_regression,unknown`;

export function registerTriage(program: Command): void {
  const command = addScopeOptions(program.command('triage'))
    .description('Say of each failure whether it is a new regression, was already there, or is flaky')
    .argument('[reports...]', "JUnit files, folders or quoted globs (default: this branch's latest run)")
    .option('--run <n>', 'this run, by its number in `history`', toCount)
    .option('--test <id>', 'run this test now and judge it; may be repeated', toList)
    .option('--branch <name>', 'the branch that was tested (default: the current one)', toName)
    .option('--commit <ref>', 'for reports, the commit that was tested (default: HEAD)', toName)
    .option('--base <ref>', 'for reports, compare with the merge base of this ref', toName);
  addCiRunOptions(command, 'that of the latest run', 'the latest').option(
    '--json',
    'print the verdicts as JSON',
  );
  addRerunArgOption(addTriageOptions(command))
    .addHelpText('after', EXAMPLES)
    .action(async (reports: string[], { json, ...options }: Options) => {
      checkUsage(reports, options);
      const request = { ...options, reports, log: tell };
      const triage =
        reports.length > 0 || options.test
          ? await inWorkspace(async (workspace) => {
              const { triageReports, triageTests } = await import('../../operations/triage/from-reports.ts');
              return options.test
                ? triageTests(options.test, request, workspace)
                : triageReports(request, workspace);
            })
          : await interruptibly(async (caller) =>
              (await import('../../operations/triage/stored.ts')).triageStored(request, caller),
            );
      presentTriage(triage, json);
      if (triage.verdict_counts.unknown > 0 && !options.verify)
        tell('`thresher triage --verify` settles the unknown ones by running them again.', 'dim');
    });
}

export function presentTriage(triage: Triage, json: boolean | undefined): void {
  if (json) printJson(triage);
  else printVerdicts(triage);
  warn(triage.warnings);
  for (const { variant, message } of triage.problems)
    tell(variant ? `${variant}: ${message}` : message, 'red');
  if (triage.verdicts.length > 0 || triage.problems.length + triage.warnings.length === 0)
    tellSummary(triage);
  if (triage.gate_failed) process.exitCode = EXIT.finding;
}

function checkUsage(
  reports: readonly string[],
  { run, test, base, commit, knownFlakySource }: Options,
): void {
  if ([reports.length > 0, run, test].filter(Boolean).length > 1)
    throw new ThresherError('usage', 'Give either reports, or a stored run with --run, or --test.');
  const flag = (base && '--base') || (commit && '--commit') || (knownFlakySource && '--known-flaky-source');
  if (reports.length === 0 && !test && flag)
    throw new ThresherError(
      'usage',
      `${flag} needs reports, since a stored run keeps what it was stored with.`,
    );
}

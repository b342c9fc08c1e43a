import type { Command } from 'commander';
import type { StoredRequest } from '../../operations/triage/stored.ts';
import { countsRow } from '../history-tables.ts';
import { table } from '../table.ts';
import { print } from '../terminal.ts';
import { addCiRunOptions, addGateOptions } from '../triage-options.ts';
import { addRepoOption, interruptibly } from '../workspace.ts';
import { presentTriage } from './triage.ts';

const EXAMPLES = `
Examples:
  thresher rollup
  thresher rollup --ci-run-id 1234 --fail-on new_regression,unknown`;

export function registerRollup(program: Command): void {
  const command = addRepoOption(program.command('rollup')).description(
    'Sum up every leg and shard of one CI run, with the verdicts of their failures',
  );
  addCiRunOptions(command, "GitHub's run or GitLab's pipeline, or the latest", 'the latest');
  addGateOptions(command.option('--json', 'print the legs and the verdicts as JSON'))
    .addHelpText('after', EXAMPLES)
    .action(async ({ json, ...request }: StoredRequest & { json?: boolean }) => {
      const summary = await interruptibly(async (caller) =>
        (await import('../../operations/triage/stored.ts')).rollup(request, caller),
      );
      const rows = summary.legs.map(({ run_id, variant, shard, counts }) =>
        countsRow({ RUN: String(run_id), VARIANT: variant, SHARD: shard ?? '' }, counts),
      );
      if (!json && rows.length > 0) print(table(rows), ...(summary.verdicts.length > 0 ? [''] : []));
      presentTriage(summary, json);
    });
}

import type { Command } from 'commander';
import { suiteLabel } from '../../model/suite.ts';
import type { PlanRequest } from '../../operations/plan.ts';
import type { SelectionReport } from '../../operations/select.ts';
import { print, printJson, tell } from '../terminal.ts';
import { addSelectionOptions, inWorkspace } from '../workspace.ts';

const EXAMPLES = `
Examples:
  thresher select --base origin/main > selected.sh && sh selected.sh
  thresher select --json`;

export function registerSelect(program: Command): void {
  addSelectionOptions(program.command('select'))
    .description('Print a shell script that runs the tests which the change can affect')
    .option('--all', 'select every test')
    .option('--json', 'print the selection, with a reason for each test, as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async ({ json, ...request }: PlanRequest & { json?: boolean }) => {
      const selection = await inWorkspace(async (workspace) => {
        const { select } = await import('../../operations/select.ts');
        return select(request, workspace);
      });
      if (json) printJson(selection);
      else print(selection.command);
      tellSelection(selection);
    });
}

export function tellSelection({ mode, reason, suites, warnings }: SelectionReport): void {
  for (const warning of warnings) tell(warning, 'yellow');
  if (mode === 'full') {
    tell(`Every test is selected, because ${reason}.`, reason.startsWith('--all') ? undefined : 'yellow');
    return;
  }
  for (const suite of suites)
    if (suite.whole) tell(`${suiteLabel(suite)} runs whole, because ${suite.whole}.`, 'yellow');
  tell(`${reason}.`);
}

// How a selection looks in a terminal.
import { suiteLabel } from '../model/suite.ts';
import { counted, duration, grouped } from '../model/wording.ts';
import type { SelectionReport } from '../operations/select/index.ts';
import { tell, warn } from './terminal.ts';

export function tellSelection(selection: SelectionReport): void {
  const { mode, reason, suites, tests, shard, shadow, rest, estimated_s, warnings } = selection;
  warn(warnings);
  if (mode === 'full') {
    tell(
      `Every test is selected, because ${reason}.`,
      reason.startsWith('--all') || shadow ? undefined : 'yellow',
    );
  } else {
    for (const suite of suites)
      if (suite.whole) tell(`${suiteLabel(suite)} runs whole, because ${suite.whole}.`, 'yellow');
    tell(`${reason}.`);
  }
  const size = `${counted(new Set(tests.map(({ file }) => file)).size, 'test file')}, about ${duration(estimated_s * 1000)}`;
  if (shadow) tell(`Without the shadow run: ${shadow.reason}.`, 'dim');
  if (shard) tell(`Shard ${shard.shard}, dealt by ${shard.dealt_by}, has ${size}.`);
  if (rest) tell(`What the budget left out is in ${size}.`);
  tellBudget(selection);
}

export function tellBudget({ budget, shadow, guessed_durations: guessed }: SelectionReport): void {
  if (!budget || shadow) return;
  const { budget_s, left_out, left_out_s, left_out_tests } = budget;
  const files = left_out_tests.filter(({ name }) => name === undefined).length;
  const what = [
    ...(files > 0 ? [counted(files, 'test file')] : []),
    ...(left_out > files ? [counted(left_out - files, 'test')] : []),
  ].join(' and ');
  const limit = `The budget of ${duration(budget_s * 1000)}`;
  const guesses =
    guessed > 0 ? ` No run has timed ${grouped(guessed)} of those it keeps, so their times are guessed.` : '';
  if (left_out === 0) tell(`${limit} leaves out no test.${guesses}`);
  else
    tell(
      `${limit} leaves out ${what}, about ${duration(left_out_s * 1000)}, which --rest takes.${guesses}`,
      'yellow',
    );
}

import type { Command } from 'commander';
import { ThresherError } from '../../model/errors.ts';
import { testId } from '../../model/result.ts';
import { counted, grouped, listed } from '../../model/wording.ts';
import type { Explanation } from '../../operations/select/explain.ts';
import type { PlanRequest } from '../../operations/select/plan.ts';
import { inert, paint, print, printJson } from '../terminal.ts';
import { runnerArguments } from '../values.ts';
import { addSelectionOptions, inWorkspace } from '../workspace.ts';

const EXAMPLES = `
Examples:
  thresher explain tests/test_cart.py
  thresher explain tests/test_cart.py::test_total
  thresher explain cart.test --base origin/main`;

const MOST_CHANGES_LISTED = 10;

export function registerExplain(program: Command): void {
  addSelectionOptions(program.command('explain'))
    .description('Say why a test is selected or skipped')
    .usage('[options] <test> [-- runner arguments]')
    .argument('<test>', "a test file, a test's ID, or a part of a path")
    .argument('[args...]', 'after --, the arguments that you give to run, since traces belong to them')
    .option('--json', 'print the explanation as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (test: string, args: string[], { json, ...request }: PlanRequest & { json?: boolean }) => {
      if (args.length > runnerArguments().length)
        throw new ThresherError('usage', "explain takes one test. A runner's arguments go after --.");
      const explanation = await inWorkspace(async (workspace) => {
        const { explain } = await import('../../operations/select/explain.ts');
        return explain(test, { ...request, args }, workspace);
      });
      if (json) printJson(explanation);
      else print(...linesOf(explanation));
    });
}

function linesOf({
  file,
  name: test = '',
  selected,
  reason,
  chain,
  untraced,
  part,
  changes,
}: Explanation): string[] {
  const name = paint('bold', inert(testId(file, test)));
  if (selected) {
    const steps =
      chain.length > 1 ? chain.map((step, index) => `  ${index > 0 ? '→ ' : ''}${inert(step)}`) : [];
    const [verdict, subject] = part
      ? ['selected in part', inert(part.selected[0] ?? '')]
      : ['selected', 'it'];
    return [
      `${name} is ${paint('green', verdict)}: ${subject} ${inert(reason)}.`,
      ...steps,
      ...(untraced ? [`The import graph decided, because ${inert(untraced)}.`] : []),
      ...(part
        ? [`Selected: ${inert(listed(part.selected))}. Skipped: ${counted(part.skipped, 'test')}.`]
        : []),
    ];
  }
  const more = changes.length - MOST_CHANGES_LISTED;
  return [
    `${name} is ${paint('yellow', 'skipped')}: ${inert(reason)}.`,
    ...changes.slice(0, MOST_CHANGES_LISTED).map(({ file, summary }) => inert(`  ${file} ${summary}`)),
    ...(more > 0 ? [`  and ${grouped(more)} more`] : []),
  ];
}

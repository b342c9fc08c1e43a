import type { Command } from 'commander';
import { grouped } from '../../model/wording.ts';
import type { Explanation } from '../../operations/explain.ts';
import type { PlanRequest } from '../../operations/plan.ts';
import { inert, paint, print, printJson } from '../terminal.ts';
import { addChangeOptions, inWorkspace } from '../workspace.ts';

const EXAMPLES = `
Examples:
  thresher explain tests/test_cart.py
  thresher explain cart.test --base origin/main`;

const MOST_CHANGES_LISTED = 10;

export function registerExplain(program: Command): void {
  addChangeOptions(program.command('explain'))
    .description('Say why a test is selected or skipped')
    .argument('<test>', "a test file, a test's ID, or a part of a path")
    .option('--json', 'print the explanation as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (test: string, { json, ...request }: PlanRequest & { json?: boolean }) => {
      const explanation = await inWorkspace(async (workspace) => {
        const { explain } = await import('../../operations/explain.ts');
        return explain(test, request, workspace);
      });
      if (json) printJson(explanation);
      else print(...linesOf(explanation));
    });
}

function linesOf({ file, selected, reason, chain, changes }: Explanation): string[] {
  const name = paint('bold', inert(file));
  if (selected) {
    const steps =
      chain.length > 1 ? chain.map((step, index) => `  ${index > 0 ? '→ ' : ''}${inert(step)}`) : [];
    return [`${name} is ${paint('green', 'selected')}: it ${inert(reason)}.`, ...steps];
  }
  const more = changes.length - MOST_CHANGES_LISTED;
  return [
    `${name} is ${paint('yellow', 'skipped')}: ${inert(reason)}.`,
    ...changes.slice(0, MOST_CHANGES_LISTED).map(({ file, summary }) => inert(`  ${file} ${summary}`)),
    ...(more > 0 ? [`  and ${grouped(more)} more`] : []),
  ];
}

import { type Command, Option } from 'commander';
import { counted, duration } from '../../model/wording.ts';
import type { SelectRequest } from '../../operations/select/index.ts';
import { addScheduleOptions, SCHEDULE_GROUP, toDuration } from '../schedule-options.ts';
import { tellSelection } from '../selection.ts';
import { print, printJson, tell } from '../terminal.ts';
import { toName } from '../values.ts';
import { addSelectionOptions, inWorkspace } from '../workspace.ts';

const EXAMPLES = `
Examples:
  thresher select --base origin/main > selected.sh && sh selected.sh
  thresher select --budget 5m --json
  go test -skip "$(thresher select --format go-skip)" ./...
  thresher select --plan plan.json --target-time 4m`;

export function registerSelect(program: Command): void {
  const command = addSelectionOptions(program.command('select'))
    .description('Print a shell script that runs the tests which the change can affect')
    .option('--all', 'select every test')
    .option(
      '--ci-run-id <id>',
      "the CI run, for --shadow (default: GitHub's run or GitLab's pipeline)",
      toName,
    )
    .option('--junit-dir <folder>', 'have pytest write its JUnit XML there', toName)
    .addOption(
      new Option(
        '--format <form>',
        'print what to leave out instead: files and tests, or a pattern for `go test -skip`',
      ).choices(['script', 'skip', 'go-skip']),
    )
    .option('--json', 'print the selection, with a reason for each test, as JSON');
  addScheduleOptions(command, 'save the selection for shards to share; with --shard or --rest, read it')
    .addOption(
      new Option('--target-time <time>', 'suggest how many shards end within this (default: 10m)')
        .argParser(toDuration)
        .helpGroup(SCHEDULE_GROUP),
    )
    .addHelpText('after', EXAMPLES)
    .action(async ({ json, ...request }: SelectRequest & { json?: boolean }) => {
      const selection = await inWorkspace(async (workspace) => {
        const { select } = await import('../../operations/select/index.ts');
        return select(request, workspace);
      });
      if (json) printJson(selection);
      else if (selection.skip?.length !== 0) print(selection.skip?.join('\n') ?? selection.command);
      tellSelection(selection);
      const { count, target_s, slowest_s } = selection.suggested_shards;
      if (request.targetTime === undefined && (count === 1 || request.shard)) return;
      const limit =
        slowest_s > target_s ? ', and no more would help, since one file or suite takes that long' : '';
      tell(
        `With ${counted(count, 'shard')} and a shared --plan, the slowest takes about ${duration(slowest_s * 1000)}${limit}.`,
      );
    });
}

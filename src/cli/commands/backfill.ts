import type { Command } from 'commander';
import { counted, grouped } from '../../model/wording.ts';
import type { BackfillRequest } from '../../operations/record/backfill.ts';
import { printJson, tell, warn } from '../terminal.ts';
import { toCount, toName } from '../values.ts';
import { addRepoOption, inWorkspace } from '../workspace.ts';

const EXAMPLES = `
Environment:
  GITHUB_TOKEN    a token that may read the repository's actions
  GITHUB_API_URL  for GitHub Enterprise

Example:
  thresher backfill --workflow ci.yml --artifact-pattern 'junit-*' --max-runs 200`;

export function registerBackfill(program: Command): void {
  addRepoOption(program.command('backfill'))
    .description('Store past runs of GitHub Actions from their JUnit artifacts. Run it again to go on')
    .option('--workflow <file>', "only this workflow's runs, such as ci.yml", toName)
    .option(
      '--artifact-pattern <glob>',
      'the artifacts to read; what * stands for is the variant',
      toName,
      '*junit*',
    )
    .option('--max-runs <n>', 'how many of the latest completed runs', toCount, 50)
    .option('--branch <name>', 'only runs on this branch', toName)
    .option('--batch', 'accepted for compatibility: nothing needs deferring')
    .option('--json', 'print what was stored as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async ({ json, ...options }: BackfillRequest & { json?: boolean }) => {
      const done = await inWorkspace(async (workspace) =>
        (await import('../../operations/record/backfill.ts')).backfill({ ...options, log: tell }, workspace),
      );
      if (json) printJson(done);
      warn(done.warnings);
      const others = {
        'already stored': done.already_stored,
        expired: done.expired,
        unreadable: done.unreadable,
      };
      const rest = Object.entries(others).flatMap(([what, count]) =>
        count > 0 ? `${grouped(count)} ${what}` : [],
      );
      const stored = `${counted(done.results, 'result')} from ${counted(done.stored, 'artifact')} of ${counted(done.runs, 'CI run')}`;
      tell(`Stored ${stored}${rest.length > 0 ? `; ${rest.join(', ')}` : ''}.`);
    });
}

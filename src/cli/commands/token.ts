import { type Command, Option } from 'commander';
import { ACCESS, type Access } from '../../model/access.ts';
import type { TokenEntry } from '../../operations/team/tokens.ts';
import { toMinute } from '../history-tables.ts';
import { type Row, table } from '../table.ts';
import { print, printJson, tell } from '../terminal.ts';
import { toName } from '../values.ts';
import { addRepoOption, addServerOption } from '../workspace.ts';

type Options = { repo?: string; json?: boolean };

const EXAMPLES = `
Access, each with all that those before it allow:
  read        select, triage and history
  write       store the runs of pull requests and laptops
  write-main  store the default branch's runs, traces and coverage, which other branches rely on
  manage      edit the quarantine and the flaky policy

Examples, with THRESHER_SERVER and the administrator's THRESHER_API_TOKEN set:
  thresher token create --repo acme/shop --access write --name pull-requests
  thresher token list
  thresher token revoke 3f9a1c0b7d2e`;

const operations = (): Promise<typeof import('../../operations/team/tokens.ts')> =>
  import('../../operations/team/tokens.ts');

export function registerToken(program: Command): void {
  const token = program
    .command('token')
    .description("Manage a server's tokens")
    .addHelpText('after', EXAMPLES);
  const subcommand = (name: string, description: string): Command =>
    token
      .command(name)
      .description(description)
      .option('--json', 'print the result as JSON')
      .addHelpText('after', EXAMPLES);

  addRepoOption(subcommand('create', 'Make a token for one repository, and print it this once'))
    .addOption(new Option('--access <level>', 'what it may do').choices(ACCESS).default('read'))
    .option('--name <text>', 'who or what uses it')
    .action(async ({ json, ...options }: Options & { access: Access; name?: string }) => {
      const made = await (await operations()).createToken({ ...options, cwd: process.cwd() });
      if (json) printJson(made);
      else print(made.token);
      tell(`Token ${made.id} has ${made.access} access to ${made.repo}. It cannot be shown again.`);
    });

  addServerOption(subcommand('list', 'List the tokens, without their secrets'))
    .option('--repo <name>', "only this repository's", toName)
    .option('--all', 'also those that have been revoked')
    .action(async ({ json, ...options }: Options & { all?: boolean }) => {
      const found = await (await operations()).listTokens(options);
      if (json) printJson(found);
      else if (found.tokens.length > 0) print(table(found.tokens.map(tokenRow)));
      else tell('There is no token. Make one with `thresher token create`.');
    });

  addServerOption(subcommand('revoke', 'End a token, at once on every replica'))
    .argument('<id>', 'its ID, or the token itself')
    .action(async (id: string, { json }: Options) => {
      const revoked = await (await operations()).revokeToken(id);
      if (json) printJson(revoked);
      tell(`Token ${revoked.id} of ${revoked.repo} is revoked.`);
    });
}

function tokenRow({ id, repo, access, name, created_at, revoked_at }: TokenEntry): Row {
  return {
    cells: {
      ID: id,
      REPOSITORY: repo,
      ACCESS: access,
      NAME: name,
      'CREATED (UTC)': toMinute(created_at),
      'REVOKED (UTC)': revoked_at === null ? '' : toMinute(revoked_at),
    },
  };
}

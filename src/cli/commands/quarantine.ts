import { type Command, InvalidArgumentError } from 'commander';
import { DAY_MS, LONGEST_QUARANTINE_DAYS } from '../../model/triage.ts';
import { headlineOf, listed } from '../../model/wording.ts';
import type { AddRequest, Quarantined } from '../../operations/flaky/quarantine.ts';
import { toMinute } from '../history-tables.ts';
import { type Row, table } from '../table.ts';
import { print, printJson, tell, warn } from '../terminal.ts';
import { timeIn, toName } from '../values.ts';
import { addRepoOption } from '../workspace.ts';

type Options = { repo?: string; json?: boolean };

const EXAMPLES = `
Examples:
  thresher quarantine add test_fetch --ticket SHOP-412 --expires 30d
  thresher quarantine list
  thresher quarantine remove test_fetch`;

const TEST = "a test's ID, or a part of it that no other test has";

const operations = (): Promise<typeof import('../../operations/flaky/quarantine.ts')> =>
  import('../../operations/flaky/quarantine.ts');

export function registerQuarantine(program: Command): void {
  const quarantine = program
    .command('quarantine')
    .description("Keep a test's known failure from failing --respect-quarantine, for a time")
    .addHelpText('after', EXAMPLES);
  const subcommand = (name: string, description: string): Command =>
    addRepoOption(quarantine.command(name))
      .description(description)
      .option('--json', 'print the result as JSON')
      .addHelpText('after', EXAMPLES);

  subcommand('add', 'Put a test in quarantine, or renew it. It still runs')
    .argument('<test>', TEST, toName)
    .requiredOption('--ticket <id>', 'where its repair is tracked', toName)
    .option('--expires <when>', 'after days or weeks (30d, 2w), or on a date (default: 14d)', toExpiry)
    .option('--reason <text>', 'a note for whoever reads the list')
    .action(async (test: string, { json, ...options }: AddRequest & Options) => {
      const added = await (await operations()).addToQuarantine({ ...options, test, cwd: process.cwd() });
      if (json) printJson(added);
      warn(added.warnings);
      tell(`${added.test} is in quarantine until ${toMinute(added.expires_at)} UTC.`);
      for (const signature of added.signatures) tell(`  It covers: ${headlineOf(signature)}`, 'dim');
      if (added.signatures.length === 0)
        tell('  It covers its next failure that is no new regression.', 'dim');
    });

  subcommand('list', 'List the tests in quarantine')
    .option('--all', 'also those that have expired or been released')
    .action(async ({ json, ...options }: Options & { all?: boolean }) => {
      const found = await (await operations()).listQuarantine({ ...options, cwd: process.cwd() });
      if (json) printJson(found);
      else if (found.tests.length > 0) print(table(found.tests.map(entryRow)));
      else tell(`No test of ${found.repo} is in quarantine.`);
    });

  subcommand('remove', 'Release a test from quarantine')
    .argument('<test>', TEST, toName)
    .action(async (test: string, { json, ...options }: Options) => {
      const removed = await (await operations()).removeFromQuarantine({
        ...options,
        test,
        cwd: process.cwd(),
      });
      if (json) printJson(removed);
      tell(`${removed.test} is out of quarantine.`);
    });
}

function entryRow({ test, status, ticket, source, expires_at, reason, signatures }: Quarantined): Row {
  return {
    cells: {
      TEST: test,
      TICKET: ticket ?? `(${source})`,
      'EXPIRES (UTC)': toMinute(expires_at),
      STATUS: status === 'active' ? '' : status,
      REASON: reason ?? '',
      COVERS: listed(signatures.map(headlineOf), 1),
    },
  };
}

/** A date lasts to its end, in UTC. */
function toExpiry(text: string): Date {
  const [, count, unit] = /^(\d+) ?(d|days?|w|weeks?)$/i.exec(text.trim()) ?? [];
  const now = Date.now();
  const expiry = unit
    ? new Date(now + Number(count) * (/^w/i.test(unit) ? 7 : 1) * DAY_MS)
    : (timeIn(text) ?? timeIn(`${text.trim()}T23:59:59Z`));
  if (!expiry) throw new InvalidArgumentError('Write it as 30d, 2w or 2025-03-01, with the year first.');
  const days = (expiry.getTime() - now) / DAY_MS;
  if (days > 0 && days <= LONGEST_QUARANTINE_DAYS) return expiry;
  throw new InvalidArgumentError('A quarantine ends in the future, and within a year.');
}

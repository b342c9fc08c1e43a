import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { print, printJson, tell } from '../terminal.ts';
import { toCountWithin, toDays, toName } from '../values.ts';
import { stopSignal } from '../workspace.ts';

interface Options {
  host: string;
  port: number;
  retentionDays: number;
  maxUploadBytes: number;
  databaseConnections: number;
}

const EXAMPLES = `
Environment:
  THRESHER_API_TOKEN     the administrator's token; without it everything but /healthz is refused
  THRESHER_DATABASE_URL  postgresql://USER:PASSWORD@HOST/NAME or sqlite:PATH
                         (default: thresher-server.db, in THRESHER_STATE_DIR or this folder)

Examples:
  THRESHER_API_TOKEN=$(openssl rand -hex 32) thresher server start
  THRESHER_DATABASE_URL=postgresql://thresher@db/thresher thresher server migrate`;

const MEGABYTE = 1024 * 1024;

export function registerServer(program: Command): void {
  const server = program.command('server').description("Run a team's server").addHelpText('after', EXAMPLES);
  server
    .command('start')
    .description('Apply the migrations that are missing, then serve the API until SIGTERM or Ctrl-C')
    .addOption(setting('--host <address>', 'the address to listen on', '127.0.0.1', toName))
    .addOption(setting('--port <n>', 'the port; 0 for any that is free', 8000, toCountWithin(0, 65_535)))
    .addOption(setting('--retention-days <n>', 'drop runs that are older; 0 keeps all', 0, toDays))
    .addOption(
      setting(
        '--max-upload-bytes <n>',
        'the largest body, packed or not',
        50 * MEGABYTE,
        toCountWithin(1024, 256 * MEGABYTE),
      ),
    )
    .addOption(
      setting(
        '--database-connections <n>',
        'the most that are opened to PostgreSQL',
        10,
        toCountWithin(1, 1000),
      ),
    )
    .option('--json', 'print the address as JSON once it listens')
    .addHelpText('after', EXAMPLES)
    .action(
      async ({ maxUploadBytes, databaseConnections, json, ...options }: Options & { json?: boolean }) => {
        const { startServer } = await import('../../server/start.ts');
        const { url, stop } = await startServer({
          ...options,
          databaseUrl: databaseUrl(),
          connections: databaseConnections,
          maxBytes: maxUploadBytes,
          adminToken: process.env.THRESHER_API_TOKEN?.trim(),
        });
        const signalled = stopSignal();
        if (json) print(JSON.stringify({ url }));
        await signalled;
        await stop();
      },
    );

  server
    .command('migrate')
    .description('Apply the migrations that are missing, and exit')
    .option('--json', 'print the schema as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async ({ json }: { json?: boolean }) => {
      const { migrateDatabase } = await import('../../server/start.ts');
      const migrated = await migrateDatabase({ databaseUrl: databaseUrl(), connections: 1 });
      if (json) printJson(migrated);
      tell(`Schema ${migrated.schema} is in place in ${migrated.database}.`);
    });
}

/** Each also comes from the variable of its name. One that a compose file leaves empty counts as unset. */
function setting<Value>(
  flags: string,
  description: string,
  usual: Value,
  read: (text: string) => Value,
): Option {
  const option = new Option(flags, description).default(usual);
  return option
    .env(`THRESHER_${option.name().toUpperCase().replaceAll('-', '_')}`)
    .argParser((text) => (text.trim() === '' ? usual : read(text)));
}

function databaseUrl(): string {
  const { THRESHER_DATABASE_URL, THRESHER_STATE_DIR } = process.env;
  return THRESHER_DATABASE_URL?.trim() || `sqlite:${resolve(THRESHER_STATE_DIR ?? '', 'thresher-server.db')}`;
}

import { spawn } from 'node:child_process';
import type { Command } from 'commander';
import { print, tell } from '../terminal.ts';
import { toCountWithin, toName } from '../values.ts';
import { stopSignal } from '../workspace.ts';

interface Options {
  port: number;
  repo?: string;
  open: boolean;
  json?: boolean;
}

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer.exe' };

export function registerUi(program: Command): void {
  program
    .command('ui')
    .description("Show this checkout's history in a browser, until Ctrl-C")
    .option('--port <n>', 'the port on 127.0.0.1; 0 for any that is free', toCountWithin(0, 65_535), 0)
    .option('--repo <name>', "the repository's name in the history", toName)
    .option('--no-open', 'only print the address')
    .option('--json', 'print the address as JSON')
    .addHelpText('after', '\nExample:\n  thresher ui --port 8123 --no-open')
    .action(async ({ port, repo, open, json }: Options) => {
      const { url, page, stop } = await (await import('../../server/local.ts')).startLocalServer(
        process.cwd(),
        port,
        repo,
      );
      const signalled = stopSignal();
      print(json ? JSON.stringify({ url, page }) : page);
      if (process.env.THRESHER_SERVER)
        tell("This is the local history. Your team's is at the address in THRESHER_SERVER.", 'yellow');
      tell('Ctrl-C stops it.', 'dim');
      // Where no browser starts, the address has been printed.
      if (open && process.stdout.isTTY)
        spawn(OPENERS[process.platform] ?? 'xdg-open', [page], { stdio: 'ignore', detached: true })
          .on('error', () => {})
          .unref();
      await signalled;
      await stop();
    });
}

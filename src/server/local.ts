// Serves a checkout's own history to its owner's browser.
import { openRepository, repositoryName } from '../checkout/repository.ts';
import { storePath } from '../store/open.ts';
import { openLocalDatabase } from '../store/team/index.ts';
import { listen } from './listen.ts';
import { type Log, logToStderr } from './log.ts';
import { createMetrics } from './metrics.ts';
import type { RunningServer } from './start.ts';

const MAX_BYTES = 1024 * 1024;

const logErrors: Log = (level, ...rest) => level === 'error' && logToStderr(level, ...rest);

/** @returns `page` too, which is the address with the repository chosen */
export async function startLocalServer(
  cwd: string,
  port: number,
  repo?: string,
): Promise<RunningServer & { page: string }> {
  const repository = await openRepository(cwd);
  const database = await openLocalDatabase(storePath(repository.stateDir));
  const settings = { database, isLocal: true, maxBytes: MAX_BYTES, metrics: createMetrics(), log: logErrors };
  const { url, close } = await listen(settings, '127.0.0.1', port);
  return {
    url,
    page: `${url}/#/?${new URLSearchParams({ repo: repo ?? (await repositoryName(repository)) })}`,
    async stop() {
      await close();
      await database.store.close();
    },
  };
}

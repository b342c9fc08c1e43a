// A replica's life: open the database, serve, drop old runs, and stop without losing a request.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors.ts';
import { DAY_MS } from '../model/triage.ts';
import { SCHEMA_VERSION } from '../store/tables.ts';
import { type DatabaseSettings, openTeamDatabase } from '../store/team/index.ts';
import { VERSION } from '../system/bundle.ts';
import type { AppSettings } from './app.ts';
import { listen } from './listen.ts';
import { type Log, logToStderr } from './log.ts';
import { createMetrics } from './metrics.ts';

export interface ServerSettings extends DatabaseSettings, Pick<AppSettings, 'adminToken' | 'maxBytes'> {
  host: string;
  /** 0 for any that is free. */
  port: number;
  /** 0 keeps everything. */
  retentionDays: number;
}

export interface RunningServer {
  url: string;
  /** Takes no more requests, and waits for those that it has. */
  stop(): Promise<void>;
}

const PRUNE_EVERY_MS = 3_600_000;

export async function migrateDatabase(
  settings: DatabaseSettings,
): Promise<{ database: string; schema: number }> {
  const { name, store } = await openTeamDatabase(settings);
  await store.close();
  return { database: name, schema: SCHEMA_VERSION };
}

export async function startServer(settings: ServerSettings, log: Log = logToStderr): Promise<RunningServer> {
  const { host, port, adminToken, retentionDays } = settings;
  const database = await openTeamDatabase(settings);
  const parts = { ...settings, database, metrics: createMetrics(), log };
  const { url, close } = await listen(parts, host, port);
  log('info', 'listening', { url, version: VERSION, database: database.name, retention_days: retentionDays });
  if (!adminToken) log('warn', 'THRESHER_API_TOKEN is not set, so everything but /healthz is refused');

  const stopping = new AbortController();
  const pruning = retentionDays > 0 && keepPruning(parts, retentionDays, stopping.signal);
  return {
    url,
    async stop() {
      log('info', 'stopping');
      stopping.abort();
      await Promise.all([close(), pruning]);
      await database.store.close();
      log('info', 'stopped');
    },
  };
}

async function keepPruning(
  { database, metrics, log }: AppSettings,
  days: number,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      for (const repo of await database.repositories()) {
        const runs = await database.prune(repo, new Date(Date.now() - days * DAY_MS), signal);
        metrics.prunedRuns.inc(runs);
        if (runs > 0) log('info', 'pruned', { repo, runs });
      }
    } catch (error) {
      log('error', 'pruning failed', { cause: messageOf(error) });
    }
    await sleep(PRUNE_EVERY_MS, undefined, { signal }).catch(() => {});
  }
}

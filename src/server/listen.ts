import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { messageOf, ThresherError } from '../model/errors.ts';
import { type AppSettings, createApp } from './app.ts';

/** Within the 30 s that Kubernetes gives. */
const GRACE_MS = 25_000;
/** Longer than the minute after which most load balancers close an idle connection. */
const KEEP_ALIVE_MS = 75_000;

/** `close` takes no more requests, and waits for those that it has. Where listening fails, the database is closed. */
export async function listen(
  settings: AppSettings,
  host: string,
  port: number,
): Promise<{ url: string; close(): Promise<void> }> {
  const server = createAdaptorServer({
    fetch: createApp(settings).fetch,
    serverOptions: { keepAliveTimeout: KEEP_ALIVE_MS },
    overrideGlobalObjects: false,
  }) as Server;
  await once(server.listen(port, host), 'listening').catch(async (error: unknown) => {
    await settings.database.store.close();
    throw new ThresherError(
      'usage',
      `Cannot listen on ${host}, port ${port}: ${messageOf(error)}. Give another --port${settings.isLocal ? '' : ' or --host'}.`,
    );
  });
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return {
    url,
    async close() {
      // A connection that is kept alive becomes idle only when its request has been answered.
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), settings.isLocal ? 0 : GRACE_MS);
      await once(server.close(), 'close');
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}

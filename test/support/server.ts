import { join } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';
import { type Cluster, POSTGRES_BIN, startPostgres } from '../../bench/team/postgres.ts';
import { ADMIN_TOKEN } from '../../bench/team/replica.ts';
import { ROUTES } from '../../src/server/routes/index.ts';
import { type ServerSettings, startServer } from '../../src/server/start.ts';
import { createRemoteStore } from '../../src/store/remote/remote-store.ts';
import { Project } from './project.ts';
import { describeWith } from './toolchains.ts';

export { ADMIN_TOKEN };

/** `body` gets a way to reach one PostgreSQL, which starts when it is first wanted. */
export function describeWithPostgres(title: string, body: (cluster: () => Promise<Cluster>) => void) {
  return describeWith('PostgreSQL', POSTGRES_BIN !== undefined, title, () => {
    let started: Promise<Cluster> | undefined;
    afterAll(async () => (await started)?.remove());
    body(() => (started ??= startPostgres()));
  });
}

export const SHOP = '/v1/projects/acme%2Fshop';

interface Sending {
  /** Null sends none. */
  token?: string | null;
  headers?: Record<string, string>;
}

/** A real server in this process, on SQLite unless it is told otherwise. It stops when the test ends. */
export async function testServer(settings: Partial<ServerSettings> = {}) {
  const file = join(new Project().root, 'server.db');
  const logged: object[] = [];
  const running = await startServer(
    {
      host: '127.0.0.1',
      port: 0,
      databaseUrl: `sqlite:${file}`,
      connections: 4,
      adminToken: ADMIN_TOKEN,
      maxBytes: 50 * 1024 * 1024,
      retentionDays: 0,
      ...settings,
    },
    (level, message, fields) => logged.push({ level, message, ...fields }),
  );
  const { url } = running;
  onTestFinished(running.stop);

  /** A plain object goes as JSON. Each answer is held to the schema that documents it. */
  async function send(method: string, path: string, body?, { token = ADMIN_TOKEN, headers }: Sending = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
      duplex: 'half',
    });
    const text = await response.text();
    const json = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
    const route = ROUTES.find(
      (one) =>
        one.method === method && new RegExp(`^${one.path.replace(/\{\w+\}/g, '[^/]+')}(?:\\?|$)`).test(path),
    );
    if (response.ok && route && !path.includes('/store/')) expect(route.answer.parse(json)).toEqual(json);
    return { status: response.status, json, text, ...json?.error };
  }

  async function ok(...args: Parameters<typeof send>) {
    const { status, json, text } = await send(...args);
    if (status !== 200) throw new Error(`${args[0]} ${args[1]} answered ${status}: ${text}`);
    return json;
  }

  return {
    url,
    stop: running.stop,
    file,
    logged,
    send,
    ok,
    get: (path: string) => ok('GET', SHOP + path),
    token: async (access: string, repo = 'acme/shop'): Promise<string> =>
      (await ok('POST', '/v1/tokens', { repo, access })).token,
    store: (token = ADMIN_TOKEN) => createRemoteStore({ url, token }),
  };
}

/** JUnit XML. A test whose value is a string fails with that message, and one with a number takes those seconds. */
export function junit(tests: Record<string, string | number>) {
  const cases = Object.entries(tests).map(([name, ending]) =>
    typeof ending === 'string'
      ? `<testcase classname="Cart" name="${name}"><failure message="${ending}"/></testcase>`
      : `<testcase classname="Cart" name="${name}" time="${ending}"/>`,
  );
  return `<testsuite name="unit">${cases.join('')}</testsuite>`;
}

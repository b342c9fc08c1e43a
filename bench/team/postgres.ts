// A PostgreSQL of one's own, started from the installed binaries. The server's tests use it too.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';

/** The folder with `initdb` and `pg_ctl`. Debian leaves them off the PATH. */
export const POSTGRES_BIN = [
  ...(process.env.PATH ?? '').split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : []),
  join(import.meta.dirname, '..', '..', 'test', 'toolchains', '.venv-postgres', 'bin'),
].find((folder) => existsSync(join(folder, 'initdb')));

export interface Cluster {
  /** Returns the URL of a new, empty database. */
  createDatabase(): Promise<string>;
  /** As a crash would: with no checkpoint, so that it recovers from its log. */
  crashAndRestart(): Promise<void>;
  remove(): Promise<void>;
}

export async function startPostgres(): Promise<Cluster> {
  const folder = mkdtempSync(join(tmpdir(), 'thresher-postgres-'));
  // PostgreSQL refuses to run as root.
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(join(POSTGRES_BIN ?? '', program), ['-D', join(folder, 'data'), ...args], {
      cwd: folder,
      ...user,
    });
  const port = await freePort();
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=`;
  const start = (): Promise<unknown> => run('pg_ctl', 'start', '-o', options, '-l', join(folder, 'log'));
  const stop = (): Promise<unknown> => run('pg_ctl', 'stop', '-m', 'immediate');
  await run('initdb', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync');
  await start();
  const urlOf = (name: string): string => `postgresql://postgres@127.0.0.1:${port}/${name}`;
  let databases = 0;
  return {
    async createDatabase() {
      const name = `d${++databases}`;
      await query(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    crashAndRestart: async () => void (await stop().then(start)),
    async remove() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function query<Row extends object>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(text)).rows;
  } finally {
    await client.end();
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

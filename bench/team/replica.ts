// `thresher server start` as a process of its own.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

export const ADMIN_TOKEN = 'the-administrators-token';

export interface Replica {
  url: string;
  child: ChildProcess;
  /** All that it has logged. */
  log(): string;
  /** Returns its exit status. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

export async function startReplica(cli: string, databaseUrl: string, ...args: string[]): Promise<Replica> {
  const child = spawn(process.execPath, [cli, 'server', 'start', '--port', '0', '--json', ...args], {
    env: { PATH: process.env.PATH, THRESHER_API_TOKEN: ADMIN_TOKEN, THRESHER_DATABASE_URL: databaseUrl },
  });
  let log = '';
  child.stderr.on('data', (chunk: Buffer) => {
    log += chunk;
  });
  const closed = once(child, 'close');
  const [line] = await Promise.race([once(child.stdout, 'data'), closed]);
  const url: string | undefined = JSON.parse(String(line))?.url;
  if (!url) throw new Error(`The server exited with ${(await closed)[0]}: ${log}`);
  return {
    url,
    child,
    log: () => log,
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await closed)[0];
    },
  };
}

export interface Encoded {
  bytes: Uint8Array;
  type: string;
}

/** Lets a benchmark leave its own work out of the time. */
export async function encode(body: FormData | object = {}): Promise<Encoded> {
  const response = body instanceof FormData ? new Response(body) : Response.json(body);
  return {
    bytes: new Uint8Array(await response.arrayBuffer()),
    type: response.headers.get('content-type') ?? '',
  };
}

/** Throws unless it is answered with 200. */
export async function request<Answer>(url: string, body?: Encoded | FormData | object): Promise<Answer> {
  const { bytes, type } = body && 'bytes' in body ? body : await encode(body);
  const response = await fetch(url, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': type },
    body: body && bytes,
  });
  if (response.ok) return (await response.json()) as Answer;
  throw new Error(`${response.status} from ${url}: ${await response.text()}`);
}

export function formOf(fields: Record<string, string>, report: string, field = 'file'): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set(field, new Blob([report]), 'junit.xml');
  return form;
}

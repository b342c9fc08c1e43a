// A code host's REST API: its pages, its rate limits and its brief failures.
import { setTimeout as sleep } from 'node:timers/promises';
import type * as z from 'zod';
import { messageOf, ThresherError } from '../model/errors.ts';
import { duration } from '../model/wording.ts';
import { VERSION } from '../system/bundle.ts';

export interface HostSettings {
  /** Such as "GitHub". */
  name: string;
  baseUrl: string;
  token: string;
  signal: AbortSignal;
  /** A rate limit that asks for more is an error. */
  longestWaitMs: number;
  /** For one request. */
  timeoutMs?: number;
  log(line: string): void;
}

export class HostError extends ThresherError {
  /** 0 where there was no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super('host_failed', message);
    this.status = status;
  }
}

/** A request that did not succeed. */
interface Setback {
  /** 0 where there was no answer. */
  status: number;
  said: string;
  /** How long a rate limit asks us to wait. */
  limitMs?: number;
}

const MOST_TRIES = 4;
const TIMEOUT_MS = 120_000;
const FIRST_PAUSE_MS = 500;
/** What GitHub asks for where a limit names no time. */
const UNNAMED_WAIT_MS = 60_000;

export class HostApi {
  readonly #settings: HostSettings;
  readonly #base: URL;

  constructor(settings: HostSettings) {
    this.#settings = settings;
    const base = URL.parse(`${settings.baseUrl.trim().replace(/\/+$/, '')}/`);
    if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password)
      throw new ThresherError(
        'usage',
        `The address of ${settings.name}'s API must be a plain URL that starts with https:// or http://.`,
      );
    if (/[^!-~]/.test(settings.token))
      throw new ThresherError('usage', `The token for ${settings.name} holds a character that no token has.`);
    this.#base = base;
  }

  async get<Answer>(path: string, shape: z.ZodType<Answer>): Promise<Answer> {
    return this.#read(await this.fetch(path), shape);
  }

  async send(method: 'POST' | 'PATCH' | 'PUT', path: string, body: object): Promise<void> {
    await (await this.fetch(path, method, JSON.stringify(body))).body?.cancel();
  }

  /** Each page is asked for only when it is reached. */
  async *pages<Page>(path: string, shape: z.ZodType<Page>): AsyncGenerator<Page> {
    for (let next: string | undefined = path; next !== undefined; ) {
      const response = await this.fetch(next);
      yield await this.#read(response, shape);
      next = /<([^>]+)>; *rel="next"/.exec(response.headers.get('link') ?? '')?.[1];
    }
  }

  /** Throws unless it succeeds. A redirect to another origin is followed without the token. */
  async fetch(path: string, method = 'GET', body?: string): Promise<Response> {
    const { name, token, signal, longestWaitMs, timeoutMs = TIMEOUT_MS, log } = this.#settings;
    const url = new URL(path, this.#base);
    if (url.origin !== this.#base.origin)
      throw new HostError(0, `${name} gave a next page on another host, which does not get the token.`);
    const headers = {
      accept: 'application/json',
      'user-agent': `thresher/${VERSION}`,
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    for (let tries = 1; ; tries++) {
      const answer = await fetch(url, {
        method,
        headers,
        body,
        signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
      }).then(
        async (response) => (response.ok ? response : setbackIn(response)),
        (error: Error): Setback => ({ status: 0, said: messageOf(error.cause ?? error) }),
      );
      if (answer instanceof Response) return answer;
      const { status, said, limitMs } = answer;
      // A POST that seemed to fail may have been carried out.
      const isWorthRepeating = (status === 0 || status >= 500) && method !== 'POST';
      const waitMs = limitMs ?? (isWorthRepeating ? FIRST_PAUSE_MS * 2 ** (tries - 1) : undefined);
      if (signal.aborted) throw new ThresherError('interrupted', 'Interrupted.');
      if (waitMs === undefined || waitMs > longestWaitMs || tries === MOST_TRIES) {
        const cause = (token ? said.replaceAll(token, '***') : said).slice(0, 300).replace(/\.$/, '');
        throw new HostError(
          status,
          `${name} ${status ? `answered ${status}` : 'cannot be reached'} for ${url.pathname}${cause && `: ${cause}`}.`,
        );
      }
      if (limitMs !== undefined) log(`Waiting ${duration(waitMs)} for ${name}'s rate limit.`);
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
  }

  async #read<Answer>(response: Response, shape: z.ZodType<Answer>): Promise<Answer> {
    const read = shape.safeParse(await response.json().catch(() => undefined));
    if (read.success) return read.data;
    throw new HostError(
      response.status,
      `${this.#base.href} does not answer as ${this.#settings.name}'s API does.`,
    );
  }
}

async function setbackIn(response: Response): Promise<Setback> {
  const body = (await response.json().catch(() => undefined)) as { message?: unknown } | undefined;
  const said = typeof body?.message === 'string' ? body.message : '';
  return { status: response.status, said, limitMs: waitOf(response, said) };
}

/** Undefined unless it is a rate limit. A 403 may as well be a lack of permission. */
function waitOf({ status, headers }: Response, said: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const after = Number.parseInt(headers.get('retry-after') ?? '', 10);
  if (after >= 0) return after * 1000;
  if (headers.get('x-ratelimit-remaining') !== '0')
    return status === 429 || /rate limit/i.test(said) ? UNNAMED_WAIT_MS : undefined;
  // By the host's clock, which ours may differ from.
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  return Math.max(Number(headers.get('x-ratelimit-reset')) * 1000 - now, 0) + 1000;
}

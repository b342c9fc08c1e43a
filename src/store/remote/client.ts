// Requests to a server: how long each may take, which are repeated, and what is said when one fails.
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import * as z from 'zod';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { VERSION } from '../../system/bundle.ts';
import type { Server } from './address.ts';
import type { Pace } from './calls.ts';
import { toJson } from './shapes.ts';

/** `silenceS` is how long the server may send nothing. A write outwaits the restart of a replica or a database. */
const PATIENCE: Record<Pace, { silenceS: number; pausesMs: number[] }> = {
  quick: { silenceS: 3, pausesMs: [100, 300] },
  read: { silenceS: 30, pausesMs: [100, 300, 1000] },
  write: { silenceS: 30, pausesMs: [200, 500, 1000, 2000, 4000] },
  once: { silenceS: 30, pausesMs: [] },
};
/** A request ends after this many times `silenceS`, however steadily its answer trickles in. */
const LONGEST_IN_SILENCES = 10;
const TICKS_PER_S = 10;
const WORTH_REPEATING = [429, 502, 503, 504];
const WORTH_COMPRESSING = 16_384;
const OUTAGE_REMEMBERED_MS = 30_000;

const errorBody = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

export interface Errand<Answer> {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  pace: Pace;
  body?: unknown;
  answer: z.ZodType<Answer>;
  /** Names what a server that lacks the route cannot do. */
  feature: string;
}

/** The server gave no answer of its own. */
class Outage extends ThresherError {
  readonly isWorthRepeating: boolean;

  constructor({ url }: Server, clause: string, isWorthRepeating: boolean) {
    super('store_failed', `The server ${url} ${clause}.`);
    this.isWorthRepeating = isWorthRepeating;
  }
}

/** A command asks many questions, and should wait for a dead server only once. */
const outages = new Map<string, { at: number; outage: Outage }>();

export async function ask<Answer>(server: Server, errand: Errand<Answer>): Promise<Answer> {
  const known = outages.get(server.url);
  const isRecent = known !== undefined && Date.now() - known.at < OUTAGE_REMEMBERED_MS;
  if (isRecent && errand.pace === 'quick') throw known.outage;
  const request = requestOf(server, errand);
  try {
    // It may be back by the time that there are results to store, but that is not worth a long wait.
    if (known) await exchange(server, '/healthz', {}, isRecent ? 1 : PATIENCE.quick.silenceS);
    outages.delete(server.url);
    return readAnswer(server, errand, await exchangeWithRetries(server, errand, request));
  } catch (error) {
    if (error instanceof Outage) outages.set(server.url, { at: Date.now(), outage: error });
    throw error;
  }
}

function requestOf({ token }: Server, { method, body }: Errand<unknown>): RequestInit {
  const json = body === undefined ? undefined : toJson(body);
  const isLarge = json !== undefined && json.length > WORTH_COMPRESSING;
  return {
    method,
    body: isLarge ? gzipSync(json, { level: 1 }) : json,
    headers: {
      'user-agent': `thresher/${VERSION}`,
      ...(token && { authorization: `Bearer ${token}` }),
      ...(json && { 'content-type': 'application/json' }),
      ...(isLarge && { 'content-encoding': 'gzip' }),
    },
  };
}

interface Reply {
  response: Response;
  json: unknown;
}

async function exchangeWithRetries(
  server: Server,
  { path, pace }: Errand<unknown>,
  request: RequestInit,
): Promise<Reply> {
  const { silenceS, pausesMs } = PATIENCE[pace];
  for (const pauseMs of pausesMs) {
    try {
      return await exchange(server, path, request, silenceS);
    } catch (error) {
      if (!(error instanceof Outage && error.isWorthRepeating)) throw error;
      await sleep(pauseMs * (0.75 + Math.random() / 2));
    }
  }
  return exchange(server, path, request, silenceS);
}

async function exchange(
  server: Server,
  path: string,
  request: RequestInit,
  silenceS: number,
): Promise<Reply> {
  const controller = new AbortController();
  // Ticks, not a clock: time in which this process was too busy to listen is not the server's silence.
  let [silentTicks, allTicks] = [0, 0];
  const mostSilentTicks = silenceS * TICKS_PER_S;
  const ticker = setInterval(() => {
    if (++silentTicks > mostSilentTicks || ++allTicks > mostSilentTicks * LONGEST_IN_SILENCES)
      controller.abort();
  }, 1000 / TICKS_PER_S);
  let response: Response;
  const chunks: Uint8Array[] = [];
  try {
    response = await fetch(server.url + path, { ...request, redirect: 'manual', signal: controller.signal });
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      silentTicks = 0;
    }
  } catch (error) {
    if (controller.signal.aborted) throw new Outage(server, `did not answer within ${silenceS} s`, false);
    const { cause = error } = error as Error;
    throw new Outage(
      server,
      `cannot be reached: ${messageOf(cause) || (cause as { code?: string }).code}`,
      true,
    );
  } finally {
    clearInterval(ticker);
  }
  const json = await new Response(Buffer.concat(chunks)).json().catch(() => undefined);
  if (!WORTH_REPEATING.includes(response.status)) return { response, json };
  const said = errorBody.safeParse(json).data?.error.message.replace(/\.$/, '');
  throw new Outage(server, `is unavailable (${response.status})${said ? `: ${said}` : ''}`, true);
}

function readAnswer<Answer>(
  { url }: Server,
  { answer, feature }: Errand<Answer>,
  { response, json }: Reply,
): Answer {
  const refusal = (clause: string): Error => new ThresherError('store_failed', `The server ${url} ${clause}`);
  const theirs = response.headers.get('thresher-version');
  const releases = `It runs thresher ${theirs}, and this is ${VERSION}.`;
  if (theirs === null) {
    if (response.status === 413)
      throw refusal(
        'is behind a proxy that refuses a request of this size (413). Raise its limit, which in nginx is client_max_body_size.',
      );
    const advice = response.headers.has('location')
      ? 'the address that it redirects to'
      : 'the address of one';
    throw refusal(
      `answered ${response.status}, but not as a thresher server does. Set THRESHER_SERVER to ${advice}.`,
    );
  }
  if (response.ok) {
    const read = answer.safeParse(json);
    if (read.success) return read.data;
    throw refusal(`gave an answer to "${feature}" that cannot be read. ${releases} Upgrade the older one.`);
  }
  const { code, message = `It answered ${response.status}.` } = errorBody.safeParse(json).data?.error ?? {};
  if (code === 'unknown_route')
    throw refusal(`lacks the feature "${feature}". ${releases} Upgrade the server.`);
  if (code === 'unknown_field')
    throw refusal(`lacks a part of "${feature}". ${message} ${releases} Upgrade the server.`);
  throw refusal(
    `refused: ${message}${code === 'no_token' ? ' Set THRESHER_API_TOKEN to one that it knows.' : ''}`,
  );
}

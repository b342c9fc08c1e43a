// Reads a request's body within bounds on its size, its nesting and what it unpacks to.
import type { IncomingMessage } from 'node:http';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../model/errors.ts';
import { LONG_NAME, MOST_LONG_NAMES } from '../model/long-names.ts';
import { grouped } from '../model/wording.ts';
import { decode } from '../system/files.ts';
import { Refusal } from './refusal.ts';

const MOST_DEPTH = 32;
const MOST_KEYS = 200;
const MOST_PARTS = 5000;
/** A parsed value takes more memory than its text, so a body may hold only so many for its size limit. */
const BYTES_PER_CONTAINER = 40;
const BYTES_PER_VALUE = 10;
/** How many bodies of the largest size may be in memory at once. */
const BODIES_AT_ONCE = 4;
const UNPACKED_CHUNK_BYTES = 256 * 1024;

/** The bytes of all the requests that are being served. */
export class BodyBudget {
  readonly #maxBytes: number;
  #held = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** `take` counts bytes until the work ends. */
  async lend<Value>(work: (take: (bytes: number) => void) => Promise<Value>): Promise<Value> {
    let own = 0;
    try {
      return await work((bytes) => {
        own += bytes;
        this.#held += bytes;
        if (this.#held > this.#maxBytes * BODIES_AT_ONCE)
          throw new Refusal('busy', 'Too many large requests are being served. Try again.');
      });
    } finally {
      this.#held -= own;
    }
  }
}

export async function readBody(
  request: IncomingMessage,
  maxBytes: number,
  take: (bytes: number) => void,
): Promise<Buffer> {
  const tooLarge = (verb: string): Refusal =>
    new Refusal(
      'too_large',
      `The body ${verb} more than ${grouped(maxBytes)} bytes. Send less at a time, or raise the server's THRESHER_MAX_UPLOAD_BYTES.`,
    );
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding !== 'identity' && encoding !== 'gzip')
    throw new Refusal('unsupported_type', 'The only Content-Encoding that is read is gzip.');
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge('has');
  const gather = async (chunks: AsyncIterable<Uint8Array>, verb: string): Promise<Buffer> => {
    const kept: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(verb);
      take(chunk.length);
      kept.push(chunk);
    }
    return Buffer.concat(kept);
  };
  try {
    // Destroying the stream would cut the connection before the refusal is sent.
    const sent = await gather(request.iterator({ destroyOnReturn: false }), 'has');
    if (encoding === 'identity') return sent;
    return await gather(createGunzip({ chunkSize: UNPACKED_CHUNK_BYTES }).end(sent), 'unpacks to');
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'malformed',
      `The body is cut short, or is not the gzip that it is said to be: ${messageOf(error)}.`,
    );
  }
}

/** An empty body is an object with no keys. */
export function parseJson(bytes: Buffer, maxBytes: number): unknown {
  checkBulk(bytes, maxBytes);
  try {
    return bytes.length === 0 ? {} : JSON.parse(decode(bytes));
  } catch (error) {
    throw new Refusal('malformed', `The body is not JSON: ${messageOf(error)}.`);
  }
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT, UNICODE_ESCAPE] =
  Buffer.from('"\\,[]{}u');

/** Refuses JSON that would take too much memory or time once it is parsed, without parsing it. */
function checkBulk(bytes: Buffer, maxBytes: number): void {
  /** For each open container, how many more members it may have. */
  const room: number[] = [];
  let [containers, values] = [maxBytes / BYTES_PER_CONTAINER, maxBytes / BYTES_PER_VALUE];
  let longStrings = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      let length = 0;
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++, length++)
        if (bytes[at] === BACKSLASH) at += bytes[at + 1] === UNICODE_ESCAPE ? 5 : 1;
      if (length > LONG_NAME && ++longStrings > MOST_LONG_NAMES)
        throw new Refusal(
          'too_large',
          `The body has more than ${MOST_LONG_NAMES} strings of over ${grouped(LONG_NAME)} bytes.`,
        );
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      containers--;
      if (room.push(byte === OPEN_OBJECT ? MOST_KEYS : maxBytes) > MOST_DEPTH)
        throw new Refusal('malformed', `The body is nested more than ${MOST_DEPTH} deep.`);
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      room.pop();
    } else if (byte === COMMA && room.length > 0) {
      values--;
      if (--(room[room.length - 1] as number) === 0)
        throw new Refusal('malformed', `An object in the body has more than ${MOST_KEYS} keys.`);
    }
    if (containers < 0 || values < 0)
      throw new Refusal(
        'too_large',
        'The body holds too many values for its size limit. Send less at a time.',
      );
  }
}

/** An empty field counts as left out, since that is what an unset variable in a CI script gives. */
export async function parseForm(bytes: Buffer, type = ''): Promise<Record<string, unknown>> {
  const boundary = /^multipart\/form-data\s*;.*?boundary="?([^";]+)/i.exec(type)?.[1];
  if (!boundary)
    throw new Refusal('unsupported_type', 'Send multipart/form-data, as `curl -F file=@junit.xml` does.');
  const mark = `--${boundary}`;
  for (let parts = 0, at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1))
    if (++parts > MOST_PARTS)
      throw new Refusal('too_large', `The form has more than ${grouped(MOST_PARTS)} parts.`);
  const form = await new Response(bytes, { headers: { 'content-type': type } }).formData().catch(() => {
    throw new Refusal(
      'malformed',
      'The body is cut short, or is not the multipart form that it is said to be.',
    );
  });
  const entries = [...form];
  return {
    ...Object.fromEntries(
      entries.flatMap(([name, value]) =>
        typeof value === 'string' && value.trim() ? [[name, value.trim()]] : [],
      ),
    ),
    files: entries.flatMap(([, value]) => (typeof value === 'string' ? [] : value)),
  };
}

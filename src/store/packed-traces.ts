// A recording as one value: a version byte, the length of its first part, and two gzipped parts. The first is
// JSON. The second is the edges, as little-endian words, and is opened only once a change touches an input.
import { createGunzip, gunzipSync, gzipSync } from 'node:zlib';
import type { Recording, TestCoverage, Users } from '../model/trace.ts';

const FORMAT = 1;
const HEAD_BYTES = 5;
/** The edges are mostly small steps, which the fastest level packs almost as well as the best. */
const LEVEL = { level: 1 };

type Graph = Recording | TestCoverage;

export function packRecording({ users, ...rest }: Graph): Uint8Array {
  const { starts, steps } = users();
  const described = gzipSync(JSON.stringify(rest), LEVEL);
  const head = Buffer.alloc(HEAD_BYTES, FORMAT);
  head.writeUInt32LE(described.length, 1);
  // Members of a gzip stream that follow each other unpack as one.
  return Buffer.concat([head, described, gzipSync(starts, LEVEL), gzipSync(steps, LEVEL)]);
}

/** Throws where it is damaged, as does `users`. */
export function unpackRecording<Kind extends Graph = Recording>(bytes: Uint8Array): Kind {
  const packed = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (packed[0] !== FORMAT) throw new Error(`it is packed in format ${packed[0]}, unknown to this release`);
  const edgesAt = HEAD_BYTES + packed.readUInt32LE(1);
  const rest = JSON.parse(gunzipSync(packed.subarray(HEAD_BYTES, edgesAt)).toString()) as Omit<Kind, 'users'>;
  const users = (): Users => {
    // A gzip stream ends with its last member's size. One chunk for all of it saves a copy, and is aligned.
    const chunkSize = packed.readUInt32LE(packed.length - 4) + 4 * (rest.inputs.length + 1) + Buffer.poolSize;
    const { buffer, byteOffset, length } = gunzipSync(packed.subarray(edgesAt), { chunkSize });
    const starts = new Uint32Array(buffer, byteOffset, rest.inputs.length + 1);
    const steps = new Int32Array(buffer, byteOffset + starts.byteLength, (length - starts.byteLength) / 4);
    if (starts.at(-1) !== steps.length) throw new Error('its edges are cut short');
    return { starts, steps };
  };
  return { ...rest, users } as Kind;
}

/** For one from outside: throws where it is damaged or would unpack to too much, and holds none of it in memory. */
export async function checkRecording(bytes: Uint8Array, mostBytes: number): Promise<void> {
  if (bytes[0] !== FORMAT) throw new Error(`it is packed in format ${bytes[0]}, unknown to this release`);
  let size = 0;
  for await (const { length } of createGunzip().end(bytes.subarray(HEAD_BYTES))) {
    size += length;
    if (size > mostBytes) throw new Error(`it unpacks to more than ${mostBytes} bytes`);
  }
  if (size === 0) throw new Error('it is empty');
}

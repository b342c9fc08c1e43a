import { createHash } from 'node:crypto';

/** Spreads texts evenly over 32 bits, alike on every machine and in every release. */
export function hashOf(text: string): number {
  return createHash('sha256').update(text).digest().readUInt32BE();
}

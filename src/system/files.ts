import { hash } from 'node:crypto';
import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';

const utf8 = new TextDecoder();

/** Drops a byte order mark. */
export function decode(bytes: Uint8Array): string {
  return utf8.decode(bytes);
}

/** Undefined where there is no such file. */
export function readBytes(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (['ENOENT', 'EISDIR', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? ''))
      return undefined;
    throw error;
  }
}

export function readText(path: string): string | undefined {
  const bytes = readBytes(path);
  return bytes && decode(bytes);
}

/** Other processes see the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content);
  renameSync(draft, path);
}

export function digest(content: string | Uint8Array): string {
  return hash('sha256', content, 'base64url').slice(0, 22);
}

/** At most this many bytes from the end of a file, as text. */
export function readEnd(path: string, bytes: number): string {
  const descriptor = openSync(path, 'r');
  try {
    const end = Buffer.alloc(bytes);
    const length = readSync(descriptor, end, 0, bytes, Math.max(fstatSync(descriptor).size - bytes, 0));
    return decode(end.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
}

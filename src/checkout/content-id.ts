// A content id is git's blob id, with a mark for what else git tracks about a file.
import { createHash } from 'node:crypto';

const MARKS: Record<string, string> = { '100755': 'x', '120000': 'l', '160000': 's' };

export function contentId(mode: string, blobId: string): string {
  return blobId + (MARKS[mode] ?? '');
}

export function blobIdOf(id: string): string {
  return /[xls]$/.test(id) ? id.slice(0, -1) : id;
}

export function isLink(id: string): boolean {
  return id.endsWith('l');
}

export function isSubmodule(id: string): boolean {
  return id.endsWith('s');
}

/** '' for a plain file. */
export function markOf(id: string): string {
  return id.slice(blobIdOf(id).length);
}

export function hashBlob(objectFormat: string, content: Uint8Array): string {
  return createHash(objectFormat).update(`blob ${content.length}\0`).update(content).digest('hex');
}

/** False for a file that was edited after it was listed. Git may have added the CRs on checkout. */
export function hasContentId(content: Buffer, id: string): boolean {
  const blobId = blobIdOf(id);
  const objectFormat = blobId.length === 64 ? 'sha256' : 'sha1';
  return (
    hashBlob(objectFormat, content) === blobId ||
    hashBlob(objectFormat, Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')) ===
      blobId
  );
}

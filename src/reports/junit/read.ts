import { createHash, type Hash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { badReport, Refusal } from '../report-error.ts';
import { parseJunit } from './parse.ts';
import type { JunitReport } from './report.ts';

export const MAX_REPORT_BYTES = 256 * 1024 * 1024;

const CLAUSE_BY_CODE: Record<string, string> = {
  ENOENT: 'does not exist. Check the path, and that the test run wrote its report.',
  EISDIR: 'is a folder. Name a report in it.',
};

export interface JunitFile extends JunitReport {
  /** Names the file's content. */
  digest: string;
}

/** `path` is as the user gave it, relative to `cwd`, and appears in errors. */
export async function readJunit(cwd: string, path: string): Promise<JunitFile> {
  const hash = createHash('sha256');
  try {
    const report = await parseJunit(chunksOf(resolve(cwd, path), hash));
    return { ...report, digest: hash.digest('base64url') };
  } catch (error) {
    if (error instanceof Refusal) throw badReport(path, error.message);
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!code || !syscall) throw error;
    throw badReport(
      path,
      CLAUSE_BY_CODE[code] ?? `cannot be read (${code}). Check the path and its permissions.`,
    );
  }
}

/** For a report that a run has just written: all that can be read of it, with a sentence on what cannot. */
export async function salvageJunit(cwd: string, path: string): Promise<JunitReport & { problem?: string }> {
  try {
    const report = await readJunit(cwd, path);
    return { ...report, problem: report.damage && `${path} ${report.damage}` };
  } catch (error) {
    return { title: '', cases: [], suiteErrors: [], problem: messageOf(error).replace(/\.$/, '') };
  }
}

async function* chunksOf(file: string, hash: Hash): AsyncGenerator<Uint8Array> {
  checkSize(statSync(file).size);
  // A pipe has no size to ask for.
  let size = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    size += chunk.length;
    checkSize(size);
    hash.update(chunk);
    yield chunk;
  }
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_REPORT_BYTES) return;
  throw new Refusal(
    `is larger than ${MAX_REPORT_BYTES / 1024 / 1024} MB. Split it, or have the runner leave out the tests' output.`,
  );
}

// Streams a report from disk within its limit, and names the file in whatever goes wrong.
import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { badReport, Refusal } from './report-error.ts';

export const MAX_REPORT_BYTES = 256 * 1024 * 1024;

const CLAUSE_BY_CODE: Record<string, string> = {
  ENOENT: 'does not exist. Check the path, and that the test run wrote its report.',
  EISDIR: 'is a folder. Name a report in it.',
};

/** `path` is as the user gave it, relative to `cwd`, and appears in errors. */
export async function readReport<Report>(
  cwd: string,
  path: string,
  parse: (chunks: AsyncGenerator<Buffer>) => Promise<Report>,
): Promise<Report> {
  try {
    return await parse(chunksOf(resolve(cwd, path)));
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

async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  checkSize(statSync(file).size);
  // A pipe has no size to ask for.
  let size = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    size += chunk.length;
    checkSize(size);
    yield chunk;
  }
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_REPORT_BYTES) return;
  throw new Refusal(
    `is larger than ${MAX_REPORT_BYTES / 1024 / 1024} MB. Split it, or have the runner leave out the tests' output.`,
  );
}

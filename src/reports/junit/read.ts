import { createHash } from 'node:crypto';
import { messageOf } from '../../model/errors.ts';
import { readReport } from '../read-report.ts';
import { parseJunit } from './parse.ts';
import type { JunitReport } from './report.ts';

export interface JunitFile extends JunitReport {
  /** Names the file's content. */
  digest: string;
}

export async function readJunit(cwd: string, path: string): Promise<JunitFile> {
  const hash = createHash('sha256');
  async function* hashed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  }
  const report = await readReport(cwd, path, (chunks) => parseJunit(hashed(chunks)));
  return { ...report, digest: hash.digest('base64url') };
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

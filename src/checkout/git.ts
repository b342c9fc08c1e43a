import { ThresherError } from '../model/errors.ts';
import { type Captured, capture } from '../system/process.ts';

export function tryGit(cwd: string, args: readonly string[], input?: string | Uint8Array): Promise<Captured> {
  // Without optional locks we never get in the way of the user's own git commands.
  return capture({ argv: ['git', '--no-optional-locks', ...args], cwd, env: { LC_ALL: 'C' } }, input);
}

export async function git(
  cwd: string,
  args: readonly string[],
  input?: string | Uint8Array,
): Promise<Buffer> {
  const { status, stdout, stderr, problem } = await tryGit(cwd, args, input);
  if (status !== 0)
    throw new ThresherError('git_failed', `git ${args[0]} ${problem ?? `failed: ${stderr.trim()}`}`);
  return stdout;
}

/** The output of a query that may have no answer. */
export async function askGit(cwd: string, args: readonly string[]): Promise<string | undefined> {
  const { status, stdout } = await tryGit(cwd, args);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** The records of `-z` output. */
export function records(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

/** The content of each blob that git has, by id. */
export async function readBlobs(cwd: string, ids: readonly string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const output = await git(cwd, ['cat-file', '--batch'], `${ids.join('\n')}\n`);
  for (let offset = 0; offset < output.length; ) {
    const start = output.indexOf('\n', offset) + 1;
    const [id = '', type, size] = output.toString('latin1', offset, start - 1).split(' ');
    offset = type === 'missing' ? start : start + Number(size) + 1;
    if (type === 'blob') blobs.set(id, output.subarray(start, offset - 1));
  }
  return blobs;
}

// The files that an agent is pointed to: the runners' output, and commands that are too long for a result.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { once } from '../model/collections.ts';
import type { State } from '../operations/workspace.ts';
import { writeAtomically } from '../system/files.ts';

const spareFolder = once(() => mkdtempSync(join(tmpdir(), 'thresher-mcp-')));

/** Returns the file's path. A state folder that is full or read-only must not keep the tests from running. */
export function writeOwnFile({ stateDir }: State, name: string, content: string): string {
  const writeIn = (folder: string): string => {
    writeAtomically(join(folder, name), content);
    return join(folder, name);
  };
  try {
    return writeIn(join(stateDir, 'mcp'));
  } catch {
    return writeIn(spareFolder());
  }
}

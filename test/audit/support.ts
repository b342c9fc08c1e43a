import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Project } from '../support/project.ts';

/** Selects only the test that is named after a changed file, as many home-made scripts do. */
export const BY_NAME = `git diff --name-only "$THRESHER_BASE_REF" | sed 's|src/\\(.*\\).js|test/\\1.test.js|'`;

/** Gives the project a temporary folder of its own, and returns a way to list the scratch copies in it. */
export function withOwnTemp(project: Project) {
  const folder = join(new Project().root, 'tmp');
  mkdirSync(folder);
  project.env.TMPDIR = folder;
  return () => readdirSync(folder).filter((name) => name.startsWith('thresher-audit-'));
}

export const outcomesOf = ({ planted }) =>
  planted.map(({ place, what, outcome }) => `${outcome} ${place} ${what}`);

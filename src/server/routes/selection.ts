// Per-test coverage, and selection from it and from traces.
import * as z from 'zod';
import { getOrCreate, groupBy } from '../../model/collections.ts';
import { resolveFrom } from '../../model/paths.ts';
import { selectByFiles } from '../../operations/team/select-by-files.ts';
import { count, label, text } from '../../store/remote/shapes.ts';
import { Refusal } from '../refusal.ts';
import { PROJECT, route } from '../route.ts';
import { commit } from './reading.ts';

const paths = z
  .array(text)
  .describe("From the repository's root, as `git diff --name-only --no-renames` prints them");

/** Reads paths as tools and people write them, each spelling once. An empty line is no path. */
function createPathReader(): (written: readonly string[]) => string[] {
  const read = new Map<string, string>();
  const pathOf = (written: string): string => {
    const plain = written.trim().replaceAll('\\', '/');
    const path = /^(?:[a-z]:)?\//i.test(plain) ? undefined : resolveFrom('', plain);
    if (path !== undefined) return path;
    throw new Refusal(
      'invalid',
      `${JSON.stringify(written.slice(0, 200))} is not a path from the repository's root.`,
    );
  };
  return (written) => written.map((one) => getOrCreate(read, one, pathOf)).filter(Boolean);
}

export const SELECTION_ROUTES = [
  route({
    method: 'POST',
    path: `${PROJECT}/tia/coverage`,
    summary:
      'Store which files each test ran on the default branch, in place of what was known of those tests',
    needs: 'write-main',
    body: z.object({
      sha: commit,
      suite: label.default(''),
      tests: z.array(z.object({ id: text, files: paths })),
      replace: z.boolean().default(false).describe("Forget the suite's other tests"),
    }),
    answer: z.object({ stored: count, tests: count.describe('How many the suite now has') }),
    async handle({ store, repo, body: { sha, suite, tests, replace } }) {
      const readPaths = createPathReader();
      const files = new Map(
        Array.from(
          groupBy(tests, ({ id }) => id),
          ([id, entries]) => [id, entries.flatMap((entry) => readPaths(entry.files))],
        ),
      );
      return {
        stored: files.size,
        tests: await store.saveCoverage({ repo, suite, commit: sha, files, replace }),
      };
    },
  }),
  route({
    method: 'POST',
    path: `${PROJECT}/tia/select`,
    summary: 'Which tests a list of changed files can skip. Only those in `skip` may be left out',
    needs: 'read',
    body: z.object({
      changed_files: paths.nullish(),
      tests: z.array(text).nullish().describe('IDs or test files. By default, all that are recorded'),
      base_sha: commit.optional().describe('Go only by what was measured on this commit'),
      branch: label
        .optional()
        .describe('A test that last failed on it runs, as one does that last failed on the default branch'),
    }),
    answer: z.object({
      run_all: z.boolean(),
      reasons: z.array(text),
      run: z.array(text),
      skip: z.array(text),
      unknown_files: z.array(text),
    }),
    handle: ({ database, repo, body: { changed_files, tests, base_sha, branch } }) =>
      selectByFiles(database, {
        repo,
        changed: changed_files ? createPathReader()(changed_files) : undefined,
        tests: tests ?? undefined,
        base: base_sha,
        branch,
      }),
  }),
];

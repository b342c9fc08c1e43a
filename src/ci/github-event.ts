// What the event that started a workflow says of the change.
import * as z from 'zod';
import { messageOf, ThresherError } from '../model/errors.ts';
import { readText } from '../system/files.ts';
import type { Trigger } from './host.ts';

const EVENT = z.object({
  repository: z.object({ default_branch: z.string().optional() }).optional(),
  pull_request: z
    .object({
      number: z.number(),
      // `repo` is null once a fork is deleted.
      head: z.object({
        sha: z.string(),
        ref: z.string(),
        repo: z.object({ full_name: z.string() }).nullish(),
      }),
      base: z.object({ ref: z.string() }),
    })
    .optional(),
  merge_group: z.object({ base_ref: z.string() }).optional(),
});

type Event = z.infer<typeof EVENT>;

/** These test the branch that they name. Any other, such as a comment, names the default branch whatever it is about. */
const OF_A_BRANCH = ['push', 'schedule', 'workflow_dispatch'];

export function readEvent(): Event {
  try {
    return EVENT.parse(JSON.parse(readText(process.env.GITHUB_EVENT_PATH ?? '') ?? '{}'));
  } catch (error) {
    throw new ThresherError(
      'host_failed',
      `GITHUB_EVENT_PATH holds no event of GitHub's: ${messageOf(error)}`,
    );
  }
}

export function triggerOf(
  { repository, pull_request: pull, merge_group: group }: Event,
  repo: string,
): Trigger {
  const {
    GITHUB_EVENT_NAME: name = '',
    GITHUB_REF: ref = '',
    GITHUB_SHA: commit,
    GITHUB_ACTOR,
  } = process.env;
  if (name === 'pull_request_target')
    throw new ThresherError(
      'usage',
      "pull_request_target gives your secrets to a fork's tests, and lets them write your cache. Use pull_request.",
    );
  const main = repository?.default_branch;
  if (pull) {
    const source = pull.head.repo?.full_name ?? '';
    const isForeign = source.toLowerCase() !== repo.toLowerCase();
    return {
      branch:
        isForeign || pull.head.ref === main ? `${source.split('/')[0]}:${pull.head.ref}` : pull.head.ref,
      commit: pull.head.sha,
      base: `origin/${pull.base.ref}`,
      isFork: isForeign || GITHUB_ACTOR === 'dependabot[bot]',
    };
  }
  const branch = ref.replace(/^refs\/(?:heads\/)?/, '');
  // Not the group's parent, which holds the pull requests ahead of it. Their tests may yet fail.
  if (group) return { branch, commit, base: group.base_ref };
  if (name === 'push' && ref.startsWith('refs/heads/'))
    return { branch, commit, base: branch === main ? undefined : main && `origin/${main}` };
  return {
    branch: OF_A_BRANCH.includes(name) ? branch : `${name}:${branch}`,
    commit,
    allBecause: `${name === 'push' ? 'a tag' : `the event ${name}`} brings no change to select for`,
  };
}

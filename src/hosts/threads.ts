// The discussion of a pull or merge request, in which one comment of ours is kept up to date.
import * as z from 'zod';
import { HostApi, HostError, type HostSettings } from './api.ts';

export interface ThreadAddress {
  host: 'GitHub' | 'GitLab';
  apiUrl: string;
  /** `owner/name` on GitHub. On GitLab the ID, since a project that moved refuses writes to its old path. */
  project: string;
  number: number;
  token: string;
}

export interface StickyComment {
  /** Starts the body, and tells this comment from our others. */
  marker: string;
  body: string;
  /** The head that it speaks of. */
  commit: string | undefined;
}

interface Comment {
  id: number;
  body: string;
  author: number | undefined;
  isByApp: boolean;
}

interface Thread {
  head(): Promise<string | null>;
  comments: string;
  edit(id: number, body: string): Promise<void>;
}

const LIMITS = { timeoutMs: 15_000, longestWaitMs: 65_000 };
const USER = z.object({ id: z.number(), type: z.string().optional() });
const COMMENT = z
  .object({ id: z.number(), body: z.string().nullish(), user: USER.nullish(), author: USER.nullish() })
  .transform(
    ({ id, body, user, author }): Comment => ({
      id,
      body: body ?? '',
      author: (user ?? author)?.id,
      isByApp: user?.type === 'Bot',
    }),
  );

/** `stale` where the request has a newer head, whose own run speaks for it. */
export async function keepComment(
  address: ThreadAddress,
  { marker, body, commit }: StickyComment,
  caller: Pick<HostSettings, 'signal' | 'log'>,
): Promise<'created' | 'updated' | 'stale'> {
  const { host, apiUrl, token } = address;
  const api = new HostApi({ ...caller, ...LIMITS, name: host, baseUrl: apiUrl, token });
  const thread = host === 'GitHub' ? pullRequest(api, address) : mergeRequest(api, address);
  const own = await findOwn(api, thread, marker);
  // Asked last, to leave a new push the least time to slip in.
  const head = await thread.head();
  if (commit && head && head !== commit) return 'stale';
  const text = `${marker}\n${body}`;
  if (own) await thread.edit(own.id, text);
  else await api.send('POST', thread.comments, { body: text });
  return own ? 'updated' : 'created';
}

/** Anyone can write the marker, so the author counts too. */
async function findOwn(api: HostApi, { comments }: Thread, marker: string): Promise<Comment | undefined> {
  // A workflow's token is an app's, and has no user.
  const self = await api.get('user', USER).catch((error: unknown) => {
    if (error instanceof HostError && error.status === 403) return undefined;
    throw error;
  });
  for await (const found of api.pages(`${comments}?per_page=100`, z.array(COMMENT))) {
    const own = found.find(
      ({ body, author, isByApp }) => body.startsWith(marker) && (self ? author === self.id : isByApp),
    );
    if (own) return own;
  }
  return undefined;
}

function pullRequest(api: HostApi, { project, number }: ThreadAddress): Thread {
  const repo = `repos/${project}`;
  const shape = z.object({ head: z.object({ sha: z.string() }) });
  return {
    head: async () => (await api.get(`${repo}/pulls/${number}`, shape)).head.sha,
    comments: `${repo}/issues/${number}/comments`,
    edit: (id, body) => api.send('PATCH', `${repo}/issues/comments/${id}`, { body }),
  };
}

function mergeRequest(api: HostApi, { project, number }: ThreadAddress): Thread {
  const path = `projects/${encodeURIComponent(project)}/merge_requests/${number}`;
  return {
    head: async () => (await api.get(path, z.object({ sha: z.string().nullable() }))).sha,
    comments: `${path}/notes`,
    edit: (id, body) => api.send('PUT', `${path}/notes/${id}`, { body }),
  };
}

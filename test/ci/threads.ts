import { text } from 'node:stream/consumers';
import { listen } from '../hosts/github.ts';

export const HOST_TOKEN = 'token-of-the-host';
const PAGE = 2;
const SELF = 99;

const HOSTS = {
  GitHub: {
    request: '/repos/acme/shop/pulls/7',
    list: '/repos/acme/shop/issues/7/comments',
    edit: /^PATCH \/repos\/acme\/shop\/issues\/comments\/(\d+)$/,
    longest: 65_536,
    user: [403, { message: 'Resource not accessible by integration' }],
    head: (sha) => ({ head: { sha } }),
    author: (id) => ({ user: { id, type: id === SELF ? 'Bot' : 'User' } }),
  },
  GitLab: {
    request: '/projects/42/merge_requests/7',
    list: '/projects/42/merge_requests/7/notes',
    edit: /^PUT \/projects\/42\/merge_requests\/7\/notes\/(\d+)$/,
    longest: 1_000_000,
    user: [200, { id: SELF }],
    head: (sha) => ({ sha }),
    author: (id) => ({ author: { id } }),
  },
};

/** Request 7 of acme/shop, with pages of two comments. Each of `faults` is answered once, in place of the next write. */
export async function thread(name: keyof typeof HOSTS) {
  const host = HOSTS[name];
  const state = {
    head: '',
    comments: [] as { id: number; body: string; by: number }[],
    faults: [] as [number, object?, object?][],
    asked: [] as string[],
    add: (body: string, by = 1) => state.comments.push({ id: state.comments.length + 1, body, by }),
    ours: () => state.comments.filter(({ by }) => by === SELF).map(({ body }) => body),
  };
  const url = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', url);
    const send = (status: number, body = {}, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify(body));
    const line = `${request.method} ${pathname}`;
    const { body = '' } = JSON.parse((await text(request)) || '{}');
    const edited = state.comments.find(({ id }) => id === Number(host.edit.exec(line)?.[1]));
    const page = Number(searchParams.get('page') ?? 1);
    state.asked.push(line);
    if (request.headers.authorization !== `Bearer ${HOST_TOKEN}`)
      send(401, { message: `Bad credentials: ${request.headers.authorization}` });
    else if (request.method !== 'GET' && state.faults.length > 0) send(...state.faults.shift());
    else if (body.length > host.longest) send(422, { message: 'Body is too long' });
    else if (line === 'GET /user') send(...host.user);
    else if (line === `GET ${host.request}`) send(200, host.head(state.head));
    else if (line === `GET ${host.list}`)
      send(
        200,
        state.comments
          .slice((page - 1) * PAGE, page * PAGE)
          .map(({ by, ...rest }) => ({ ...rest, ...host.author(by) })),
        page * PAGE < state.comments.length
          ? { link: `<${url}${pathname}?page=${page + 1}>; rel="next"` }
          : {},
      );
    else if (line === `POST ${host.list}`) send(201, { id: state.add(body, SELF) });
    else if (edited?.by === SELF) send(200, Object.assign(edited, { body }));
    else send(edited ? 403 : 404, { message: edited ? 'Forbidden' : 'Not Found' });
  });
  return Object.assign(state, { url });
}

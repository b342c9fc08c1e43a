import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { onTestFinished } from 'vitest';

export const GITHUB_TOKEN = 'ghs_secret';
const PAGE = 2;

export async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * GitHub's API for acme/shop, with pages of two, and downloads from another origin. `runs` are newest first, and each
 * artifact has its `content`. What is in `faults` is answered once in place of the next request for a path that ends so.
 */
export async function github(runs) {
  const artifacts = runs.flatMap((run) => run.artifacts);
  const state = {
    asked: [] as string[],
    faults: new Map<string, [number, object?, object?]>(),
    leakedToken: false,
  };
  const storage = await listen((request, response) => {
    state.leakedToken ||= request.headers.authorization !== undefined;
    response.end(artifacts.find(({ id }) => request.url === `/${id}`).content);
  });
  const url = await listen((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', url);
    const send = (status: number, body = {}, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify(body));
    const sendPage = (key: string, all: object[]) => {
      const page = Number(searchParams.get('page') ?? 1);
      const link =
        page * PAGE < all.length ? { link: `<${url}${pathname}?page=${page + 1}>; rel="next"` } : {};
      send(200, { total_count: all.length, [key]: all.slice((page - 1) * PAGE, page * PAGE) }, link);
    };
    state.asked.push(pathname);
    const [ending, fault] = [...state.faults].find(([path]) => pathname.endsWith(path)) ?? [];
    const [, kind, id] = /^\/repos\/acme\/shop\/actions\/(runs|artifacts)\/(\d+)\//.exec(pathname) ?? [];
    if (state.faults.delete(ending)) send(...fault);
    else if (request.headers.authorization !== `Bearer ${GITHUB_TOKEN}`)
      send(401, { message: `Bad credentials: ${request.headers.authorization}` });
    else if (pathname === '/repos/acme/shop') send(200, { default_branch: 'main' });
    else if (pathname === '/repos/acme/shop/actions/workflows/ci.yml/runs')
      sendPage(
        'workflow_runs',
        runs.map(({ artifacts: _, ...run }) => run),
      );
    else if (kind === 'runs')
      sendPage(
        'artifacts',
        runs
          .find((run) => run.id === Number(id))
          .artifacts.map(({ content: _, ...artifact }) => artifact)
          .reverse(),
      );
    else if (kind === 'artifacts') send(302, {}, { location: `${storage}/${id}` });
    else send(404, { message: 'Not Found' });
  });
  return Object.assign(state, { url });
}

// Turns the routes into an HTTP application: guards, bodies, errors, logs and metrics.
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { once } from '../model/collections.ts';
import { messageOf, ThresherError } from '../model/errors.ts';
import { listed } from '../model/wording.ts';
import { ResultIndex } from '../operations/history/result-index.ts';
import { label, toJson } from '../store/remote/shapes.ts';
import type { TeamDatabase } from '../store/team/index.ts';
import { VERSION } from '../system/bundle.ts';
import { checkRepository, grantOf, OWNER, refuseOtherSites } from './access.ts';
import { BodyBudget, parseForm, parseJson, readBody } from './body.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';
import { describeApi } from './openapi.ts';
import { servePages } from './pages.ts';
import { Refusal } from './refusal.ts';
import { demand, type Grant, type Route } from './route.ts';
import { ROUTES } from './routes/index.ts';
import { validate } from './validate.ts';

export interface AppSettings {
  database: TeamDatabase;
  adminToken?: string;
  /** For the owner of this machine, who needs no token. */
  isLocal?: boolean;
  maxBytes: number;
  metrics: Metrics;
  log: Log;
}

export type Env = {
  Bindings: HttpBindings;
  Variables: { route?: string; grant?: Grant; repo?: string; refusal?: Refusal };
};

const HEALTH_TIMEOUT_MS = 2000;
const WORTH_COMPRESSING = 16_384;

export function createApp(settings: AppSettings): Hono<Env> {
  const { database, adminToken, isLocal, maxBytes, metrics } = settings;
  const app = new Hono<Env>();
  const budget = new BodyBudget(maxBytes);
  const index = new ResultIndex(database.store);
  const document = once(() => describeApi(ROUTES));
  const configuredToken = (): string => {
    if (adminToken || isLocal) return adminToken ?? '';
    throw new Refusal(
      'no_admin_token',
      'The server was started without THRESHER_API_TOKEN, so it refuses every request.',
    );
  };
  const identify = async (context: Context<Env>, route: string): Promise<Grant> => {
    context.set('route', route);
    const grant = isLocal
      ? OWNER
      : await grantOf(context.req.header('authorization'), configuredToken(), database);
    context.set('grant', grant);
    return grant;
  };

  app.use((context, next) => observe(settings, context, next));
  if (isLocal) app.use(refuseOtherSites);
  servePages(app);
  app.get('/healthz', async (context) => {
    context.set('route', '/healthz');
    const isUp = await Promise.race([
      database.ping().then(() => true),
      sleep(HEALTH_TIMEOUT_MS, false, { ref: false }),
    ]);
    if (isUp) return context.json({ status: 'ok' });
    throw new Refusal('store_failed', 'The database does not answer.');
  });
  app.get('/metrics', async (context) => {
    await identify(context, '/metrics');
    return context.body(await metrics.registry.metrics(), 200, {
      'content-type': metrics.registry.contentType,
    });
  });
  app.get('/openapi.json', (context) => {
    context.set('route', '/openapi.json');
    configuredToken();
    return send(context, document());
  });
  for (const route of ROUTES) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ':$1'), async (context) => {
      // Before the body is read, so that a stranger cannot make the server hold one.
      const grant = await identify(context, route.path);
      const { project: repo = '', id = '' }: Record<string, string> = context.req.param();
      if (route.path.includes('{project}')) {
        validate(label, repo, "The repository's name");
        context.set('repo', repo);
        checkRepository(grant, repo);
      }
      demand(grant, route.needs);
      return budget.lend(async (take) => {
        const input = await readInput(route, context, maxBytes, take);
        return send(
          context,
          await route.handle({ database, store: database.store, index, grant, repo, id, maxBytes, ...input }),
        );
      });
    });
  }
  app.notFound((context) => {
    configuredToken();
    const hint = "/openapi.json lists the routes. In a repository's name or a test's ID, write / as %2F.";
    return refuse(
      context,
      new Refusal('unknown_route', `There is no such route for ${context.req.method}. ${hint}`),
    );
  });
  app.onError((error, context) => refuse(context, toRefusal(error)));
  return app;
}

async function readInput(
  { query, body, isForm, isTolerant }: Route,
  { req, env }: Context<Env>,
  maxBytes: number,
  take: (bytes: number) => void,
): Promise<{ query: Record<string, unknown>; body: unknown; ignored: string[] }> {
  const given = Object.fromEntries(Object.entries(req.query()).filter(([, value]) => value !== ''));
  const asked = query ? validate(query, given, 'The query') : { value: {}, unknown: Object.keys(given) };
  const bytes = body && (await readBody(env.incoming, maxBytes, take));
  const parsed =
    bytes && (isForm ? await parseForm(bytes, req.header('content-type')) : parseJson(bytes, maxBytes));
  const sent = body && validate(body, parsed, 'The body');
  const ignored = [...asked.unknown, ...(sent?.unknown ?? [])];
  if (ignored.length > 0 && !isTolerant)
    throw new Refusal('unknown_field', `This release does not know ${listed(ignored, 5)}.`);
  return { query: asked.value as Record<string, unknown>, body: sent?.value, ignored };
}

async function send(context: Context<Env>, answer: unknown): Promise<Response> {
  const json = toJson(answer);
  const headers = { 'content-type': 'application/json', vary: 'accept-encoding' };
  if (json.length < WORTH_COMPRESSING || !/\bgzip\b/.test(context.req.header('accept-encoding') ?? ''))
    return context.body(json, 200, headers);
  const packed = await promisify(gzip)(json, { level: 1 });
  return context.body(new Uint8Array(packed), 200, { ...headers, 'content-encoding': 'gzip' });
}

/** What the database or a bug has to say is for the log alone. */
function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const code = error instanceof ThresherError ? error.code : undefined;
  if (code === 'bad_report') return new Refusal(code, messageOf(error));
  if (code === 'store_failed')
    return new Refusal(code, "Its database failed; the server's log has the cause.", { cause: error });
  return new Refusal('internal', 'The server failed; its log has the cause.', { cause: error });
}

function refuse(context: Context<Env>, refusal: Refusal): Response {
  const { code, message, status } = refusal;
  context.set('refusal', refusal);
  if (status === 401) context.header('www-authenticate', 'Bearer');
  if (status === 503) context.header('retry-after', '1');
  return context.json({ error: { code, message } }, status);
}

async function observe(
  { metrics, log }: AppSettings,
  context: Context<Env>,
  next: () => Promise<void>,
): Promise<void> {
  const start = performance.now();
  context.header('thresher-version', VERSION);
  context.header('x-content-type-options', 'nosniff');
  context.header('cache-control', 'no-store');
  metrics.inFlight.inc();
  await next().finally(() => metrics.inFlight.dec());
  const ms = performance.now() - start;
  const { route = 'unknown', grant, repo, refusal } = context.var;
  const [{ method }, { status }] = [context.req, context.res];
  metrics.requests.observe({ method: route === 'unknown' ? '' : method, route, status }, ms / 1000);
  if (route === '/healthz' && status === 200) return;
  const { code, cause } = refusal ?? {};
  log(status >= 500 ? 'error' : 'info', 'request', {
    method,
    route,
    status,
    ms: Math.round(ms),
    repo,
    token_id: grant?.tokenId,
    code,
    cause: cause && (code === 'internal' ? (cause as Error).stack : messageOf(cause)),
  });
}

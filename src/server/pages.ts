// The UI's files. They hold no data, so they need no token.
import { readFile } from 'node:fs/promises';
import type { Hono } from 'hono';
import { compress } from 'hono/compress';
import { etag } from 'hono/etag';
import { webPath } from '../system/bundle.ts';
import type { Env } from './app.ts';

const TYPES = {
  'index.html': 'text/html; charset=utf-8',
  'app.js': 'text/javascript; charset=utf-8',
  'app.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};
const POLICY =
  "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export function servePages(app: Hono<Env>): void {
  for (const [name, type] of Object.entries(TYPES)) {
    const path = name === 'index.html' ? '/' : `/${name}`;
    app.get(path, compress(), etag(), async (context) => {
      context.set('route', path);
      return context.body(await readFile(webPath(name)), 200, {
        'content-type': type,
        'cache-control': 'no-cache',
        'content-security-policy': POLICY,
        'referrer-policy': 'no-referrer',
      });
    });
  }
}

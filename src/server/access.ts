import { timingSafeEqual } from 'node:crypto';
import type { Context, Next } from 'hono';
import type { TeamDatabase } from '../store/team/index.ts';
import { hashOfToken } from '../store/team/tokens.ts';
import { Refusal } from './refusal.ts';
import type { Grant } from './route.ts';

/** The database is asked each time, so that a revoked token fails at once on every replica. */
export async function grantOf(
  header: string | undefined,
  adminToken: string,
  database: TeamDatabase,
): Promise<Grant> {
  const secret = /^bearer +(.+)$/i.exec(header ?? '')?.[1];
  if (!secret) throw new Refusal('no_token', 'No token was sent as "Authorization: Bearer TOKEN".');
  // Hashes are compared, since they are always of one length.
  const isAdmin = timingSafeEqual(Buffer.from(hashOfToken(secret)), Buffer.from(hashOfToken(adminToken)));
  if (isAdmin) return { access: 'admin', tokenId: 'admin' };
  const token = await database.findToken(secret);
  if (!token) throw new Refusal('no_token', 'The token is unknown or has been revoked.');
  return { access: token.access, repo: token.repo, tokenId: token.id };
}

export function checkRepository({ repo }: Grant, asked: string): void {
  if (repo !== undefined && repo !== asked)
    throw new Refusal('forbidden', `The token is for the repository ${repo}, not for ${asked}.`);
}

export const OWNER: Grant = { access: 'manage', tokenId: 'local' };

/**
 * `thresher ui` has no token, so the browser's own headers must keep other sites out. A site whose name has been pointed
 * at this machine still sends that name as the host. Any site may link to the page, since it cannot read what is shown.
 */
export function refuseOtherSites({ req }: Context, next: Next): Promise<void> {
  const { host = '', origin = `http://${host}`, 'sec-fetch-site': site = 'none' } = req.header();
  const isOurName = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i.test(host);
  const isOurPage = origin === `http://${host}` && ['none', 'same-origin'].includes(site);
  if (isOurName && (isOurPage || (req.method === 'GET' && req.path === '/'))) return next();
  throw new Refusal('forbidden', 'This server answers only its own page, at localhost or 127.0.0.1.');
}

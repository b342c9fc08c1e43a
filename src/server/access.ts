import { timingSafeEqual } from 'node:crypto';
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
  const [given, admin] = [secret, adminToken].map((token) => Buffer.from(hashOfToken(token))) as [
    Buffer,
    Buffer,
  ];
  if (timingSafeEqual(given, admin)) return { access: 'admin', tokenId: 'admin' };
  const token = await database.findToken(secret);
  if (!token) throw new Refusal('no_token', 'The token is unknown or has been revoked.');
  return { access: token.access, repo: token.repo, tokenId: token.id };
}

export function checkRepository({ repo }: Grant, asked: string): void {
  if (repo !== undefined && repo !== asked)
    throw new Refusal('forbidden', `The token is for the repository ${repo}, not for ${asked}.`);
}

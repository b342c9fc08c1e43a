// A token is 256 random bits, so a plain hash keeps it safe: there is nothing to guess.
import { hash, randomBytes } from 'node:crypto';
import type { Selectable } from 'kysely';
import type { Access } from '../../model/access.ts';
import type { Database, Tables } from '../tables.ts';

export interface Token {
  id: string;
  repo: string;
  name: string;
  access: Access;
  createdAt: Date;
  revokedAt?: Date;
}

export function hashOfToken(secret: string): string {
  return hash('sha256', secret, 'hex');
}

/** The secret is known only now. It starts with the ID, so that one which leaks can be revoked. */
export async function createToken(
  db: Database,
  { repo, name, access }: Pick<Token, 'repo' | 'name' | 'access'>,
): Promise<Token & { secret: string }> {
  const id = randomBytes(6).toString('hex');
  const secret = `thr_${id}_${randomBytes(32).toString('hex')}`;
  const row = { repo, id, name, access, hash: hashOfToken(secret), created_at: Date.now(), revoked_at: null };
  await db.insertInto('tokens').values(row).execute();
  return { ...toToken(row), secret };
}

/** Undefined for one that is unknown or revoked. */
export async function findToken(db: Database, secret: string): Promise<Token | undefined> {
  const row = await db
    .selectFrom('tokens')
    .selectAll()
    .where('hash', '=', hashOfToken(secret))
    .where('revoked_at', 'is', null)
    .executeTakeFirst();
  return row && toToken(row);
}

/** Oldest first. */
export async function listTokens(db: Database, repo?: string): Promise<Token[]> {
  const rows = await db
    .selectFrom('tokens')
    .selectAll()
    .where((where) => where.and({ repo }))
    .orderBy('created_at')
    .orderBy('id')
    .execute();
  return rows.map(toToken);
}

export async function revokeToken(db: Database, id: string): Promise<Token | undefined> {
  const row = await db
    .updateTable('tokens')
    .set(({ fn, val }) => ({ revoked_at: fn.coalesce('revoked_at', val(Date.now())).$castTo<number>() }))
    .where('id', '=', id)
    .returningAll()
    .executeTakeFirst();
  return row && toToken(row);
}

function toToken({ id, repo, name, access, created_at, revoked_at }: Selectable<Tables['tokens']>): Token {
  const revokedAt = revoked_at === null ? undefined : new Date(Number(revoked_at));
  return { id, repo, name, access, createdAt: new Date(Number(created_at)), revokedAt };
}

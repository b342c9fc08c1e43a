// Tokens, and what the one at hand reaches.
import * as z from 'zod';
import { ACCESS } from '../../model/access.ts';
import { newToken, type TokenEntry, tokenEntry } from '../../operations/team/tokens.ts';
import { session } from '../../store/remote/remote-store.ts';
import { label, text } from '../../store/remote/shapes.ts';
import type { Token } from '../../store/team/tokens.ts';
import { storable } from '../../store/text.ts';
import { VERSION } from '../../system/bundle.ts';
import { Refusal } from '../refusal.ts';
import { route } from '../route.ts';
import { nextCursor, pageOf, paging } from './reading.ts';

function toEntry({ id, repo, name, access, createdAt, revokedAt }: Token): TokenEntry {
  return {
    id,
    repo,
    name,
    access,
    created_at: createdAt.toISOString(),
    revoked_at: revokedAt?.toISOString() ?? null,
  };
}

export const TOKEN_ROUTES = [
  route({
    method: 'GET',
    path: '/v1/session',
    summary: "The server's release, and what this token may do",
    needs: 'read',
    answer: session,
    handle: async ({ grant: { access, repo = null } }) => ({ version: VERSION, access, repo }),
  }),
  route({
    method: 'GET',
    path: '/v1/projects',
    summary: 'The repositories that this token reaches',
    needs: 'read',
    query: paging,
    answer: z.object({ projects: z.array(text), ...nextCursor }),
    async handle({ database, grant, query }) {
      const [projects, next_cursor] = pageOf(
        grant.repo === undefined ? await database.repositories() : [grant.repo],
        query,
      );
      return { projects, next_cursor };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/tokens',
    summary: 'Make a token for one repository',
    needs: 'admin',
    body: z.object({ repo: label.min(1), access: z.enum(ACCESS), name: label.default('') }),
    answer: newToken,
    async handle({ database, body }) {
      const token = await database.createToken(body);
      return { ...toEntry(token), token: token.secret };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tokens',
    summary: 'The tokens, oldest first, without their secrets',
    needs: 'admin',
    query: paging.extend({ repo: label.optional() }),
    answer: z.object({ tokens: z.array(tokenEntry), ...nextCursor }),
    async handle({ database, query }) {
      const [tokens, next_cursor] = pageOf(await database.listTokens(query.repo), query);
      return { tokens: tokens.map(toEntry), next_cursor };
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/tokens/{id}',
    summary: 'Revoke a token',
    needs: 'admin',
    answer: tokenEntry,
    async handle({ database, id }) {
      const token = await database.revokeToken(storable(id));
      if (token) return toEntry(token);
      throw new Refusal('not_found', 'No token has that ID. `thresher token list` shows them.');
    },
  }),
];

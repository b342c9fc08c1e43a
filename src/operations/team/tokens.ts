// A server's tokens, managed through its API with the administrator's.
import * as z from 'zod';
import { ACCESS, type Access } from '../../model/access.ts';
import { ThresherError } from '../../model/errors.ts';
import { hasServer, serverOf } from '../../store/remote/address.ts';
import { ask, type Errand } from '../../store/remote/client.ts';
import { locateHistory } from '../workspace.ts';

export const tokenEntry = z.object({
  id: z.string(),
  repo: z.string(),
  name: z.string(),
  access: z.enum(ACCESS),
  created_at: z.string(),
  revoked_at: z.string().nullable(),
});
export const newToken = tokenEntry.extend({
  token: z.string().describe('The secret. It is shown only here'),
});
const tokenPage = z.object({ tokens: z.array(tokenEntry), next_cursor: z.string().nullable() });

export type TokenEntry = z.output<typeof tokenEntry>;

export async function createToken(request: {
  cwd: string;
  repo?: string;
  name?: string;
  access: Access;
}): Promise<z.output<typeof newToken>> {
  const { cwd, name, access } = request;
  const { repo } = await locateHistory(cwd, request.repo);
  return askServer({
    method: 'POST',
    path: '/v1/tokens',
    pace: 'once',
    body: { repo, name, access },
    answer: newToken,
  });
}

export async function listTokens({
  repo,
  all,
}: {
  repo?: string;
  all?: boolean;
}): Promise<{ tokens: TokenEntry[] }> {
  const tokens: TokenEntry[] = [];
  const query = new URLSearchParams({ limit: '1000', ...(repo !== undefined && { repo }) });
  for (;;) {
    const page = await askServer({
      method: 'GET',
      path: `/v1/tokens?${query}`,
      pace: 'read',
      answer: tokenPage,
    });
    tokens.push(...page.tokens.filter(({ revoked_at }) => all || revoked_at === null));
    if (page.next_cursor === null) return { tokens };
    query.set('cursor', page.next_cursor);
  }
}

/** @param given an ID, or a whole token, of which only the ID is sent */
export function revokeToken(given: string): Promise<TokenEntry> {
  const id = /^(?:thr_)?([\da-f]{12})(?:_[\da-f]*)?$/i.exec(given.trim())?.[1]?.toLowerCase();
  if (!id) throw new ThresherError('usage', 'That is no ID of a token. `thresher token list` shows them.');
  return askServer({ method: 'DELETE', path: `/v1/tokens/${id}`, pace: 'write', answer: tokenEntry });
}

function askServer<Answer>(errand: Omit<Errand<Answer>, 'feature'>): Promise<Answer> {
  if (hasServer()) return ask(serverOf(), { ...errand, feature: 'tokens' });
  throw new ThresherError(
    'usage',
    "Tokens belong to a server. Set THRESHER_SERVER to its address, and THRESHER_API_TOKEN to its administrator's token.",
  );
}

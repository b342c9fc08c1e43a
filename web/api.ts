import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Level } from '../src/model/access.ts';
import { type Params, queryOf, usePlace } from './place.ts';
import { keep, recall } from './storage.ts';
import { windowOf } from './window.ts';

const TOKEN = 'thresher-token';
const TIMEOUT_MS = 60_000;
export const SIGNED_OUT = 'thresher-signed-out';

class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const token = {
  get: (): string | null => recall(TOKEN),
  set: (secret: string): void => keep(TOKEN, secret),
  forget(): void {
    keep(TOKEN, null);
    dispatchEvent(new Event(SIGNED_OUT));
  },
};

/** The address is relative, so a proxy may put all of this under a path. */
export async function send<Answer>(
  method: string,
  path: string,
  body?: object,
  secret = token.get(),
): Promise<Answer> {
  const response = await fetch(`v1${path}`, {
    method,
    headers: secret ? { authorization: `Bearer ${secret}` } : {},
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => Promise.reject(new ApiError(0, 'The server does not answer.')));
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer !== undefined) return answer;
  // The token has been revoked, or another tab has signed out. Asking for the session brings up the form by itself.
  if (response.status === 401 && path !== '/session') token.forget();
  throw new ApiError(
    response.status,
    answer?.error?.message ?? `The server answered with status ${response.status}.`,
  );
}

export interface Request<Answer> {
  /** It stays while the next one of the same route is on its way. */
  answer?: Answer;
  error?: ApiError;
  isLoading: boolean;
  reload(): void;
}

export function useApi<Answer>(path: string, params: Params = {}): Request<Answer> {
  const [attempt, setAttempt] = useState(0);
  const address = path + queryOf(params);
  const key = `${attempt} ${address}`;
  const [last, setLast] = useState<{ key?: string; path?: string; answer?: Answer; error?: ApiError }>({});
  useEffect(() => {
    let isWanted = true;
    send<Answer>('GET', address).then(
      (answer) => isWanted && setLast({ key, path, answer }),
      (error: ApiError) => isWanted && setLast({ key, path, error }),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);
  return {
    answer: last.path === path ? last.answer : undefined,
    error: last.key === key ? last.error : undefined,
    isLoading: last.key !== key,
    reload: () => setAttempt((count) => count + 1),
  };
}

export const Session = createContext<{ repo: string; access: Level }>({ repo: '', access: 'read' });

export function useProjectPath(): string {
  return `/projects/${encodeURIComponent(useContext(Session).repo)}`;
}

/** A route of the chosen repository that takes no filter. */
export function useProject<Answer>(path: string, params?: Params): Request<Answer> {
  return useApi(useProjectPath() + path, params);
}

/** The same with the branch and the dates. */
export function useFiltered<Answer>(path: string, params?: Params): Request<Answer> {
  return useProject(path, { ...windowOf(usePlace().params), ...params });
}

export function testPath(test: string): string {
  return `/tests/${encodeURIComponent(test)}`;
}

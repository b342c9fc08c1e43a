// All of a page's state is in the address, after its #.
import { useEffect, useState } from 'preact/hooks';

export type Params = Record<string, string | undefined>;

export interface Place {
  path: string;
  params: Params;
}

/** These go along to every view. */
const FILTERS = ['repo', 'branch', 'days', 'from', 'to'];

function currentPlace(): Place {
  const [, path = '', query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { path: path || '/', params: Object.fromEntries(new URLSearchParams(query)) };
}

export function usePlace(): Place {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return currentPlace();
}

export function queryOf(params: Params): string {
  const query = new URLSearchParams(
    Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return query.size > 0 ? `?${query}` : '';
}

/** To another view, with the same filters. */
export function hrefOf(path: string, params: Params = {}): string {
  const current = currentPlace().params;
  return `#${path}${queryOf({ ...Object.fromEntries(FILTERS.map((name) => [name, current[name]])), ...params })}`;
}

/** To this view, from its first page. */
export function hrefWith(params: Params): string {
  const current = currentPlace();
  return `#${current.path}${queryOf({ ...current.params, cursor: undefined, ...params })}`;
}

// The names that a replica has met. Looking 10,000 of them up would be the largest cost of an upload.
import { getOrCreate, sumOf } from '../model/collections.ts';
import type { Database } from './tables.ts';

export interface Name {
  id: number;
  name: string;
  usedAt: number;
}

/** Over all repositories. Past it, the cache starts again. */
const MOST_BYTES = 128 * 1024 * 1024;
const BYTES_PER_ENTRY = 200;

export class KnownNames {
  readonly byName = new Map<string, Name>();
  readonly byId = new Map<number, string>();
  last?: Name;
  bytes = 0;

  add(entry: Name): void {
    if (!this.byId.has(entry.id)) this.bytes += BYTES_PER_ENTRY + entry.name.length;
    // A name that retention dropped has come back under a higher number, and an older answer may arrive later.
    if (entry.id >= (this.byName.get(entry.name)?.id ?? 0)) this.byName.set(entry.name, entry);
    this.byId.set(entry.id, entry.name);
    if (entry.id >= (this.last?.id ?? 0)) this.last = entry;
  }
}

const caches = new WeakMap<Database, Map<string, KnownNames>>();

/**
 * A restore from a backup, or retention, can let a number be given to another name. Numbers are given in order, so the
 * cache is right for as long as its highest entry is still in the database.
 */
export async function knownNames(db: Database, repo: string): Promise<KnownNames> {
  const cache = caches.get(db) ?? new Map<string, KnownNames>();
  caches.set(db, cache);
  const last = cache.get(repo)?.last;
  if (last) {
    const row = await db
      .selectFrom('names')
      .select(['name', 'used_at'])
      .where((where) => where.and({ repo, id: last.id }))
      .executeTakeFirst();
    if (row?.name !== last.name || Number(row.used_at) !== last.usedAt) cache.delete(repo);
  }
  if (sumOf(cache.values(), ({ bytes }) => bytes) > MOST_BYTES) cache.clear();
  return getOrCreate(cache, repo, () => new KnownNames());
}

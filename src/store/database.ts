import { ThresherError } from '../model/errors.ts';
import { type Database, SCHEMA_VERSION } from './tables.ts';

/** A database at the current schema. */
export interface OpenDatabase {
  db: Database;
  /** For people; it holds no password. */
  name: string;
  /** Turns whatever the database throws into the error that callers see. */
  explain(error: unknown): Error;
  close(): Promise<void>;
}

export function refuseNewer(version: number, name: string, otherWay = ''): void {
  if (version <= SCHEMA_VERSION) return;
  throw new ThresherError(
    'store_failed',
    `${name} was written by a newer thresher (schema ${version}; this release knows ${SCHEMA_VERSION}). Upgrade thresher${otherWay}.`,
  );
}

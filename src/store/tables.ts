// The tables as the latest migration leaves them. Flags are 0 or 1 and times are milliseconds since 1970,
// because SQLite and PostgreSQL hand back booleans and dates differently.
import type { ColumnType, Kysely } from 'kysely';
import type { Access } from '../model/access.ts';
import type { Outcome } from '../model/result.ts';
import type { QuarantineEntry } from '../model/triage.ts';
import type { Detection, Flake, NewRun } from './store.ts';

/** The number of migrations. It lives here so that opening a current store need not load them. */
export const SCHEMA_VERSION = 6;

/** PostgreSQL's driver reads a bigint as a string. */
type BigInteger = ColumnType<number | string, number, number>;
type BigIntegerOrNull = ColumnType<number | string | null, number | null, number | null>;

export interface RunsTable {
  repo: string;
  id: number;
  upload_key: string | null;
  source: NewRun['source'];
  commit_id: string | null;
  base_commit_id: string | null;
  tree: string | null;
  /** '' on a detached head. */
  branch: string;
  trusted: number;
  complete: number;
  variant: string;
  shard: string | null;
  ci_run_id: string | null;
  attempt: number | null;
  started_at: BigInteger;
  passed: number;
  failed: number;
  skipped: number;
  duration_ms: number;
  /** Last in the row, so that SQLite reads the other columns without it. */
  packed: Uint8Array;
}

export interface Tables {
  schema_version: { version: number };
  repositories: { repo: string; last_run_id: number };
  runs: RunsTable;
  /** Apart from `runs`, where a new column would lie behind the packed results. Runs before schema 3 have none. */
  run_details: {
    repo: string;
    run_id: number;
    code: string | null;
    environment: string | null;
    reports_stamp: string | null;
    /** JSON. */
    problems: string | null;
    dealing: string | null;
    /** JSON, as is `file_order`. */
    budget: string | null;
    file_order: string | null;
    coverage_pct: number | null;
    checkout_id: string | null;
    time_saved_ms: number | null;
  };
  /** `outline` is JSON. The tests are packed apart, since only one run's are ever read. */
  run_selections: { repo: string; run_id: number; outline: string; tests: Uint8Array };
  /** A pass that needed a retry is here too, for the message of the attempt that failed. */
  non_passes: {
    repo: string;
    run_id: number;
    /** Its place among the run's packed results. */
    position: number;
    /** A digest of the ID, which may be too long for PostgreSQL to index. */
    test_key: string;
    test_id: string;
    outcome: Outcome;
    message: string | null;
    /** JSON, for a failure that was stored with schema 3 or later. */
    dossier: string | null;
  };
  flakes: {
    repo: string;
    run_id: number;
    test_key: string;
    test_id: string;
    /** It was known before any run with a higher id was stored. */
    known_at_run_id: number;
    seen_at: BigInteger;
    branch: string;
    variant: string;
    trusted: number;
    /** JSON. */
    way: string | null;
    proof: Flake['proof'];
  };
  detections: {
    repo: string;
    variant: string;
    test_key: string;
    test_id: string;
    detected_at: BigInteger;
    kind: Detection['kind'];
    /** JSON. */
    outcomes: string;
    seed: number | null;
  };
  quarantine: {
    repo: string;
    test_key: string;
    test_id: string;
    ticket: string;
    reason: string | null;
    source: QuarantineEntry['source'];
    added_at: BigInteger;
    expires_at: BigInteger;
    released_at: BigIntegerOrNull;
    /** JSON. */
    ways: string;
    passes: number;
    disabled: number | null;
  };
  /** `policy` is JSON. */
  flaky_policies: { repo: string; policy: string };
  open_failures: {
    repo: string;
    branch: string;
    variant: string;
    test_key: string;
    test_id: string;
    file: string | null;
    /** A trusted run saw it fail. */
    trusted: number;
    /** When the latest run that saw it fail started. */
    failed_at: BigInteger;
  };
  file_durations: { repo: string; file: string; duration_ms: number; measured_at: BigInteger };
  track_records: { repo: string; variant: string; packed: Uint8Array };
  /** `result` is JSON. */
  shadow_runs: { repo: string; run_id: number; result: string };
  recordings: {
    repo: string;
    id: string;
    suite: string;
    environment: string;
    scope: string;
    shard: string;
    branch: string;
    trusted: number;
    tree: string;
    recorded_at: BigInteger;
    /** When a run last relied on it, and for how much test time. */
    used_at: BigInteger;
    worth_ms: number;
    packed: Uint8Array;
  };

  // The rest are filled only in a shared store.
  trusted_track_records: Tables['track_records'];
  /** The IDs and paths that packed runs give by number. `used_at` is right to within a day. */
  names: { repo: string; id: number; name_key: string; name: string; used_at: BigInteger };
  coverage: { repo: string; suite: string; packed: Uint8Array };
  tokens: {
    repo: string;
    id: string;
    hash: string;
    name: string;
    access: Access;
    created_at: BigInteger;
    revoked_at: BigIntegerOrNull;
  };
}

export type Database = Kysely<Tables>;

/** Keeps a statement of up to 30 parameters a row within SQLite's limit of 32,766. */
const ROWS_PER_STATEMENT = 1000;
/** For a list after `in`, which has one parameter a value. */
export const VALUES_PER_LIST = 30_000;

export function* inBatches<Row>(rows: readonly Row[], size = ROWS_PER_STATEMENT): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += size) {
    yield rows.slice(start, start + size);
  }
}

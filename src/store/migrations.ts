// A released migration is never edited: add one, and raise SCHEMA_VERSION.
import { type ColumnDefinitionBuilder, sql } from 'kysely';
import type { Database } from './tables.ts';

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export const MIGRATIONS: readonly ((db: Database) => Promise<void>)[] = [
  createResultTables,
  createRecordings,
  createTriageTables,
  createSchedulingTables,
  createTeamTables,
  createRunSelections,
];

/**
 * Applies what is missing, and returns the version, which is higher than ours for a newer release's
 * database. Call it in a transaction that keeps other migrators out.
 */
export async function migrate(db: Database): Promise<number> {
  await db.schema
    .createTable('schema_version')
    .ifNotExists()
    .addColumn('version', 'integer', required)
    .execute();
  const found = (await db.selectFrom('schema_version').select('version').executeTakeFirst())?.version ?? 0;
  if (found >= MIGRATIONS.length) return found;
  for (const migration of MIGRATIONS.slice(found)) await migration(db);
  await db.deleteFrom('schema_version').execute();
  await db.insertInto('schema_version').values({ version: MIGRATIONS.length }).execute();
  return MIGRATIONS.length;
}

async function createResultTables({ schema }: Database): Promise<void> {
  const statements = [
    schema
      .createTable('repositories')
      .addColumn('repo', 'text', (column) => column.notNull().primaryKey())
      .addColumn('last_run_id', 'integer', required),
    schema
      .createTable('runs')
      .addColumn('repo', 'text', required)
      .addColumn('id', 'integer', required)
      .addColumn('upload_key', 'text')
      .addColumn('source', 'text', required)
      .addColumn('commit_id', 'text')
      .addColumn('base_commit_id', 'text')
      .addColumn('tree', 'text')
      .addColumn('branch', 'text', required)
      .addColumn('trusted', 'integer', required)
      .addColumn('complete', 'integer', required)
      .addColumn('variant', 'text', required)
      .addColumn('shard', 'text')
      .addColumn('ci_run_id', 'text')
      .addColumn('attempt', 'integer')
      .addColumn('started_at', 'bigint', required)
      .addColumn('passed', 'integer', required)
      .addColumn('failed', 'integer', required)
      .addColumn('skipped', 'integer', required)
      .addColumn('duration_ms', 'double precision', required)
      // SQLite keeps a blob as it is under any type name, so PostgreSQL's serves both.
      .addColumn('packed', 'bytea', required)
      .addPrimaryKeyConstraint('runs_key', ['repo', 'id'])
      .addUniqueConstraint('runs_upload', ['repo', 'upload_key']),
    schema.createIndex('runs_by_time').on('runs').columns(['repo', 'started_at', 'id']),
    schema.createIndex('runs_by_branch').on('runs').columns(['repo', 'branch', 'variant', 'started_at']),
    schema
      .createIndex('runs_completed')
      .on('runs')
      .columns(['repo', 'variant', 'commit_id', 'started_at'])
      .where(sql<boolean>`trusted = 1 and complete = 1`),
    schema
      .createTable('non_passes')
      .addColumn('repo', 'text', required)
      .addColumn('run_id', 'integer', required)
      .addColumn('position', 'integer', required)
      .addColumn('test_key', 'text', required)
      .addColumn('test_id', 'text', required)
      .addColumn('outcome', 'text', required)
      .addColumn('message', 'text')
      .addPrimaryKeyConstraint('non_passes_key', ['repo', 'run_id', 'position']),
    schema.createIndex('non_passes_by_test').on('non_passes').columns(['repo', 'test_key', 'run_id']),
    schema
      .createTable('open_failures')
      .addColumn('repo', 'text', required)
      .addColumn('branch', 'text', required)
      .addColumn('variant', 'text', required)
      .addColumn('test_key', 'text', required)
      .addColumn('test_id', 'text', required)
      .addColumn('file', 'text')
      .addColumn('trusted', 'integer', required)
      .addColumn('failed_at', 'bigint', required)
      .addPrimaryKeyConstraint('open_failures_key', ['repo', 'branch', 'variant', 'test_key']),
    schema
      .createTable('file_durations')
      .addColumn('repo', 'text', required)
      .addColumn('file', 'text', required)
      .addColumn('duration_ms', 'double precision', required)
      .addColumn('measured_at', 'bigint', required)
      .addPrimaryKeyConstraint('file_durations_key', ['repo', 'file']),
  ];
  for (const statement of statements) await statement.execute();
}

async function createRecordings({ schema }: Database): Promise<void> {
  await schema
    .createTable('recordings')
    .addColumn('repo', 'text', required)
    .addColumn('id', 'text', required)
    .addColumn('suite', 'text', required)
    .addColumn('environment', 'text', required)
    .addColumn('scope', 'text', required)
    .addColumn('branch', 'text', required)
    .addColumn('trusted', 'integer', required)
    .addColumn('tree', 'text', required)
    .addColumn('recorded_at', 'bigint', required)
    .addColumn('used_at', 'bigint', required)
    .addColumn('worth_ms', 'double precision', required)
    .addColumn('packed', 'bytea', required)
    .addPrimaryKeyConstraint('recordings_key', ['repo', 'id'])
    .execute();
  await schema
    .createIndex('recordings_by_suite')
    .on('recordings')
    .columns(['repo', 'suite', 'environment', 'scope'])
    .execute();
}

async function createTriageTables({ schema }: Database): Promise<void> {
  const statements = [
    schema.alterTable('non_passes').addColumn('dossier', 'text'),
    schema.createIndex('runs_by_commit').on('runs').columns(['repo', 'commit_id']),
    schema.createIndex('runs_by_tree').on('runs').columns(['repo', 'tree']),
    schema.createIndex('runs_by_ci_run').on('runs').columns(['repo', 'ci_run_id']),
    schema
      .createTable('run_details')
      .addColumn('repo', 'text', required)
      .addColumn('run_id', 'integer', required)
      .addColumn('code', 'text')
      .addColumn('environment', 'text')
      .addColumn('reports_stamp', 'text')
      .addColumn('problems', 'text')
      .addPrimaryKeyConstraint('run_details_key', ['repo', 'run_id']),
    schema.createIndex('run_details_by_reports').on('run_details').columns(['repo', 'reports_stamp']),
    schema
      .createTable('flakes')
      .addColumn('repo', 'text', required)
      .addColumn('run_id', 'integer', required)
      .addColumn('test_key', 'text', required)
      .addColumn('test_id', 'text', required)
      .addColumn('known_at_run_id', 'integer', required)
      .addColumn('seen_at', 'bigint', required)
      .addColumn('branch', 'text', required)
      .addColumn('variant', 'text', required)
      .addColumn('trusted', 'integer', required)
      .addColumn('way', 'text')
      .addColumn('proof', 'text', required)
      .addPrimaryKeyConstraint('flakes_key', ['repo', 'test_key', 'run_id']),
    schema
      .createTable('detections')
      .addColumn('repo', 'text', required)
      .addColumn('variant', 'text', required)
      .addColumn('test_key', 'text', required)
      .addColumn('test_id', 'text', required)
      .addColumn('detected_at', 'bigint', required)
      .addColumn('kind', 'text', required)
      .addColumn('outcomes', 'text', required)
      .addColumn('seed', 'integer')
      .addPrimaryKeyConstraint('detections_key', ['repo', 'variant', 'test_key']),
    schema
      .createTable('quarantine')
      .addColumn('repo', 'text', required)
      .addColumn('test_key', 'text', required)
      .addColumn('test_id', 'text', required)
      .addColumn('ticket', 'text', required)
      .addColumn('reason', 'text')
      .addColumn('source', 'text', required)
      .addColumn('added_at', 'bigint', required)
      .addColumn('expires_at', 'bigint', required)
      .addColumn('released_at', 'bigint')
      .addColumn('ways', 'text', required)
      .addColumn('passes', 'integer', required)
      .addPrimaryKeyConstraint('quarantine_key', ['repo', 'test_key']),
  ];
  for (const statement of statements) await statement.execute();
}

async function createSchedulingTables({ schema }: Database): Promise<void> {
  const statements = [
    schema.alterTable('run_details').addColumn('dealing', 'text'),
    schema.alterTable('run_details').addColumn('budget', 'text'),
    schema.alterTable('run_details').addColumn('file_order', 'text'),
    schema.createIndex('run_details_by_code').on('run_details').columns(['repo', 'code']),
    schema
      .createTable('track_records')
      .addColumn('repo', 'text', required)
      .addColumn('variant', 'text', required)
      .addColumn('packed', 'bytea', required)
      .addPrimaryKeyConstraint('track_records_key', ['repo', 'variant']),
    schema
      .createTable('shadow_runs')
      .addColumn('repo', 'text', required)
      .addColumn('run_id', 'integer', required)
      .addColumn('result', 'text', required)
      .addPrimaryKeyConstraint('shadow_runs_key', ['repo', 'run_id']),
  ];
  for (const statement of statements) await statement.execute();
}

async function createTeamTables({ schema }: Database): Promise<void> {
  const statements = [
    schema.alterTable('run_details').addColumn('coverage_pct', 'double precision'),
    schema.alterTable('run_details').addColumn('checkout_id', 'text'),
    schema.alterTable('recordings').addColumn('shard', 'text', (column) => column.notNull().defaultTo('')),
    schema.alterTable('quarantine').addColumn('disabled', 'integer'),
    schema.createIndex('flakes_by_time').on('flakes').columns(['repo', 'seen_at']),
    schema
      .createTable('flaky_policies')
      .addColumn('repo', 'text', (column) => column.notNull().primaryKey())
      .addColumn('policy', 'text', required),
    schema
      .createTable('trusted_track_records')
      .addColumn('repo', 'text', required)
      .addColumn('variant', 'text', required)
      .addColumn('packed', 'bytea', required)
      .addPrimaryKeyConstraint('trusted_track_records_key', ['repo', 'variant']),
    schema
      .createTable('names')
      .addColumn('repo', 'text', required)
      .addColumn('id', 'integer', required)
      .addColumn('name_key', 'text', required)
      .addColumn('name', 'text', required)
      .addColumn('used_at', 'bigint', required)
      .addPrimaryKeyConstraint('names_key', ['repo', 'id'])
      .addUniqueConstraint('names_by_key', ['repo', 'name_key']),
    schema
      .createTable('coverage')
      .addColumn('repo', 'text', required)
      .addColumn('suite', 'text', required)
      .addColumn('packed', 'bytea', required)
      .addPrimaryKeyConstraint('coverage_key', ['repo', 'suite']),
    schema
      .createTable('tokens')
      .addColumn('repo', 'text', required)
      .addColumn('id', 'text', required)
      .addColumn('hash', 'text', required)
      .addColumn('name', 'text', required)
      .addColumn('access', 'text', required)
      .addColumn('created_at', 'bigint', required)
      .addColumn('revoked_at', 'bigint')
      .addPrimaryKeyConstraint('tokens_key', ['repo', 'id'])
      .addUniqueConstraint('tokens_by_hash', ['hash']),
  ];
  for (const statement of statements) await statement.execute();
}

async function createRunSelections({ schema }: Database): Promise<void> {
  await schema.alterTable('run_details').addColumn('time_saved_ms', 'double precision').execute();
  await schema
    .createTable('run_selections')
    .addColumn('repo', 'text', required)
    .addColumn('run_id', 'integer', required)
    .addColumn('outline', 'text', required)
    .addColumn('tests', 'bytea', required)
    .addPrimaryKeyConstraint('run_selections_key', ['repo', 'run_id'])
    .execute();
}

import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type Sqlite from 'libsql';
import { failure } from './failure';

export interface Migration {
  name: string;
  sql: string;
}

/** The table as Prisma Migrate creates it, so that Prisma's own tools understand the database. */
export const historyTableSql = (
  timeType: 'DATETIME' | 'TIMESTAMPTZ',
): string => `CREATE TABLE IF NOT EXISTS "_prisma_migrations" (
  "id" TEXT PRIMARY KEY NOT NULL,
  "checksum" TEXT NOT NULL,
  "finished_at" ${timeType},
  "migration_name" TEXT NOT NULL,
  "logs" TEXT,
  "rolled_back_at" ${timeType},
  "started_at" ${timeType} NOT NULL DEFAULT current_timestamp,
  "applied_steps_count" INTEGER NOT NULL DEFAULT 0
)`;

const RECORD_MIGRATION = `INSERT INTO "_prisma_migrations"
  ("id", "checksum", "migration_name", "finished_at", "applied_steps_count") VALUES (?, ?, ?, current_timestamp, 1)`;

/** Oldest first. */
export function readMigrations(migrationsDir: string): Migration[] {
  return readdirSync(migrationsDir, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(migrationsDir, name, 'migration.sql'), 'utf8') }));
}

export const checksumOf = (sql: string): string => createHash('sha256').update(sql).digest('hex');

export function pendingMigrations(migrations: Migration[], appliedNames: string[]): Migration[] {
  const unknown = appliedNames.find((name) => !migrations.some((migration) => migration.name === name));
  if (unknown) throw new Error(`a newer version of ebbcache wrote it (migration ${unknown} is unknown to this one)`);
  return migrations.filter(({ name }) => !appliedNames.includes(name));
}

/** Applies the migrations that the database lacks, each in a transaction of its own. */
export function migrate(connection: Sqlite.Database, migrations: Migration[]): void {
  connection.exec(historyTableSql('DATETIME'));
  const applied = connection.prepare('SELECT "migration_name" FROM "_prisma_migrations"').pluck().all() as string[];
  const pending = pendingMigrations(migrations, applied);
  // SQLite ignores this pragma inside a transaction, and with foreign keys on, rebuilding a table cascades deletes.
  connection.exec('PRAGMA foreign_keys = OFF');
  for (const migration of pending) apply(connection, migration);
}

function apply(connection: Sqlite.Database, { name, sql }: Migration): void {
  connection.exec('BEGIN IMMEDIATE');
  try {
    connection.exec(sql);
    connection.prepare(RECORD_MIGRATION).run(randomUUID(), checksumOf(sql), name);
    connection.exec('COMMIT');
  } catch (error) {
    // Some failures, such as a full disk, have rolled it back already.
    if (connection.inTransaction) connection.exec('ROLLBACK');
    throw failure(`migration ${name} failed`, error);
  }
}

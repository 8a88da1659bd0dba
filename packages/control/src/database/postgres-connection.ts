import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { CLIENT_OPTIONS, type Connection } from './connection';
import { failure } from './failure';
import { PrismaClient } from './generated/postgresql/client';
import { checksumOf, historyTableSql, pendingMigrations, readMigrations } from './migrate';
import { NodeLock } from './node-lock';
import type { PostgresSettings } from './worker-client';

const CONNECT_TIMEOUT_MS = 2000;
const QUERY_TIMEOUT_MS = 5000;
const CLOSE_TIMEOUT_MS = 1000;
/** A node that freezes within a transaction must not keep the others from their changes. */
const IDLE_TRANSACTION_TIMEOUT_MS = 10_000;
/** One for the call that is running, and the rest for watching other nodes. */
const POOL_SIZE = 3;

const RECORD_MIGRATION = `INSERT INTO "_prisma_migrations"
  ("id", "checksum", "migration_name", "finished_at", "applied_steps_count") VALUES ($1, $2, $3, now(), 1)`;

export function connectPostgres(
  { url, migrationsDir, nodeId }: PostgresSettings,
  warn: (message: string) => void,
): Connection {
  const config = {
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idle_in_transaction_session_timeout: IDLE_TRANSACTION_TIMEOUT_MS,
    fallback_application_name: 'ebbcache',
    keepAlive: true,
  };
  const impatient = {
    ...config,
    query_timeout: QUERY_TIMEOUT_MS,
    // PostgreSQL gives up too, so that abandoned queries do not pile up behind a lock.
    statement_timeout: QUERY_TIMEOUT_MS - 500,
    // Only in this mode does a timeout end the connection. Otherwise it could go back to the pool with its
    // transaction open, and the next commit would make a change that was reported as failed.
    pipeline: true,
  };
  const adapter = new PrismaPg({ ...impatient, max: POOL_SIZE });
  const prisma = new PrismaClient({ adapter, ...CLIENT_OPTIONS }) as unknown as Connection['prisma'];
  const lock = new NodeLock(impatient, nodeId, warn);
  const { host, pathname } = new URL(url);

  async function prepare(): Promise<void> {
    // An error also fails the query that it interrupts.
    const session = new pg.Client(config).on('error', () => undefined);
    await session.connect();
    await migrate(session, migrationsDir).finally(() => void session.end());
    await lock.hold();
  }

  /** A server that hangs never answers a goodbye. The sockets end with this thread. */
  async function close(): Promise<void> {
    await Promise.race([Promise.allSettled([prisma.$disconnect(), lock.release()]), setTimeout(CLOSE_TIMEOUT_MS)]);
  }

  return { label: `postgresql://${host}${pathname}`, prisma, prepare, close };
}

/** In one transaction under a lock, so that of nodes which start together one migrates and the rest find it done. */
async function migrate(session: pg.Client, migrationsDir: string): Promise<void> {
  await session.query("BEGIN; SELECT pg_advisory_xact_lock(hashtext('ebbcache migrations'))");
  await session.query(historyTableSql('TIMESTAMPTZ'));
  const { rows } = await session.query<{ name: string }>('SELECT "migration_name" AS name FROM "_prisma_migrations"');
  const applied = rows.map(({ name }) => name);
  for (const { name, sql } of pendingMigrations(readMigrations(migrationsDir), applied)) {
    await session.query(sql).catch((error) => Promise.reject(failure(`migration ${name} failed`, error)));
    await session.query(RECORD_MIGRATION, [randomUUID(), checksumOf(sql), name]);
  }
  await session.query('COMMIT');
}

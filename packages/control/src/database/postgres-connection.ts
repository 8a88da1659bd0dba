import { randomUUID } from 'node:crypto';
import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { CLIENT_OPTIONS, type Connection } from './connection';
import { failure } from './failure';
import { PrismaClient } from './generated/postgresql/client';
import { checksumOf, historyTableSql, pendingMigrations, readMigrations } from './migrate';

const CONNECT_TIMEOUT_MS = 2000;
const QUERY_TIMEOUT_MS = 5000;
/** Longer than PostgreSQL takes to notice that a node which was just killed has gone. */
const NODE_LOCK_WAIT = '3s';
const LOCK_NOT_AVAILABLE = '55P03';

const RECORD_MIGRATION = `INSERT INTO "_prisma_migrations"
  ("id", "checksum", "migration_name", "finished_at", "applied_steps_count") VALUES ($1, $2, $3, now(), 1)`;

export function connectPostgres(url: string, migrationsDir: string, nodeId: string): Connection {
  const config = { connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, keepAlive: true };
  const adapter = new PrismaPg({ ...config, query_timeout: QUERY_TIMEOUT_MS, max: 2 });
  const prisma = new PrismaClient({ adapter, ...CLIENT_OPTIONS }) as unknown as Connection['prisma'];
  // It holds this node's lock. Losing it only loses that guard, so its errors are dropped.
  const session = new pg.Client(config).on('error', () => undefined);
  const { host, pathname } = new URL(url);

  async function prepare(): Promise<void> {
    await session.connect();
    await migrate(session, migrationsDir);
    await lockNode(session, nodeId);
  }

  async function close(): Promise<void> {
    await Promise.all([prisma.$disconnect(), session.end()]);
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

/** Two copies of one data directory would each take its embedded namespaces for their own. */
async function lockNode(session: pg.Client, nodeId: string): Promise<void> {
  await session.query(`SET lock_timeout = '${NODE_LOCK_WAIT}'`);
  await session.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [nodeId]).catch((error) => {
    if (error.code !== LOCK_NOT_AVAILABLE) throw error;
    throw new Error(`the node ${nodeId} is running already. Each node needs a data directory of its own, not a copy`);
  });
}

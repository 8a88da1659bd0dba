import { setTimeout } from 'node:timers/promises';
import { PrismaPg } from '@prisma/adapter-pg';
import { CLIENT_OPTIONS, type Connection } from './connection';
import { PrismaClient } from './generated/postgresql/client';
import { readMigrations } from './migrate';
import { NodeLock } from './node-lock';
import { PostgresDialer } from './postgres-dialer';
import { prepareSchema } from './postgres-schema';
import { optionOf, parsePostgresUrl } from './postgres-url';
import type { PostgresSettings } from './worker-client';

const QUERY_TIMEOUT_MS = 5000;
const CLOSE_TIMEOUT_MS = 1000;
/** A node that freezes within a transaction must not keep the others from their changes. */
const IDLE_TRANSACTION_TIMEOUT_MS = 10_000;
/** One for the call that is running, and the rest for watching other nodes. */
const POOL_SIZE = 3;

const PATIENT = {
  idle_in_transaction_session_timeout: IDLE_TRANSACTION_TIMEOUT_MS,
  fallback_application_name: 'ebbcache',
  keepAlive: true,
};
const IMPATIENT = {
  ...PATIENT,
  query_timeout: QUERY_TIMEOUT_MS,
  // PostgreSQL gives up too, so that abandoned queries do not pile up behind a lock.
  statement_timeout: QUERY_TIMEOUT_MS - 500,
  // Only in this mode does a timeout end the connection. Otherwise it could go back to the pool with its
  // transaction open, and the next commit would make a change that was reported as failed.
  pipeline: true,
};

export function connectPostgres(settings: PostgresSettings, warn: (message: string) => void): Connection {
  const url = parsePostgresUrl(settings.url);
  if (!url) throw new Error('its URL is malformed');
  // Nobody listens until `prepare`.
  const warnings: string[] = [];
  const dialer = new PostgresDialer(url, (message) => warnings.push(message));
  // Prisma reads this at its first query, which comes after `prepare`.
  const placement: { schema?: string } = {};
  const adapter = new PrismaPg(dialer.poolConfig({ ...IMPATIENT, max: POOL_SIZE }), placement);
  const prisma = new PrismaClient({ adapter, ...CLIENT_OPTIONS }) as unknown as Connection['prisma'];
  const lock = new NodeLock(() => dialer.connect(IMPATIENT), settings.nodeId, warn);

  const prepare = async (): Promise<void> => {
    for (const message of warnings) warn(message);
    const migrations = readMigrations(settings.migrationsDir);
    const session = await dialer.connect(PATIENT);
    placement.schema = await prepareSchema(session, url, migrations, warn).finally(() => void session.end());
    await lock.hold();
  };

  /** A server that hangs never answers a goodbye. The sockets end with this thread. */
  async function close(): Promise<void> {
    await Promise.race([Promise.allSettled([prisma.$disconnect(), lock.release()]), setTimeout(CLOSE_TIMEOUT_MS)]);
  }

  return { label: `postgresql://${optionOf(url, 'host') ?? url.host}${url.pathname}`, prisma, prepare, close };
}

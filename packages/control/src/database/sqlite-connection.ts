import { pathToFileURL } from 'node:url';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { CLIENT_OPTIONS, type Connection } from './connection';
import { PrismaClient } from './generated/sqlite/client';
import { migrate, readMigrations } from './migrate';
import { openSqlite } from './sqlite';

/** How long a write waits for another program, such as a backup, that has the file locked. */
const BUSY_TIMEOUT_MS = 5000;

type Client = ReturnType<PrismaLibSql['createClient']>;

/**
 * libsql gives its connection away to each transaction and never closes it, so each would leak files and memory until
 * a garbage collection. The adapter runs nothing beside a transaction, so they can all use the one connection.
 */
class OneConnection extends PrismaLibSql {
  override createClient(config: Parameters<PrismaLibSql['createClient']>[0]): Client {
    const client = super.createClient(config);
    const rollback = (): Promise<unknown> => client.execute('ROLLBACK').catch(() => undefined);
    const transaction = {
      execute: client.execute.bind(client),
      commit: () => client.execute('COMMIT').catch((error) => rollback().then(() => Promise.reject(error))),
      rollback,
    };
    // The adapter uses no other part of a transaction.
    client.transaction = () => client.execute('BEGIN IMMEDIATE').then(() => transaction as never);
    return client;
  }
}

export function connectSqlite(file: string, migrationsDir: string): Connection {
  const adapter = new OneConnection({ url: pathToFileURL(file).href, timeout: BUSY_TIMEOUT_MS });
  const prisma = new PrismaClient({ adapter, ...CLIENT_OPTIONS });

  async function prepare(): Promise<void> {
    const connection = openSqlite(file);
    try {
      // With libsql's default of `synchronous = FULL`, each commit is one append and one fsync.
      connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA journal_mode = WAL`);
      const [verdict] = connection.prepare('PRAGMA quick_check(1)').pluck().all();
      if (verdict !== 'ok') throw new Error('database disk image is malformed');
      migrate(connection, readMigrations(migrationsDir));
    } finally {
      connection.close();
    }
  }

  return { label: file, prisma, prepare, close: () => prisma.$disconnect() };
}

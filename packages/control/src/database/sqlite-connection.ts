import { pathToFileURL } from 'node:url';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { CLIENT_OPTIONS, type Connection } from './connection';
import { PrismaClient } from './generated/sqlite/client';
import { migrate, readMigrations } from './migrate';
import { openSqlite } from './sqlite';

/** How long a write waits for another program, such as a backup, that has the file locked. */
const BUSY_TIMEOUT_MS = 5000;

export function connectSqlite(file: string, migrationsDir: string): Connection {
  const adapter = new PrismaLibSql({ url: pathToFileURL(file).href, timeout: BUSY_TIMEOUT_MS });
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

// The entry point of the database thread, bundled as a file of its own.
import { pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { createBirpc } from 'birpc';
import { failure } from './failure';
import { PrismaClient } from './generated/client';
import { migrate, readMigrations } from './migrate';
import { createQueries } from './queries';
import { openSqlite } from './sqlite';
import type { WorkerFunctions, WorkerSettings } from './worker-client';

/** How long a write waits for another program, such as a backup, that has the file locked. */
const BUSY_TIMEOUT_MS = 5000;

const port = parentPort;
if (!port) throw new Error('The database worker must run in a worker thread');

const { file, migrationsDir } = workerData as WorkerSettings;
const prisma = new PrismaClient({
  adapter: new PrismaLibSql({ url: pathToFileURL(file).href, timeout: BUSY_TIMEOUT_MS }),
  errorFormat: 'minimal',
});

async function open(): Promise<void> {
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

let lastCall: Promise<unknown> = Promise.resolve();

/** Runs calls one at a time in the order they were made, so the last write wins and `close` comes after them all. */
function inTurn(name: string, call: (...args: unknown[]) => unknown) {
  return (...args: unknown[]) => {
    const result = lastCall
      .then(() => call(...args))
      .catch((error) => {
        throw failure(`Cannot ${name === 'open' ? 'open' : 'use'} the database ${file}`, error);
      });
    lastCall = Promise.allSettled([result]);
    return result;
  };
}

createBirpc<object, WorkerFunctions>(
  { ...createQueries(prisma), open },
  { post: (message) => port.postMessage(message), on: (listener) => port.on('message', listener), resolver: inTurn },
);

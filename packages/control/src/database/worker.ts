// The entry point of the database thread, bundled as a file of its own.
import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { Connection } from './connection';
import { copyContents } from './contents';
import { failure } from './failure';
import { historyQueries } from './history-queries';
import { settingsQueries } from './settings-queries';
import { connectSqlite } from './sqlite-connection';
import type { WorkerFunctions, WorkerSettings } from './worker-client';

const port = parentPort;
if (!port) throw new Error('The database worker must run in a worker thread');

const { file, migrationsDir, postgres } = workerData as WorkerSettings;

async function connect(): Promise<Connection> {
  if (!postgres) return connectSqlite(file, migrationsDir);
  // Loaded late, so that a server on SQLite never holds it.
  const { connectPostgres } = await import('./postgres-connection');
  return connectPostgres(postgres.url, postgres.migrationsDir, postgres.nodeId);
}

const { label, prisma, prepare, close } = await connect();

async function copyFromSqlite(nodeId: string): Promise<Record<string, number>> {
  const source = connectSqlite(file, migrationsDir);
  await source.prepare();
  return copyContents(source.prisma, prisma, nodeId).finally(source.close);
}

let lastCall: Promise<unknown> = Promise.resolve();

type Call = (...args: unknown[]) => unknown;

function named(name: string, call: Call): Call {
  return async (...args) => {
    try {
      return await call(...args);
    } catch (error) {
      throw failure(`Cannot ${name === 'open' ? 'open' : 'use'} the database ${label}`, error);
    }
  };
}

/** Runs calls one at a time in the order they were made, so the last write wins and `close` comes after them all. */
function inTurn(call: Call): Call {
  return (...args) => {
    const result = lastCall.then(() => call(...args));
    lastCall = Promise.allSettled([result]);
    return result;
  };
}

/** With PostgreSQL, calls that only watch other nodes must not wait behind a long write. */
const isWatching = (name: string): boolean => /^(readRevision|listNamespaces|findNamespace|listApiKeys)$/.test(name);

createBirpc<object, WorkerFunctions>(
  { ...settingsQueries(prisma), ...historyQueries(prisma), open: prepare, close, copyFromSqlite },
  {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', listener),
    resolver: (name, call) => (postgres && isWatching(name) ? named(name, call) : inTurn(named(name, call))),
  },
);

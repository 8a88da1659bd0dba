// The entry point of the database thread, bundled as a file of its own.
import { parentPort, workerData } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Connection } from './connection';
import { copyContents } from './contents';
import { failure } from './failure';
import { historyQueries } from './history-queries';
import { settingsQueries } from './settings-queries';
import { connectSqlite } from './sqlite-connection';
import type { HostFunctions, WorkerFunctions, WorkerSettings } from './worker-client';

const port = parentPort;
if (!port) throw new Error('The database worker must run in a worker thread');

const { file, migrationsDir, postgres } = workerData as WorkerSettings;

async function connect(): Promise<Connection> {
  if (!postgres) return connectSqlite(file, migrationsDir);
  // Loaded late, so that a server on SQLite never holds it.
  const { connectPostgres } = await import('./postgres-connection');
  return connectPostgres(postgres, (message) => void host.warn.asEvent(message));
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

let outage: unknown;

/** Nodes read the revision all the time. While that fails, other calls fail at once, and do not each wait in turn. */
function failingFast(name: string, call: Call): Call {
  if (name === 'close') return call;
  if (name !== 'readRevision') return (...args) => (outage ? Promise.reject(outage) : call(...args));
  return async () => {
    try {
      const revision = await call();
      outage = undefined;
      return revision;
    } catch (error) {
      outage = error;
      throw error;
    }
  };
}

function resolver(name: string, call: Call): Call {
  if (!postgres) return inTurn(named(name, call));
  const guarded = named(name, failingFast(name, call));
  return isWatching(name) ? guarded : inTurn(guarded);
}

const host: BirpcReturn<HostFunctions, WorkerFunctions> = createBirpc<HostFunctions, WorkerFunctions>(
  {
    ...settingsQueries(prisma, postgres !== undefined),
    ...historyQueries(prisma),
    open: prepare,
    close,
    copyFromSqlite,
  },
  {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', listener),
    resolver,
  },
);

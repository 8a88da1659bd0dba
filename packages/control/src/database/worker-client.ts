import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Database } from './database';
import { failure } from './failure';

export interface PostgresSettings {
  url: string;
  migrationsDir: string;
  nodeId: string;
}

export interface WorkerSettings {
  /** Of SQLite, as is the folder. */
  file: string;
  migrationsDir: string;
  postgres: PostgresSettings | undefined;
}

export interface WorkerFunctions extends Database {
  open(): Promise<void>;
  copyFromSqlite(nodeId: string): Promise<Record<string, number>>;
}

export interface HostFunctions {
  warn(message: string): void;
}

export interface DatabaseWorker {
  call<Name extends keyof WorkerFunctions>(
    name: Name,
    ...args: Parameters<WorkerFunctions[Name]>
  ): Promise<Awaited<ReturnType<WorkerFunctions[Name]>>>;
  /** Finishes the calls already made and ends the thread. */
  stop(): Promise<void>;
}

/** By default a burst of queries grows it to 48 MB, which stay taken. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 6 };
const NO_TIMEOUT = -1;
/** Room for a few calls about each namespace at once. */
const MAX_PENDING_CALLS = 5000;

/** Starts the database thread. Once it has ended, for whatever reason, pending and later calls reject. */
export function startWorker(workerFile: string, settings: WorkerSettings, host: HostFunctions): DatabaseWorker {
  const worker = new Worker(workerFile, { workerData: settings, resourceLimits: WORKER_LIMITS });
  const rpc: BirpcReturn<WorkerFunctions, HostFunctions> = createBirpc(host, {
    post: (message) => worker.postMessage(message),
    on: (listener) => worker.on('message', listener),
    // A write that timed out might still be committed, and the caller could not tell.
    timeout: NO_TIMEOUT,
  });

  const label = settings.postgres ? 'in PostgreSQL' : settings.file;
  let pendingCount = 0;
  let refusal: Error | undefined;
  const onDeath = (cause: unknown) => {
    const error = failure(`The worker of the database ${label} stopped`, cause);
    refusal ??= error;
    rpc.$close(error);
  };
  worker.on('error', onDeath).on('exit', (code) => onDeath(`exit code ${code}`));

  return {
    call(name, ...args) {
      if (refusal) return Promise.reject(refusal);
      if (pendingCount >= MAX_PENDING_CALLS) {
        return Promise.reject(new Error(`The database is busy: ${MAX_PENDING_CALLS} calls are waiting for it.`));
      }
      pendingCount++;
      return rpc.$call(name, ...args).finally(() => pendingCount--);
    },
    async stop() {
      refusal ??= new Error(`The database ${label} is closed`);
      try {
        if (!rpc.$closed) await rpc.close();
      } finally {
        await worker.terminate();
      }
    },
  };
}

import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Database } from './database';
import { failure } from './failure';

export interface WorkerSettings {
  file: string;
  migrationsDir: string;
}

export interface WorkerFunctions extends Database {
  open(): Promise<void>;
}

export interface DatabaseWorker {
  call<Name extends keyof WorkerFunctions>(
    name: Name,
    ...args: Parameters<WorkerFunctions[Name]>
  ): Promise<Awaited<ReturnType<WorkerFunctions[Name]>>>;
  /** Finishes the calls already made and ends the thread. */
  stop(): Promise<void>;
}

const NO_TIMEOUT = -1;

/** Starts the database thread. Once it has ended, for whatever reason, pending and later calls reject. */
export function startWorker(workerFile: string, settings: WorkerSettings): DatabaseWorker {
  const worker = new Worker(workerFile, { workerData: settings });
  const rpc: BirpcReturn<WorkerFunctions> = createBirpc(
    {},
    {
      post: (message) => worker.postMessage(message),
      on: (listener) => worker.on('message', listener),
      // A write that timed out might still be committed, and the caller could not tell.
      timeout: NO_TIMEOUT,
    },
  );

  let refusal: Error | undefined;
  const onDeath = (cause: unknown) => {
    const error = failure(`The worker of the database ${settings.file} stopped`, cause);
    refusal ??= error;
    rpc.$close(error);
  };
  worker.on('error', onDeath).on('exit', (code) => onDeath(`exit code ${code}`));

  return {
    call: (name, ...args) => (refusal ? Promise.reject(refusal) : rpc.$call(name, ...args)),
    async stop() {
      refusal ??= new Error(`The database ${settings.file} is closed`);
      try {
        if (!rpc.$closed) await rpc.close();
      } finally {
        await worker.terminate();
      }
    },
  };
}

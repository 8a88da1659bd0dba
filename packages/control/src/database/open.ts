import { resolve } from 'node:path';
import type { Database } from './database';
import { lockDirectory } from './lock';
import { startWorker } from './worker-client';

/**
 * Takes the data directory for this process and brings its database up to date.
 * Prisma runs in a worker thread, because its libsql adapter blocks the thread it is on.
 */
export async function openDatabase(options: {
  dataDir: string;
  migrationsDir: string;
  workerFile: string;
}): Promise<Database> {
  const dataDir = resolve(options.dataDir);
  const unlock = lockDirectory(dataDir);
  const worker = startWorker(resolve(options.workerFile), {
    file: resolve(dataDir, 'ebbcache.db'),
    migrationsDir: resolve(options.migrationsDir),
  });

  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= worker.stop().finally(unlock);
    return closing;
  };

  try {
    await worker.call('open');
  } catch (error) {
    await close();
    throw error;
  }

  return {
    listNamespaces: () => worker.call('listNamespaces'),
    insertNamespace: (row) => worker.call('insertNamespace', row),
    updateNamespaceSettings: (id, settings) => worker.call('updateNamespaceSettings', id, settings),
    deleteNamespace: (id) => worker.call('deleteNamespace', id),
    listApiKeys: () => worker.call('listApiKeys'),
    insertApiKey: (row) => worker.call('insertApiKey', row),
    deleteApiKey: (id) => worker.call('deleteApiKey', id),
    ensureSecret: (name, fresh) => worker.call('ensureSecret', name, fresh),
    isFirstStart: () => worker.call('isFirstStart'),
    markInitialised: () => worker.call('markInitialised'),
    close,
  };
}

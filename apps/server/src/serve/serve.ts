import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { Documents } from '@ebbcache/api';
import { Namespaces, openDatabase } from '@ebbcache/control';
import { EmbeddedStore, MemoryAccount, Scheduler, systemRuntime } from '@ebbcache/store';
import { destination, pino } from 'pino';
import { authenticator, ensureAdminToken } from '../admin-token';
import { localUrl } from '../cli/options';
import { listen } from '../http/server';
import { PATHS } from '../paths';
import { banner } from './banner';

export interface ServeOptions {
  port: number;
  host: string;
  dataDir: string;
  /** Bytes. */
  memoryCeiling: number;
}

/** Runs the server until SIGTERM or SIGINT. */
export async function serve(options: ServeOptions): Promise<void> {
  // Later signals are ignored: under npm, one Ctrl-C arrives twice.
  const stopRequested = new Promise((stop) => process.on('SIGTERM', stop).on('SIGINT', stop));
  const log = pino({ base: undefined }, destination({ dest: 2, sync: true }));
  const dataDir = makeDataDir(options.dataDir);
  const database = await openDatabase({
    dataDir,
    migrationsDir: PATHS.migrationsDir,
    workerFile: PATHS.databaseWorkerFile,
  });
  try {
    const token = ensureAdminToken(dataDir);
    const runtime = systemRuntime;
    const ceiling = new MemoryAccount(options.memoryCeiling);
    const host = { runtime, random: Math.random, scheduler: new Scheduler(runtime), ceiling };
    const namespaces = await Namespaces.open(database, (settings) => new EmbeddedStore(settings, host));
    const server = await listen(options, {
      services: { namespaces, runtime },
      documents: new Documents(),
      authenticate: authenticator(token.value),
      reportFault: (fault) => log.error({ err: fault }, 'A request failed unexpectedly.'),
    });
    console.log(banner(localUrl(options.host, server.port), token));

    await stopRequested;
    await server.stop();
    await namespaces.close();
  } finally {
    await database.close();
  }
}

function makeDataDir(path: string): string {
  const dataDir = resolve(path);
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(`Cannot use ${dataDir} as the data directory: ${(error as Error).message}`);
  }
  return dataDir;
}

import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Documents } from '@ebbcache/api';
import { Credentials, type Database, Ending, type LoadProgress, Namespaces, openDatabase } from '@ebbcache/control';
import { EmbeddedStore, InsightAllowance, MemoryAccount, Scheduler, systemRuntime } from '@ebbcache/store';
import { destination, type Logger, pino } from 'pino';
import { ensureAdminToken } from '../admin-token';
import { localUrl } from '../cli/options';
import { Readiness } from '../http/readiness';
import { listen } from '../http/server';
import { PATHS } from '../paths';
import { banner } from './banner';

export interface ServeOptions {
  port: number;
  host: string;
  dataDir: string;
  corsOrigins: string[];
  /** Bytes. */
  memoryCeiling: number;
}

const INSIGHT_SHARE_OF_CEILING = 0.05;
const PROGRESS_INTERVAL_MS = 1000;

/** Runs the server until SIGTERM or SIGINT. */
export async function serve(options: ServeOptions): Promise<void> {
  const stopping = new AbortController();
  // Later signals are ignored: under npm, one Ctrl-C arrives twice.
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());
  const dataDir = makeFolder(options.dataDir);
  const database = await openDatabase({
    dataDir,
    migrationsDir: PATHS.migrationsDir,
    workerFile: PATHS.databaseWorkerFile,
  });
  try {
    await run({ ...options, dataDir }, database, stopping.signal);
  } finally {
    await database.close();
  }
}

async function run(options: ServeOptions, database: Database, stopSignal: AbortSignal): Promise<void> {
  const log = createLog();
  const token = ensureAdminToken(options.dataDir);
  const runtime = systemRuntime;
  const scheduler = new Scheduler(runtime);
  const ceiling = new MemoryAccount(options.memoryCeiling);
  const folder = makeFolder(join(options.dataDir, 'namespaces'));
  const insight = new InsightAllowance(options.memoryCeiling * INSIGHT_SHARE_OF_CEILING);
  const host = { runtime, random: Math.random, scheduler, ceiling, insight, folder, log };
  const namespaces = new Namespaces(database, (identity, settings) => new EmbeddedStore(identity, settings, host));
  const credentials = await Credentials.load(database, runtime, token.value);

  // Before loading, so that a busy port leaves the warm snapshots where they are.
  const readiness = new Readiness();
  const server = await listen(options, readiness, {
    services: { namespaces, credentials, runtime, serving: new Ending() },
    documents: new Documents(),
    reportFault: (fault) => log.error({ err: fault }, 'A request failed unexpectedly.'),
  });
  try {
    await scheduler.hurry(() => namespaces.load(stopSignal, progressReporter(readiness, log)));
    readiness.becomeReady();
    console.log(banner(localUrl(options.host, server.port), token));
    if (!stopSignal.aborted) await once(stopSignal, 'abort');
  } catch (error) {
    if (error !== stopSignal.reason) throw error;
  } finally {
    await server.stop();
    await scheduler.hurry(() => namespaces.close());
  }
}

function createLog(): Logger {
  // The log may be on the very disk that is full, which must not end the server. Up to 1 MB waits for it.
  const standardError = destination({ dest: 2, sync: true, maxLength: 1_000_000 }).on('error', () => undefined);
  return pino({ base: undefined }, standardError);
}

function progressReporter(readiness: Readiness, log: Logger): (progress: LoadProgress) => void {
  let logAtMs = performance.now() + PROGRESS_INTERVAL_MS;
  return (progress) => {
    readiness.progress = progress;
    if (performance.now() < logAtMs) return;
    logAtMs = performance.now() + PROGRESS_INTERVAL_MS;
    const percent = Math.floor((100 * progress.loadedBytes) / progress.totalBytes);
    log.info(progress, `Loading "${progress.namespace}": ${percent}%`);
  };
}

function makeFolder(path: string): string {
  const folder = resolve(path);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(`Cannot use ${folder} as the data directory: ${(error as Error).message}`);
  }
  return folder;
}

import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createServices, Documents } from '@ebbcache/api';
import {
  Credentials,
  type Database,
  Follower,
  type LoadProgress,
  Namespaces,
  openDatabase,
  Recorder,
  Stores,
} from '@ebbcache/control';
import { type BackendAddress, InsightAllowance, MemoryAccount, Scheduler, systemRuntime } from '@ebbcache/store';
import { destination, type Logger, pino } from 'pino';
import { ensureAdminToken } from '../admin-token';
import { localUrl } from '../cli/options';
import { Readiness } from '../http/readiness';
import { listen } from '../http/server';
import { banner } from './banner';
import { databaseOptions } from './database-options';
import { tuneHeap } from './tune-heap';

export interface ServeFlags {
  port: number;
  host: string;
  dataDir: string;
  corsOrigins: string[];
  /** Bytes. */
  memoryCeiling: number;
  drainSeconds?: number;
}

export interface ServeOptions extends ServeFlags {
  version: string;
  backends: ReadonlyMap<string, BackendAddress>;
  databaseUrl: string | undefined;
}

const INSIGHT_SHARE_OF_CEILING = 0.05;
/** Nodes that share a database are behind a load balancer. */
const NODE_DRAIN_SECONDS = 5;
const PROGRESS_INTERVAL_MS = 1000;

/** Runs the server until SIGTERM or SIGINT. */
export async function serve(options: ServeOptions): Promise<void> {
  tuneHeap();
  const stopping = new AbortController();
  // Later signals are ignored: under npm, one Ctrl-C arrives twice.
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());
  if (options.databaseUrl && process.env.EBB_ADMIN_TOKEN === undefined) {
    throw new Error(
      'With EBB_DATABASE_URL, set EBB_ADMIN_TOKEN too. All nodes need the same one, to accept the same tokens.',
    );
  }
  const dataDir = makeFolder(options.dataDir);
  const where = databaseOptions(dataDir, options.databaseUrl);
  const log = createLog();
  // The wait for another node's migration has no bound. Ours is one transaction, so leaving harms nothing.
  const leave = (): never => process.exit(0);
  if (where.postgres) stopping.signal.addEventListener('abort', leave);
  const database = await openDatabase({ ...where, warn: (message) => log.warn(message) });
  stopping.signal.removeEventListener('abort', leave);
  try {
    await run({ ...options, dataDir }, database, where.postgres?.nodeId ?? null, log, stopping.signal);
  } finally {
    await database.close();
  }
}

async function run(
  options: ServeOptions,
  database: Database,
  nodeId: string | null,
  log: Logger,
  stopSignal: AbortSignal,
): Promise<void> {
  const token = ensureAdminToken(options.dataDir);
  const runtime = systemRuntime;
  const scheduler = new Scheduler(runtime);
  const ceiling = new MemoryAccount(options.memoryCeiling);
  const folder = makeFolder(join(options.dataDir, 'namespaces'));
  const insight = new InsightAllowance(options.memoryCeiling * INSIGHT_SHARE_OF_CEILING);
  const host = { runtime, random: Math.random, scheduler, ceiling, insight, folder, log };
  const namespaces = new Namespaces(database, new Stores(host, options.backends, nodeId), runtime);
  const credentials = await Credentials.load(database, runtime, token.value);
  const recorder = new Recorder(namespaces, database, runtime, log);
  const services = createServices({
    namespaces,
    credentials,
    database,
    runtime,
    process: { version: options.version, ceiling, rssBytes: process.memoryUsage.rss },
    reportFault: (fault) => log.error({ err: fault }, 'A request failed unexpectedly.'),
  });

  // Before loading, so that a busy port leaves the warm snapshots where they are.
  const readiness = new Readiness();
  const server = await listen(options, readiness, { services, documents: new Documents() });
  const followers: Follower[] = [];
  try {
    await scheduler.hurry(() => namespaces.load(stopSignal, progressReporter(readiness, log)));
    recorder.start();
    if (nodeId !== null) {
      // Apart, so that a revocation never waits for a backend.
      followers.push(new Follower('API keys', credentials.apiKeys.sync, { database, runtime, log }));
      followers.push(new Follower('namespaces', () => namespaces.sync(), { database, runtime, log }));
      // A key that was revoked during a long load must not serve the requests that wait.
      await Promise.all(followers.map(({ started }) => started));
    }
    readiness.becomeReady();
    console.log(banner(localUrl(options.host, server.port), token));
    if (!stopSignal.aborted) await once(stopSignal, 'abort');
  } catch (error) {
    if (error !== stopSignal.reason) throw error;
  } finally {
    // At once, as the request that began a move waits for its end.
    void namespaces.moves.abandonAll();
    await server.stop(1000 * (options.drainSeconds ?? (nodeId === null ? 0 : NODE_DRAIN_SECONDS)));
    await Promise.all([recorder.stop(), ...followers.map((follower) => follower.stop())]);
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

import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { DatabaseOptions } from '@ebbcache/control';
import { PATHS } from '../paths';

/** Without a URL, the database is a SQLite file in the data directory, which must exist. */
export function databaseOptions(dataDir: string, url: string | undefined): DatabaseOptions {
  const sqlite = { dataDir, migrationsDir: PATHS.migrationsDir, workerFile: PATHS.databaseWorkerFile };
  if (url === undefined) return sqlite;
  return { ...sqlite, postgres: { url, migrationsDir: PATHS.postgresMigrationsDir, nodeId: ensureNodeId(dataDir) } };
}

/** It stays with the data directory, as do the files of the namespaces that are embedded in the node. */
function ensureNodeId(dataDir: string): string {
  const file = join(dataDir, 'node-id');
  if (!existsSync(file)) {
    writeFileSync(`${file}.new`, `${hostname()}-${randomBytes(4).toString('hex')}\n`, { flush: true });
    renameSync(`${file}.new`, file);
  }
  const nodeId = readFileSync(file, 'utf8').trim();
  if (/^[^\p{Cc}]{1,300}$/u.test(nodeId)) return nodeId;
  throw new Error(`${file} must hold this node's id, on one line. Restore it, or remove it to start as a new node.`);
}

import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import type Sqlite from 'libsql';
import { failure } from './failure';
import { openSqlite } from './sqlite';

/** Long enough that one of two servers started together wins, and too short to notice. */
const LOCK_WAIT_MS = 100;

/**
 * Keeps other servers out of a data directory until the returned function is called.
 * The lock is an open SQLite transaction, so the operating system frees it when the process ends, however it ends.
 */
export function lockDirectory(dataDir: string): () => void {
  const file = join(dataDir, 'lock');
  let connection: Sqlite.Database | undefined;
  try {
    accessSync(dataDir, constants.W_OK);
    connection = openSqlite(file);
    connection.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
  } catch (error) {
    connection?.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') {
      throw new Error(`The data directory ${dataDir} is in use by another ebbcache process`);
    }
    throw failure(`Cannot lock ${file}`, error);
  }
  return () => connection.close();
}

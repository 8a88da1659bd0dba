import { accessSync, constants, existsSync, statSync } from 'node:fs';
import Sqlite from 'libsql';

/**
 * Opens or creates a SQLite file. Left to itself, libsql reports every failure to open as "14",
 * and opens a read-only file without complaint.
 */
export function openSqlite(file: string): Sqlite.Database {
  // Opening the file to find out would not do: closing any descriptor drops all of a process's POSIX locks on it.
  if (existsSync(file)) {
    if (!statSync(file).isFile()) throw new Error('it is not a regular file');
    accessSync(file, constants.R_OK | constants.W_OK);
  }
  return new Sqlite(file);
}

import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { REPOSITORY, scratchDirectory } from '../../../../test/support/process';
import { type Database, openDatabase } from '../../src/database';

export const MIGRATIONS_DIR = join(REPOSITORY, 'prisma/migrations');
export const WORKER_FILE = join(REPOSITORY, 'apps/server/dist/database-worker.js');

/** The rest of the row of a new namespace in the embedded engine. */
export const EMBEDDED = { version: 0, backend: null, nodeId: null };

/** An empty directory that lasts as long as the test. */
export function scratch(): string {
  const { path, remove } = scratchDirectory();
  onTestFinished(remove);
  return path;
}

/** Opens the real database with the built worker, until the test ends. */
export async function open(
  dataDir: string,
  overrides: { migrationsDir?: string; workerFile?: string } = {},
): Promise<Database> {
  const database = await openDatabase({
    dataDir,
    migrationsDir: MIGRATIONS_DIR,
    workerFile: WORKER_FILE,
    ...overrides,
  });
  onTestFinished(database.close);
  return database;
}

/** A copy of the real migrations, followed by the given ones. */
export function migrationsWith(later: Record<string, string>): { migrationsDir: string } {
  const migrationsDir = scratch();
  cpSync(MIGRATIONS_DIR, migrationsDir, { recursive: true });
  for (const [name, sql] of Object.entries(later)) {
    mkdirSync(join(migrationsDir, name));
    writeFileSync(join(migrationsDir, name, 'migration.sql'), sql);
  }
  return { migrationsDir };
}

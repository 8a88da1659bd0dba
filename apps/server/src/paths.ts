import { fileURLToPath } from 'node:url';

// The sources and the bundle both lie three folders below the package's root.
const fromRoot = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export const PATHS = {
  packageFile: fromRoot('package.json'),
  consoleDir: fromRoot('apps/console/out'),
  migrationsDir: fromRoot('prisma/migrations'),
  postgresMigrationsDir: fromRoot('prisma/postgresql/migrations'),
  databaseWorkerFile: fromRoot('apps/server/dist/database-worker.js'),
} as const;

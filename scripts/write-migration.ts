import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readMigrations } from '../packages/control/src/database/migrate';
import { diffSchema } from './schema-diff';

const prismaDir = fileURLToPath(new URL('../prisma', import.meta.url));
const migrationsDir = join(prismaDir, 'migrations');

const [name = '', ...extra] = process.argv.slice(2);
if (!/^[a-z0-9_-]+$/.test(name) || extra.length > 0) {
  console.error('Usage: npm run migration -- NAME   (lower-case letters, digits, _ and -)');
  process.exit(1);
}

const migrations = readMigrations(migrationsDir);
const sql = await diffSchema(migrations, readFileSync(join(prismaDir, 'schema.prisma'), 'utf8'));
if (sql === undefined) {
  console.log('The migrations already match prisma/schema.prisma.');
} else {
  // Numbered and not dated, so that their order depends on nobody's clock.
  const number = String(migrations.length + 1).padStart(4, '0');
  const directory = join(migrationsDir, `${number}_${name}`);
  mkdirSync(directory);
  writeFileSync(join(directory, 'migration.sql'), sql);
  console.log(`Wrote ${relative('.', join(directory, 'migration.sql'))}`);
}

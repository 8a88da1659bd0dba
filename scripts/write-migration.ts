import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readMigrations } from '../packages/control/src/database/migrate';
import { postgresSchema } from './postgres-schema';
import { diffPostgresSchemas, diffSchema } from './schema-diff';

const prismaDir = fileURLToPath(new URL('../prisma', import.meta.url));

const [name = '', ...extra] = process.argv.slice(2);
if (!/^[a-z0-9_-]+$/.test(name) || extra.length > 0) {
  console.error('Usage: npm run migration -- NAME   (lower-case letters, digits, _ and -)');
  process.exit(1);
}

function write(migrationsDir: string, sql: string | undefined): void {
  if (sql === undefined) {
    console.log(`${relative('.', migrationsDir)} already matches prisma/schema.prisma.`);
    return;
  }
  // Numbered and not dated, so that their order depends on nobody's clock.
  const number = String(readMigrations(migrationsDir).length + 1).padStart(4, '0');
  const directory = join(migrationsDir, `${number}_${name}`);
  mkdirSync(directory);
  writeFileSync(join(directory, 'migration.sql'), sql);
  console.log(`Wrote ${relative('.', join(directory, 'migration.sql'))}`);
}

const schema = readFileSync(join(prismaDir, 'schema.prisma'), 'utf8');
write(join(prismaDir, 'migrations'), await diffSchema(readMigrations(join(prismaDir, 'migrations')), schema));

// The committed copy is where PostgreSQL's migrations leave off, so no server is needed to write the next.
const postgresFile = join(prismaDir, 'postgresql/schema.prisma');
const sql = await diffPostgresSchemas(readFileSync(postgresFile, 'utf8'), postgresSchema(schema));
write(join(prismaDir, 'postgresql/migrations'), sql);
writeFileSync(postgresFile, postgresSchema(schema));

import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { postgresSchema } from '../../../../scripts/postgres-schema';
import { diffSchema } from '../../../../scripts/schema-diff';
import { REPOSITORY } from '../../../../test/support/process';
import { readMigrations } from '../../src/database/migrate';
import { EMBEDDED, MIGRATIONS_DIR, migrationsWith, open, scratch } from './support';

const SCHEMA = readFileSync(join(REPOSITORY, 'prisma/schema.prisma'), 'utf8');

function column(dataDir: string, query: string): unknown[] {
  const connection = new Sqlite(join(dataDir, 'ebbcache.db'));
  onTestFinished(() => void connection.close());
  return connection.prepare(query).pluck().all();
}

test('the migrations match schema.prisma (if not: npm run migration -- NAME)', async () => {
  expect(await diffSchema(readMigrations(MIGRATIONS_DIR), SCHEMA)).toBeUndefined();
});

test("PostgreSQL's schema is derived from it (if not: npm run migration -- NAME)", () => {
  expect(readFileSync(join(REPOSITORY, 'prisma/postgresql/schema.prisma'), 'utf8')).toBe(postgresSchema(SCHEMA));
});

test('the migration written for a changed schema applies once, and keeps the rows', async () => {
  const dataDir = scratch();
  const row = { ...EMBEDDED, id: '1', name: 'kept', settings: { hz: 10 } };
  const before = await open(dataDir);
  await before.insertNamespace(row);
  await before.close();

  const changed = SCHEMA.replace('model Namespace {', 'model Namespace {\n  weight Int @default(5)');
  const later = migrationsWith({ '9000_weight': (await diffSchema(readMigrations(MIGRATIONS_DIR), changed)) ?? '' });
  await (await open(dataDir, later)).close();

  expect(await (await open(dataDir, later)).listNamespaces()).toEqual([row]);
  expect(column(dataDir, 'SELECT weight FROM Namespace')).toEqual([5]);
  expect(await diffSchema(readMigrations(later.migrationsDir), changed)).toBeUndefined();
});

test('rebuilding a table does not cascade deletes', async () => {
  const dataDir = scratch();
  const later = migrationsWith({
    '9000_family': `CREATE TABLE Parent (id INTEGER PRIMARY KEY);
      CREATE TABLE Child (parent INTEGER REFERENCES Parent (id) ON DELETE CASCADE);
      INSERT INTO Parent VALUES (1); INSERT INTO Child VALUES (1);`,
    '9001_rebuild': `CREATE TABLE new_Parent (id INTEGER PRIMARY KEY); INSERT INTO new_Parent SELECT id FROM Parent;
      DROP TABLE Parent; ALTER TABLE new_Parent RENAME TO Parent;`,
  });
  await open(dataDir, later);

  expect(column(dataDir, 'SELECT parent FROM Child')).toEqual([1]);
});

test('a migration that fails leaves nothing of itself, and keeps those before it', async () => {
  const dataDir = scratch();
  const later = migrationsWith({
    '9000_good': 'CREATE TABLE TrialGood (id INTEGER);',
    '9001_bad': 'CREATE TABLE TrialBad (id INTEGER); DROP TABLE Missing;',
  });

  await expect(open(dataDir, later)).rejects.toThrow('ebbcache.db: migration 9001_bad failed: no such table: Missing');
  expect(column(dataDir, "SELECT name FROM sqlite_master WHERE name LIKE 'Trial%'")).toEqual(['TrialGood']);
  expect(column(dataDir, 'SELECT max(migration_name) FROM _prisma_migrations')).toEqual(['9000_good']);
});

test('a database from a newer version is refused', async () => {
  const dataDir = scratch();
  await (await open(dataDir, migrationsWith({ '9000_future': 'CREATE TABLE Future (id INTEGER);' }))).close();

  await expect(open(dataDir)).rejects.toThrow(/ebbcache\.db: a newer version of ebbcache wrote it .*9000_future/);
});

test('a database in the first format still opens', async () => {
  const dataDir = scratch();
  copyFileSync(join(REPOSITORY, 'test/fixtures/database-0001/ebbcache.db'), join(dataDir, 'ebbcache.db'));
  const database = await open(dataDir);

  expect(await database.isFirstStart()).toBe(false);
  expect(await database.listNamespaces()).toEqual([
    {
      ...EMBEDDED,
      id: '6f1c1a52-8f0e-4c57-9d3b-2a7e5b0c4d11',
      name: 'default',
      settings: {
        policy: 'ALLKEYS_LFU',
        maxmemory: 67108864,
        samples: 7,
        lfuLogFactor: 10,
        lfuDecayTime: 1,
        expiry: 'SAMPLED',
        hz: 10,
        defaultTtl: 0,
        ttlJitter: 0,
        maxEntrySize: 8388608,
      },
    },
  ]);
});

test('a database with API keys and history still opens whole', async () => {
  const dataDir = scratch();
  copyFileSync(join(REPOSITORY, 'test/fixtures/database-0003/ebbcache.db'), join(dataDir, 'ebbcache.db'));
  const database = await open(dataDir);
  const always = { fromMs: 0, toMs: Number.MAX_SAFE_INTEGER };

  const [, shop] = await database.listNamespaces();
  expect(shop).toMatchObject({ name: 'shop', version: 1, settings: { policy: 'ALLKEYS_LFU', maxmemory: 2 ** 26 } });
  expect(await database.listApiKeys()).toMatchObject([
    { name: 'shop backend', access: 'WRITE', namespaceIds: [shop.id] },
  ]);
  expect(await database.ensureSecret('token-salt', 'lost')).not.toBe('lost');
  expect(await database.readHistory('embedded', shop.id, 3600, always)).toMatchObject({
    points: [{ hits: 2, misses: 1, keys: 1 }],
    spans: [expect.anything()],
  });
  expect(await database.listChanges('SETTINGS', always, 10, shop.id)).toMatchObject([
    { by: 'admin token', details: { before: { maxmemory: 2 ** 28 }, after: { maxmemory: 2 ** 26 } } },
  ]);
  expect(await database.listChanges('FLUSH', always, 10, shop.id)).toHaveLength(1);
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { historyTableSql, readMigrations } from '../../packages/control/src/database/migrate';
import { prepareSchema } from '../../packages/control/src/database/postgres-schema';
import { parsePostgresUrl } from '../../packages/control/src/database/postgres-url';
import { connectTo, queryOnce } from '../support/postgres';
import { REPOSITORY } from '../support/process';
import { describeWithServers, namesOn, startNode } from './support/nodes';

const MIGRATIONS = readMigrations(join(REPOSITORY, 'prisma/postgresql/migrations'));
/** What version 0.1 ran, in the first schema of the search path. */
const OLD_TABLES = `${historyTableSql('TIMESTAMPTZ')}; ${MIGRATIONS[0].sql};
  INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('1', '', '${MIGRATIONS[0].name}')`;
const markUsed = (schema: string) => `INSERT INTO ${schema}."Installation" (id) VALUES (1)`;

async function schemaOf(url: string): Promise<string> {
  const session = await connectTo(url);
  return prepareSchema(session, parsePostgresUrl(url) as URL, MIGRATIONS, () => undefined).finally(() => session.end());
}

const schemasWithTables = async (url: string) =>
  (await queryOnce(url, "SELECT schemaname FROM pg_tables WHERE tablename = 'Namespace' ORDER BY 1")).map(
    (row) => row.schemaname,
  );

describeWithServers('PostgreSQL schemas', (servers) => {
  async function databaseWith(sql: string): Promise<string> {
    const url = await servers.postgres.createDatabase();
    await queryOnce(url, sql);
    return url;
  }

  test('a user with no rights but to its own schema is served, and so is another installation beside it', async () => {
    const url = await databaseWith("CREATE USER app PASSWORD 'app'; CREATE SCHEMA AUTHORIZATION app");
    const [own, named] = await Promise.all([
      startNode({ EBB_DATABASE_URL: url.replace(/\/\/.*@/, '//app:app@') }),
      startNode({ EBB_DATABASE_URL: `${url}?schema=My%20cache` }),
    ]);
    await own.data('mutation { createNamespace(name: "mine") { id } }');
    await named.data('mutation { createNamespace(name: "theirs") { id } }');

    expect(await schemasWithTables(url)).toEqual(['My cache', 'app']);
    expect(await queryOnce(url, 'SELECT name FROM app."Namespace" ORDER BY 1')).toEqual([
      { name: 'default' },
      { name: 'mine' },
    ]);
    expect(await namesOn(named)).toEqual(['default', 'theirs']);
    expect([await own.stop(), own.stderr()]).toEqual([0, '']);
  });

  test('search_path is followed wherever it is set', async () => {
    const url = await databaseWith('CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA c');
    expect(await schemaOf(`${url}?options=-c%20search_path%3Da`)).toBe('a');
    expect(await schemaOf(`${url}?search_path=absent,b`)).toBe('b');
    await queryOnce(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET search_path = c, public`);
    expect(await schemaOf(url)).toBe('c');
    expect(await schemasWithTables(url)).toEqual(['a', 'b', 'c']);
    await expect(schemaOf(`${url}?search_path=absent`)).rejects.toThrow('search_path names no schema');
    await expect(schemaOf(`${url}?schema=a"b`)).rejects.toThrow('double quote');
  });

  test('settings stay where they are when a schema appears before theirs, and ?schema= starts afresh', async () => {
    const url = await servers.postgres.createDatabase();
    expect(await schemaOf(url)).toBe('public');
    await queryOnce(url, `${markUsed('public')}; CREATE SCHEMA ebb`);
    expect(await schemaOf(url)).toBe('public');
    expect(await schemaOf(`${url}?schema=staging`)).toBe('staging');
  });

  test("another program's tables in public are left alone", async () => {
    const url = await databaseWith(
      `${OLD_TABLES}; ${markUsed('public')}; UPDATE _prisma_migrations SET migration_name = 'shop'`,
    );
    expect(await schemaOf(`${url}?schema=cache`)).toBe('cache');
  });

  test('what version 0.1 kept in public is found, whatever the URL asks for', async () => {
    const url = await databaseWith(`${OLD_TABLES}; ${markUsed('public')};
      INSERT INTO "Namespace" (id, name, settings, backend) VALUES ('1', 'kept', '{}', 'big');
      CREATE SCHEMA ebb; ${OLD_TABLES}`);
    expect(await schemasWithTables(url)).toEqual(['ebb', 'public']);
    for (const options of ['', 'schema=ebb', 'search_path=absent', 'options=-c%20search_path%3Debb']) {
      expect(await schemaOf(`${url}?${options}`), options).toBe('public');
    }
    const node = await startNode({ EBB_DATABASE_URL: `${url}?schema=ignored` });
    expect(await namesOn(node)).toEqual(['kept']);
    expect(node.stderr()).toContain('An earlier version put the settings in the schema');
  });

  test('the tables of a start of version 0.1 that failed are taken on', async () => {
    expect(await schemaOf(await databaseWith(`CREATE SCHEMA ebb; ${OLD_TABLES}`))).toBe('ebb');
  });
});

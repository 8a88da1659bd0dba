import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { failure } from './failure';
import { checksumOf, historyTableSql, type Migration, pendingMigrations } from './migrate';
import { optionOf } from './postgres-url';

const RECORD_MIGRATION = `INSERT INTO "_prisma_migrations"
  ("id", "checksum", "migration_name", "finished_at", "applied_steps_count") VALUES ($1, $2, $3, now(), 1)`;
/** Version 0.1 kept its rows in `public`, whatever the URL and the search path said. Tables made since have this comment. */
const PLACED_ON_PURPOSE = 'ebbcache: in the schema that was asked for';
const FIND_TABLES = `SELECT relname AS name, obj_description(pg_class.oid, 'pg_class') AS comment
  FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE nspname = $1::name AND relname IN ('_prisma_migrations', 'Installation', 'Secret')
    AND has_schema_privilege(pg_namespace.oid, 'USAGE') AND has_table_privilege(pg_class.oid, 'SELECT')`;

/**
 * Finds the schema that holds the tables, brings them up to date, and returns its name. That is one transaction under a
 * lock, so that of nodes which start together one migrates and the rest find it done.
 */
export async function prepareSchema(
  session: pg.Client,
  url: URL,
  migrations: Migration[],
  warn: (message: string) => void,
): Promise<string> {
  await session.query("BEGIN; SELECT pg_advisory_xact_lock(hashtext('ebbcache migrations'))");
  const schema = await chooseSchema(session, await schemasAskedFor(session, url), migrations[0].name, warn);
  // Prisma does not escape it.
  if (schema.includes('"')) throw new Error('the name of the schema must not hold a double quote');
  const { rowCount } = await session.query('SELECT FROM pg_namespace WHERE nspname = $1::name', [schema]);
  if (rowCount === 0) await session.query(`CREATE SCHEMA ${pg.escapeIdentifier(schema)}`);
  await session.query(`SET LOCAL search_path = ${pg.escapeIdentifier(schema)}`);
  await migrate(session, migrations);
  await session.query('COMMIT');
  return schema;
}

async function schemasAskedFor(session: pg.Client, url: URL): Promise<string[]> {
  const [named, searchPath] = [optionOf(url, 'schema'), optionOf(url, 'search_path')];
  if (named) return [named];
  if (searchPath) await session.query("SELECT set_config('search_path', $1, true)", [searchPath]);
  const { rows } = await session.query<{ names: string[] }>('SELECT current_schemas(false)::text[] AS names');
  return rows[0].names;
}

async function chooseSchema(
  session: pg.Client,
  asked: string[],
  firstMigration: string,
  warn: (message: string) => void,
): Promise<string> {
  for (const schema of asked) if (await findInstallation(session, schema, firstMigration)) return schema;
  const inPublic = await findInstallation(session, 'public', firstMigration);
  if (inPublic && !inPublic.isPlacedOnPurpose) {
    warn('An earlier version put the settings in the schema "public", so that is used and not the one asked for.');
    return 'public';
  }
  if (asked.length > 0) return asked[0];
  throw new Error('search_path names no schema that the user can use. Create one, or add ?schema=NAME to the URL');
}

/** Tables alone are none: they may be another program's, or the empty ones that version 0.1 made in the wrong schema. */
async function findInstallation(
  session: pg.Client,
  schema: string,
  firstMigration: string,
): Promise<{ isPlacedOnPurpose: boolean } | undefined> {
  const tables = await session.query<{ name: string; comment: string | null }>(FIND_TABLES, [schema]);
  if (tables.rowCount !== 3) return undefined;
  const place = pg.escapeIdentifier(schema);
  const { rowCount } = await session.query(
    `SELECT FROM ${place}."_prisma_migrations" WHERE "migration_name" = $1
      AND (EXISTS (SELECT FROM ${place}."Installation") OR EXISTS (SELECT FROM ${place}."Secret"))`,
    [firstMigration],
  );
  return rowCount ? { isPlacedOnPurpose: tables.rows.some(({ comment }) => comment === PLACED_ON_PURPOSE) } : undefined;
}

async function migrate(session: pg.Client, migrations: Migration[]): Promise<void> {
  // Even with IF NOT EXISTS, creating needs a right that the user may have had only for the first start.
  const history = await session.query("SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL");
  if (history.rowCount === 0) await session.query(historyTableSql('TIMESTAMPTZ'));
  const { rows } = await session.query<{ name: string }>('SELECT "migration_name" AS name FROM "_prisma_migrations"');
  const applied = rows.map(({ name }) => name);
  for (const { name, sql } of pendingMigrations(migrations, applied)) {
    await session.query(sql).catch((error) => Promise.reject(failure(`migration ${name} failed`, error)));
    await session.query(RECORD_MIGRATION, [randomUUID(), checksumOf(sql), name]);
  }
  if (applied.length === 0) await session.query(`COMMENT ON TABLE "Installation" IS '${PLACED_ON_PURPOSE}'`);
}

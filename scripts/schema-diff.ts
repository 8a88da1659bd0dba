import { readFileSync } from 'node:fs';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import pg from 'pg';
import type { Migration } from '../packages/control/src/database/migrate';

const WASM_FILE = new URL('../node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm', import.meta.url);
const DIFF_IS_EMPTY = 0;
const SCHEMA_PATH = 'schema.prisma';

// The package's entry imports the .wasm file as a module, which Node 20 cannot do, so this does the same by hand.
const { instance } = await WebAssembly.instantiate(readFileSync(WASM_FILE), { './schema_engine_bg.js': bindings });
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

class UnconnectedPool extends pg.Pool {
  override query = async () => ({ fields: [], rows: [], rowCount: 0 });
}

/** The SQL that takes a database from where the migrations leave it to the schema, or undefined if they agree. */
export async function diffSchema(migrations: Migration[], schema: string): Promise<string | undefined> {
  const factory = new PrismaLibSql({ url: ':memory:' });
  // The engine can replay migrations itself, but through this adapter it runs only the first statement of each.
  const migrated = await factory.connect();
  for (const { sql } of migrations) await migrated.executeScript(sql);
  factory.connect = async () => migrated;

  return diff(factory, { tag: 'schemaDatasource', files: filesOf(schema), configDir: '.' }, schema);
}

/** The SQL that takes a PostgreSQL database from one schema to another, or undefined if they agree. */
export function diffPostgresSchemas(from: string, to: string): Promise<string | undefined> {
  // The engine asks for a connection, though between two schemas it has nothing to read.
  return diff(new PrismaPg(new UnconnectedPool()), { tag: 'schemaDatamodel', files: filesOf(from) }, to);
}

function filesOf(content: string): { path: string; content: string }[] {
  return [{ path: SCHEMA_PATH, content }];
}

async function diff(factory: PrismaLibSql | PrismaPg, from: object, schema: string): Promise<string | undefined> {
  const adapter = bindMigrationAwareSqlAdapterFactory(factory);
  const engine = await bindings.SchemaEngine.new({ datamodels: [[SCHEMA_PATH, schema]] }, () => {}, adapter);
  const { exitCode, stdout } = await engine.diff({
    from,
    to: { tag: 'schemaDatamodel', files: filesOf(schema) },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === DIFF_IS_EMPTY ? undefined : `${stdout?.trim()}\n`;
}

import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readMigrations } from '../../packages/control/src/database/migrate';
import { diffPostgresSchemas } from '../../scripts/schema-diff';
import { connectTo, queryOnce } from '../support/postgres';
import { BIN, launch, REPOSITORY } from '../support/process';
import { eventually } from '../support/valkey';
import { configure, describeWithServers, errorOf, namesOn, refusalOf, scratch, startNode } from './support/nodes';

const MIGRATIONS = readMigrations(join(REPOSITORY, 'prisma/postgresql/migrations'));
const SCHEMA = readFileSync(join(REPOSITORY, 'prisma/postgresql/schema.prisma'), 'utf8');

const STRUCTURE = `
  SELECT concat_ws(' ', table_name, column_name, udt_name, datetime_precision, is_nullable, column_default) AS line
    FROM information_schema.columns WHERE table_schema = 'public'
  UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
  UNION SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
  ORDER BY line`;

describeWithServers('starting on PostgreSQL', (servers) => {
  const newEnv = async () => ({ EBB_DATABASE_URL: await servers.postgres.createDatabase() });

  test('nodes that start at once migrate once, and agree on one default namespace', async () => {
    const env = await newEnv();
    const nodes = await Promise.all([1, 2, 3].map(() => startNode(env)));

    const applied = await queryOnce(env.EBB_DATABASE_URL, 'SELECT migration_name FROM _prisma_migrations ORDER BY 1');
    expect(applied.map((row) => row.migration_name)).toEqual(MIGRATIONS.map(({ name }) => name));
    const [{ id }] = await queryOnce(env.EBB_DATABASE_URL, 'SELECT id FROM "Namespace"');
    const states: string[] = [];
    for (const node of nodes) {
      const { namespaces } = await node.data('{ namespaces { id name status { state } } }');
      expect(namespaces).toMatchObject([{ id, name: 'default' }]);
      states.push(namespaces[0].status.state);
    }
    expect(states.sort()).toEqual(['READY', 'UNAVAILABLE', 'UNAVAILABLE']);
    expect(await Promise.all(nodes.map((node) => node.stop()))).toEqual([0, 0, 0]);
    expect(nodes.map((node) => node.stderr())).toEqual(['', '', '']);
  });

  test("a node that waits for another's migration still stops on SIGTERM", async () => {
    const env = { ...(await newEnv()), EBB_ADMIN_TOKEN: 'any' };
    const migrating = await connectTo(env.EBB_DATABASE_URL);
    onTestFinished(() => migrating.end());
    await migrating.query("SELECT pg_advisory_lock(hashtext('ebbcache migrations'))");
    const { child, exited } = launch(process.execPath, [BIN, 'serve', '--port', '0', '--data-dir', scratch()], env);
    onTestFinished(() => void child.kill('SIGKILL'));
    await eventually(
      'it waits',
      async () => (await migrating.query('SELECT 1 FROM pg_locks WHERE NOT granted')).rowCount,
    );

    child.kill('SIGTERM');
    expect(await exited).toBe(0);
  });

  test('the migrations yield exactly the Prisma schema', async () => {
    async function structureAfter(scripts: string[]) {
      const url = await servers.postgres.createDatabase();
      for (const sql of scripts) await queryOnce(url, sql);
      return queryOnce(url, STRUCTURE);
    }
    const fromNothing = await diffPostgresSchemas('datasource db {\n  provider = "postgresql"\n}\n', SCHEMA);
    const wanted = await structureAfter([fromNothing ?? '']);

    expect(wanted).toContainEqual({ line: 'Namespace settings jsonb NO' });
    expect(await structureAfter(MIGRATIONS.map(({ sql }) => sql))).toEqual(wanted);
  });

  test('a database from a newer version is refused', async () => {
    const env = await newEnv();
    await (await startNode(env)).stop();
    const record = "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '9000_future')";
    await queryOnce(env.EBB_DATABASE_URL, record);

    expect(await refusalOf(env)).toMatch(/a newer version of ebbcache wrote it .*9000_future/);
  });

  test('a start needs the admin token, a readable node id, and no settings left in SQLite', async () => {
    const env = await newEnv();
    expect(await refusalOf({ ...env, EBB_ADMIN_TOKEN: undefined })).toContain('set EBB_ADMIN_TOKEN too');

    const damaged = scratch();
    writeFileSync(join(damaged, 'node-id'), '');
    expect(await refusalOf(env, damaged)).toContain("node-id must hold this node's id");

    const alone = await startNode({});
    await alone.stop();
    expect(await refusalOf(env, alone.dataDir)).toContain('Run "ebbcache move-settings" first');
    expect(await queryOnce(env.EBB_DATABASE_URL, STRUCTURE)).toEqual([]);
  });

  test('an embedded namespace is served by its own node, also after a restart, and refused by others', async () => {
    const env = await newEnv();
    const owner = await startNode(env);
    const other = await startNode(env);
    await owner.data('mutation { set(key: "k", value: "v") }');
    const { nodeId } = (await owner.data('{ server { nodeId } }')).server;

    for (const query of [
      '{ get(key: "k") }',
      '{ keys { nodes { key } } }',
      '{ stats { keys } }',
      'mutation { set(key: "k", value: "other") }',
      'mutation { claim(key: "k") { lease } }',
      'mutation { flushNamespace(name: "default") }',
      configure('default', 'hz: 20'),
    ]) {
      expect(errorOf(await other.send(query)), query).toContain(
        `UNSUPPORTED: The namespace "default" is embedded in the node ${nodeId}`,
      );
    }
    const again = await other.send('mutation { createNamespace(name: "default") { id } }');
    expect(errorOf(again)).toMatch(/^NAMESPACE_EXISTS/);

    await owner.stop();
    const restarted = await startNode(env, owner.dataDir);
    expect(await restarted.data('{ get(key: "k") }')).toEqual({ get: 'v' });
    await other.data('mutation { deleteNamespace(name: "default") }');
    await eventually('the owner has dropped it', async () => (await namesOn(restarted)).length === 0);
  });

  test('a copy of a running node is refused, also after PostgreSQL has restarted', async () => {
    const env = await newEnv();
    const node = await startNode(env);
    const copy = scratch();
    cpSync(join(node.dataDir, 'node-id'), join(copy, 'node-id'));

    await servers.postgres.restart();
    const locks = () => queryOnce(env.EBB_DATABASE_URL, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'");
    await eventually('the node holds its id again', async () => (await locks()).length === 1);
    expect(await refusalOf(env, copy)).toMatch(/the node \S+ is running already/);
  });

  test('a node that finds its id taken after an outage says so', async () => {
    const env = await newEnv();
    const node = await startNode(env);
    const copy = scratch();
    cpSync(join(node.dataDir, 'node-id'), join(copy, 'node-id'));
    node.child.kill('SIGSTOP');
    await servers.postgres.restart();
    await startNode(env, copy);
    node.child.kill('SIGCONT');

    await expect.poll(node.stderr, { timeout: 30_000 }).toContain('Another connection holds the id of this node');
  });
});

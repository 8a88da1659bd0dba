// A node of version 0.1 keeps serving beside a newer one for as long as these hold.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checksumOf, readMigrations } from '../../packages/control/src/database/migrate';
import { queryOnce } from '../support/postgres';
import { REPOSITORY } from '../support/process';
import { attach, describeWithServers, startNode } from './support/nodes';

const [RELEASED] = readMigrations(join(REPOSITORY, 'prisma/postgresql/migrations'));
const COLUMNS = `SELECT table_name AS "table", column_name AS name, udt_name AS type,
    is_nullable = 'NO' AND column_default IS NULL AS "isRequired"
  FROM information_schema.columns WHERE table_schema = 'public' AND table_name <> '_prisma_migrations'`;

describeWithServers('beside a node of version 0.1', (servers) => {
  test('the database keeps its columns, and requires no other in their tables', async () => {
    expect(checksumOf(RELEASED.sql)).toBe('ad5e1cb49134e9e0757c991b6350e8feca5018ced83ff0b7b013dcc60b21e4ba');
    const [oldUrl, newUrl] = [await servers.postgres.createDatabase(), await servers.postgres.createDatabase()];
    await queryOnce(oldUrl, RELEASED.sql);
    await startNode({ EBB_DATABASE_URL: newUrl });
    const [before, after] = [await queryOnce(oldUrl, COLUMNS), await queryOnce(newUrl, COLUMNS)];

    expect(before).toContainEqual({ table: 'Revision', name: 'value', type: 'int4', isRequired: true });
    expect(after).toEqual(expect.arrayContaining(before));
    const required = after.filter(({ table, isRequired }) => isRequired && before.some((old) => old.table === table));
    expect(before).toEqual(expect.arrayContaining(required));
  });

  test('a lease and a plain value lie on the backend as they did', async () => {
    const { url, client } = await servers.startBackend();
    const node = await startNode({ EBB_BACKENDS: `big=${url}` });
    await node.data(attach('shared', 'big'));
    const leaseKey = 'ebbcache:lease:{4el}page';
    const claim = async () => (await node.data('mutation { claim(namespace: "shared", key: "page") { lease } }')).claim;

    const { lease } = await claim();
    expect(await client.smembers(leaseKey)).toEqual(expect.arrayContaining(['held', `id:${lease}`]));
    await node.data(`mutation { set(namespace: "shared", key: "page", value: "plain", lease: "${lease}") }`);
    expect(await client.get('page')).toBe('plain');

    await client.multi().del('page').sadd(leaseKey, 'held', 'id:theirs').pexpire(leaseKey, 600_000).exec();
    expect(await claim()).toEqual({ lease: null });
  });
});

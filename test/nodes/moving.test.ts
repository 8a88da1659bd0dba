import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../support/process';
import type { TestServer } from '../support/server';
import { documented } from './support/manual';
import {
  attach,
  configOf,
  configure,
  createApiKey,
  createToken,
  describeWithServers,
  errorOf,
  namesOn,
  refusalOf,
  sendAs,
  startNode,
} from './support/nodes';

const BIG_TEXT = 'é🌊x'.repeat(1_000_000);
const NAMES = Array.from({ length: 5000 }, (_, index) => `m${index}`);

const runOn = (node: TestServer, args: string[]) =>
  runCommand(args, { EBB_PORT: String(node.port), EBB_ADMIN_TOKEN: node.token });

async function fillWithEveryType(node: TestServer): Promise<void> {
  await node.data(
    `mutation ($big: String!, $names: [String!]!, $fields: [HashFieldInput!]!, $scored: [ScoredMemberInput!]!, $entries: [EntryInput!]!) {
      big: set(key: "big", value: $big, ttl: 5000)
      empty: set(key: "empty", value: "", persist: true)
      tagged: set(key: "tagged\\u0000🌊", value: "007", tags: ["t"], persist: true)
      gone: set(key: "gone", value: "v", ttlMs: 1)
      rpush(key: "list", values: $names) a: expire(key: "list", ttl: 6000)
      sadd(key: "set", members: $names) persist(key: "set")
      hset(key: "hash", fields: $fields) b: expire(key: "hash", ttl: 7000)
      zadd(key: "zset", members: $scored) c: expire(key: "zset", ttl: 8000)
      setMany(entries: $entries)
    }`,
    {
      big: BIG_TEXT,
      names: NAMES,
      fields: NAMES.map((field) => ({ field, value: `of ${field}` })),
      scored: NAMES.map((member, index) => ({ member, score: index / 3 })),
      entries: NAMES.slice(0, 1500).map((key) => ({ key, value: key, ttl: 9000 })),
    },
  );
}

async function contentsOf(node: TestServer, namespace: string) {
  const keys = ['big', 'empty', 'tagged\0🌊', 'gone', 'list', 'set', 'hash', 'zset', 'm1499'];
  const deadlines = keys.map(
    (key, index) => `k${index}: inspect(namespace: $n, key: ${JSON.stringify(key)}) { expiresAt }`,
  );
  const contents = await node.data(
    `query ($n: String, $keys: [String!]!) {
      getMany(namespace: $n, keys: $keys)
      lrange(namespace: $n, key: "list")
      smembers(namespace: $n, key: "set")
      hgetall(namespace: $n, key: "hash") { field value }
      zrange(namespace: $n, key: "zset") { member score }
      ${deadlines.join(' ')}
    }`,
    { n: namespace, keys: [...keys.slice(0, 4), ...NAMES.slice(0, 1500)] },
  );
  const fields = contents.hgetall.map((pair: object) => JSON.stringify(pair));
  return { ...contents, smembers: contents.smembers.sort(), hgetall: fields.sort() };
}

describeWithServers('moving', (servers) => {
  test('copy brings every type with its deadline, can be run again, and the old name can be taken over', async () => {
    const backend = await servers.startBackend();
    await backend.client.mset({ list: 'of another type', theirs: 'kept' });
    const node = await startNode({ EBB_BACKENDS: `big=${backend.url}` });
    await fillWithEveryType(node);
    await node.data(configure('default', 'defaultTtl: 1, ttlJitter: 1'));
    const original = await contentsOf(node, 'default');
    expect(original.getMany[0]).toBe(BIG_TEXT);

    for (const _run of ['first', 'second']) {
      expect(await runOn(node, documented('copy'))).toMatchObject({
        code: 0,
        stdout: 'Keys copied from "default" to "moved": 1507.\nCopied without their tags or refreshAfter: 1.\n',
      });
      expect(await contentsOf(node, 'moved')).toEqual(original);
    }
    expect(await configOf(node, 'moved', 'defaultTtl maxmemory')).toEqual({ defaultTtl: 1, maxmemory: 0 });
    expect(await backend.client.get('theirs')).toBe('kept');

    await node.data('mutation { a: deleteNamespace(name: "default") b: deleteNamespace(name: "moved") }');
    await node.data(attach('default', 'big'));
    expect(await contentsOf(node, 'default')).toEqual(original);
  });

  test('copy says why it cannot', async () => {
    const backend = await servers.startBackend();
    const node = await startNode({ EBB_BACKENDS: `big=${backend.url}` });
    await node.data('mutation ($value: String!) { set(key: "wide", value: $value) }', { value: 'x'.repeat(2000) });
    await node.data(attach('small', 'big'));
    await node.data(configure('small', 'maxEntrySize: "1kb"'));

    for (const [args, reason] of [
      ['absent small', 'There is no namespace "absent"'],
      ['default absent', 'Name its --backend'],
      ['default default', 'the namespace that they are in'],
      ['small default', 'is on a backend already'],
      ['default other --backend big', 'serves the namespace "small" already'],
      ['default small', 'The key "wide" was not copied.'],
    ]) {
      const outcome = await runOn(node, ['copy', ...args.split(' ')]);
      expect(outcome, args).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
    }
  });

  test('move-settings keeps settings, keys, tokens, history and embedded data', async () => {
    const backend = await servers.startBackend();
    const alone = { EBB_BACKENDS: `big=${backend.url}` };
    const shared = { ...alone, EBB_DATABASE_URL: await servers.postgres.createDatabase() };
    const before = await startNode(alone);
    const { dataDir } = before;
    const from = new Date(Date.now() - 120_000).toISOString();
    await before.data(attach('shared', 'big'));
    await before.data(configure('default', 'hz: 33'));
    await before.data(
      'mutation { set(key: "k", value: "embedded") s: set(namespace: "shared", key: "k", value: "far") }',
    );
    const { secret } = await createApiKey(before);
    await before.data('mutation { createApiKey(name: "narrow", access: READ, namespaces: ["shared"]) { secret } }');
    const token = await createToken(before, secret, 'shared');
    await before.data('{ getMany(keys: ["k", "k", "k"]) }');
    const everything =
      '{ apiKeys { id name access namespaces createdAt } namespaces { id backend config { hz } changes { at by after { hz } } } }';
    const stored = await before.data(everything);
    const move = (env = shared) => runCommand(documented('move-settings'), { ...env, EBB_DATA_DIR: dataDir });
    expect((await move()).stderr).toContain('in use by another ebbcache process');
    await before.stop();

    expect(await move()).toMatchObject({ code: 0, stdout: expect.stringContaining('namespaces 2, API keys 2') });
    expect(await refusalOf(alone, dataDir)).toContain('have moved to PostgreSQL');
    const [after, second] = await Promise.all([startNode(shared, dataDir), startNode(shared)]);
    expect(await after.data(everything)).toEqual(stored);
    expect(await sendAs(after, secret, '{ get(key: "k") }')).toEqual({ data: { get: 'embedded' } });
    expect(await sendAs(second, token, '{ get(namespace: "shared", key: "k") }')).toEqual({ data: { get: 'far' } });
    expect(errorOf(await second.send('{ get(key: "k") }'))).toContain(
      readFileSync(join(dataDir, 'node-id'), 'utf8').trim(),
    );
    const { namespace } = await second.data(
      `{ namespace(name: "default") { history(from: "${from}", stepSeconds: 60) { hits } } }`,
    );
    expect(namespace.history.reduce((sum: number, { hits }: { hits: number }) => sum + hits, 0)).toBeGreaterThanOrEqual(
      3,
    );

    await after.stop();
    for (const name of readdirSync(dataDir)) renameSync(join(dataDir, name), join(dataDir, name.replace('.moved', '')));
    expect((await move()).stderr).toContain('only an empty database can be filled');
    expect(await namesOn(await startNode(alone, dataDir))).toEqual(['default', 'shared']);
  });
});

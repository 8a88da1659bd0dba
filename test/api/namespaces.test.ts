import { expect, onTestFinished, test } from 'vitest';
import { codesOf } from '../support/http';
import { scratchDirectory } from '../support/process';
import { type ServerOptions, startServer, type TestServer } from '../support/server';

const MIB = 1024 * 1024;

async function start(options?: ServerOptions) {
  const server = await startServer(options);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

/** Writes values of 1,000 bytes. */
function fill(server: TestServer, namespace: string, count: number) {
  const entries = Array.from({ length: count }, (_, i) => ({ key: `key:${i}`, value: 'x'.repeat(1000) }));
  const query =
    'mutation ($namespace: String, $entries: [EntryInput!]!) { setMany(namespace: $namespace, entries: $entries) }';
  return server.send(query, { namespace, entries });
}

test('a namespace is created, configured, flushed and deleted, and no other notices', async () => {
  const server = await start();
  const { createNamespace: created } = await server.data(`mutation {
    createNamespace(name: "a", config: { policy: NOEVICTION, maxmemory: "1.5 MiB", hz: null }) { id config { policy maxmemory hz } }
    set(key: "k", value: "default")
    other: set(namespace: "a", key: "k", value: "a")
  }`);
  expect(created.config).toEqual({ policy: 'NOEVICTION', maxmemory: 1.5 * MIB, hz: 10 });
  const values = async () => (await server.send('{ a: get(namespace: "a", key: "k") default: get(key: "k") }')).data;

  const refused = await server.send(
    'mutation { configureNamespace(name: "a", config: { policy: ALLKEYS_LFU, samples: 65 }) { id } }',
  );
  expect(refused.errors).toMatchObject([
    { message: expect.stringMatching(/samples.*1 to 64/), extensions: { code: 'BAD_USER_INPUT', setting: 'samples' } },
  ]);
  expect(
    await server.data(
      'mutation { configureNamespace(name: "a", config: { maxmemory: "4gb" }) { config { policy maxmemory } } }',
    ),
  ).toEqual({
    configureNamespace: { config: { policy: 'NOEVICTION', maxmemory: 4096 * MIB } },
  });
  expect(await values()).toEqual({ a: 'a', default: 'default' });

  await server.data('mutation { flushNamespace(name: "a") }');
  expect(await values()).toEqual({ a: null, default: 'default' });

  const again = await server.data(`mutation {
    set(namespace: "a", key: "k", value: "a")
    deleteNamespace(name: "a")
    createNamespace(name: "a") { id config { policy } stats { keys } }
  }`);
  expect(again.createNamespace).toMatchObject({ config: { policy: 'ALLKEYS_LRU' }, stats: { keys: 0 } });
  expect(again.createNamespace.id).not.toBe(created.id);
});

test('each error has its code and names its cause', async () => {
  const server = await start();
  await server.data(
    'mutation { set(key: "text", value: "x") createNamespace(name: "tiny", config: { maxmemory: "16kb" }) { id } }',
  );
  const refusals = [
    ['mutation { createNamespace(name: "tiny") { id } }', 'NAMESPACE_EXISTS', '"tiny"'],
    ['mutation { createNamespace(name: "b", config: { maxmemory: "1,5gb" }) { id } }', 'BAD_USER_INPUT', 'ambiguous'],
    ['{ namespace(name: "b") { id } }', 'NAMESPACE_NOT_FOUND', '"b"'],
    ['{ stats(namespace: "b") { keys } }', 'NAMESPACE_NOT_FOUND', '"b"'],
    ['mutation { flushNamespace(name: "b") }', 'NAMESPACE_NOT_FOUND', '"b"'],
    ['mutation { incr(key: "text") }', 'NOT_AN_INTEGER', 'integer'],
    ['mutation { set(key: "k", value: "v", ttl: 1, persist: true) }', 'BAD_USER_INPUT', 'at most one'],
    ['mutation { expire(key: "k", ttlMs: 9007199254740991) }', 'BAD_USER_INPUT', '9999'],
    ['{ keys(after: "nonsense") { nodes { key } } }', 'BAD_USER_INPUT', 'cursor'],
    [
      `mutation { set(namespace: "tiny", key: "k", value: "${'x'.repeat(20_000)}") }`,
      'OUT_OF_MEMORY',
      'OOM command not allowed',
    ],
    ['query ($key: String!) { get(key: $key) }', 'BAD_USER_INPUT', '$key'],
    ['{ get(', 'GRAPHQL_PARSE_FAILED', 'Syntax Error'],
    ['{ get }', 'GRAPHQL_VALIDATION_FAILED', '"key"'],
  ];
  for (const [query, code, cause] of refusals) {
    expect((await server.send(query)).errors).toMatchObject([
      { message: expect.stringContaining(cause), extensions: { code } },
    ]);
  }
});

test('settings survive a stop and a kill, and a deleted default stays deleted', async () => {
  const { path: dataDir, remove } = scratchDirectory();
  onTestFinished(remove);
  const ALL =
    '{ namespaces { id name config { policy maxmemory samples lfuLogFactor lfuDecayTime expiry hz defaultTtl ttlJitter maxEntrySize } } }';
  const changes = {
    SIGTERM: `createNamespace(name: "a", config: { policy: VOLATILE_TTL, maxmemory: "5gb", samples: 9, lfuLogFactor: 0, lfuDecayTime: 3,
      expiry: LAZY, hz: 50, defaultTtl: 60, ttlJitter: 5, maxEntrySize: "2kb" }) { id }`,
    SIGKILL: 'configureNamespace(name: "a", config: { policy: ALLKEYS_LFU }) { id } deleteNamespace(name: "default")',
  };
  let server = await start({ dataDir });
  for (const [signal, change] of Object.entries(changes)) {
    await server.data(`mutation { ${change} }`);
    const before = await server.data(ALL);
    await server.stop(signal as NodeJS.Signals);
    server = await start({ dataDir });
    expect(await server.data(ALL)).toEqual(before);
  }
  expect(codesOf(await server.send('{ get(key: "k") }'))).toEqual(['NAMESPACE_NOT_FOUND']);
  const written = await server.data(
    'mutation { set(namespace: "a", key: "k", value: "v") entry(namespace: "a", key: "k") { expiresAt } }',
  );
  expect(written.entry.expiresAt).not.toBeNull();
});

test('lowering maxmemory answers once the keys fit, or no victim is left', async () => {
  const server = await start();
  await fill(server, 'default', 10_000);
  const lower = async (policy: string) => {
    const query = `mutation { configureNamespace(name: "default", config: { policy: ${policy}, maxmemory: "1mb" }) { stats { keys usedMemory evictedKeys } } }`;
    return (await server.data(query)).configureNamespace.stats;
  };
  expect(await lower('VOLATILE_LRU')).toMatchObject({ keys: 10_000, evictedKeys: 0 });
  const { keys, usedMemory, evictedKeys } = await lower('ALLKEYS_LRU');
  expect(usedMemory).toBeLessThanOrEqual(MIB);
  expect(usedMemory).toBeGreaterThan(0.99 * MIB);
  expect(keys + evictedKeys).toBe(10_000);
});

test('at --memory-ceiling a namespace evicts its own keys or is refused, and never takes from another', async () => {
  const server = await start({ args: ['--memory-ceiling', '4mb'] });
  await server.data('mutation { createNamespace(name: "strict", config: { policy: NOEVICTION }) { id } }');
  await fill(server, 'strict', 500);
  expect(codesOf(await fill(server, 'default', 8000))).toBeUndefined();
  const { errors } = await fill(server, 'strict', 2000);
  expect(errors?.[0]).toMatchObject({
    message: expect.stringContaining('server is full'),
    extensions: { code: 'OUT_OF_MEMORY' },
  });

  const { namespaces } = await server.data('{ namespaces { stats { keys evictedKeys reservedMemory } } }');
  const [evicting, strict] = namespaces.map(({ stats }: { stats: object }) => stats);
  expect(evicting.evictedKeys).toBeGreaterThan(0);
  expect(strict).toMatchObject({ evictedKeys: 0, keys: 2000 - (errors?.length ?? 0) });
  expect(evicting.reservedMemory + strict.reservedMemory).toBeLessThanOrEqual(4 * MIB);

  await server.data('mutation { deleteNamespace(name: "default") }');
  expect(codesOf(await fill(server, 'strict', 2000))).toBeUndefined();
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer, type TestServer } from '../support/server';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

test('a value is set, read and deleted', async () => {
  const read = () => server.data('{ get(key: "k") ttl(key: "k") }');
  expect(await server.data('mutation { set(key: "k", value: "🌊", persist: true) }')).toEqual({ set: true });
  expect(await read()).toEqual({ get: '🌊', ttl: -1 });
  expect(await server.data('mutation { del(keys: ["k", "none"]) }')).toEqual({ del: 1 });
  expect(await read()).toEqual({ get: null, ttl: -2 });
});

test('a key that nobody reads goes at its deadline, and another stays', async () => {
  await server.data(`mutation {
    createNamespace(name: "expiring") { id }
    brief: set(namespace: "expiring", key: "brief", value: "v", ttlMs: 50)
    lasting: set(namespace: "expiring", key: "lasting", value: "v", ttl: 3600)
  }`);

  await expect
    .poll(() => server.data('{ stats(namespace: "expiring") { keys expiredKeys } }'))
    .toEqual({ stats: { keys: 1, expiredKeys: 1 } });
  expect(await server.data('{ getMany(namespace: "expiring", keys: ["brief", "lasting"]) }')).toEqual({
    getMany: [null, 'v'],
  });
});

import type { Redis } from 'iovalkey';
import { runCommand } from '../support/process';
import type { TestServer } from '../support/server';

export const DEADLINE_MS = Date.UTC(2100, 0, 1, 0, 0, 0, 123);

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export function runImport(server: TestServer, url: string, namespace: string, env: Record<string, string> = {}) {
  return runCommand(['import', url, '--namespace', namespace, '--url', server.url], {
    EBB_ADMIN_TOKEN: server.token,
    ...env,
  });
}

export const createNamespace = (server: TestServer, name: string, config: object, backend?: string) =>
  server.data(
    'mutation ($name: String!, $config: NamespaceConfigInput, $backend: String) { createNamespace(name: $name, config: $config, backend: $backend) { id } }',
    { name, config, backend },
  );

/** A small and a large key of each type, each with a deadline and without. */
export async function fillWithEveryType(client: Redis): Promise<void> {
  for (const [size, length] of Object.entries({ small: 3, large: 4500 })) {
    for (const life of ['lasting', 'mortal']) {
      const key = (type: string) => `${type}:${size}:${life} "é😀`;
      const members = ['', '\uFEFF"\\\n\0😀', ...range(length).map((index) => `m${index}`)];
      await client.set(key('string'), Buffer.from(range(length * 200).map((index) => (255 - index) & 255)));
      await client.hset(key('hash'), ...members.flatMap((member) => [member, `${member}!`]));
      await client.rpush(key('list'), ...members, 'm0');
      await client.sadd(key('set'), ...members);
      await client.zadd(key('zset'), ...members.flatMap((member, index) => [(index - 2) / 3, member]));
      if (life === 'lasting') continue;
      for (const type of ['string', 'hash', 'list', 'set', 'zset']) await client.pexpireat(key(type), DEADLINE_MS);
    }
  }
  await client.set('', '');
}

type Contents = Record<string, { value: unknown; deadlineMs: number | null }>;

export async function contentsOfSource(client: Redis): Promise<Contents> {
  const readers: Record<string, (key: string) => Promise<unknown>> = {
    string: async (key) => (await client.getBuffer(key))?.toString('base64'),
    hash: async (key) => Object.entries(await client.hgetall(key)).sort(),
    list: (key) => client.lrange(key, 0, -1),
    set: async (key) => (await client.smembers(key)).sort(),
    zset: async (key) => (await client.zrange(key, 0, -1, 'WITHSCORES')).map((word, at) => (at % 2 ? +word : word)),
  };
  const contents: Contents = {};
  for (const key of await client.keys('*')) {
    const deadlineMs = await client.pexpiretime(key);
    contents[key] = {
      value: await readers[await client.type(key)](key),
      deadlineMs: deadlineMs < 0 ? null : deadlineMs,
    };
  }
  return contents;
}

export async function keysOf(server: TestServer, namespace: string) {
  const keys: { key: string; type: string; expiresAt: string | null }[] = [];
  const query = `query ($namespace: String, $after: String) {
    keys(namespace: $namespace, first: 10000, after: $after) { nodes { key type expiresAt } pageInfo { hasNextPage endCursor } }
  }`;
  for (let after: string | undefined; ; ) {
    const { nodes, pageInfo } = (await server.data(query, { namespace, after })).keys;
    keys.push(...nodes);
    if (!pageInfo.hasNextPage) return keys;
    after = pageInfo.endCursor;
  }
}

export async function contentsOfNamespace(server: TestServer, namespace: string): Promise<Contents> {
  const contents: Contents = {};
  for (const { key, type, expiresAt } of await keysOf(server, namespace)) {
    const read = async (field: string, rest = ')') =>
      (await server.data(`query ($key: String!) { it: ${field}(namespace: "${namespace}", key: $key${rest} }`, { key }))
        .it;
    const readers: Record<string, () => Promise<unknown>> = {
      STRING: () => read('get', ', encoding: BASE64)'),
      HASH: async () => (await read('hgetall', ') { field value }')).map(Object.values).sort(),
      LIST: () => read('lrange'),
      SET: async () => (await read('smembers')).sort(),
      ZSET: async () => (await read('zrange', ') { member score }')).flatMap(Object.values),
    };
    contents[key] = { value: await readers[type](), deadlineMs: expiresAt === null ? null : Date.parse(expiresAt) };
  }
  return contents;
}

import { expect } from 'vitest';
import { type Contents, readContents } from './contents';
import type { NamespaceClient } from './namespace-client';

/** Writes keys of every type, small and large, some with a jittered deadline. Returns what the namespace then holds. */
export async function writeEveryType(client: NamespaceClient): Promise<Contents> {
  await client.write('set', { key: 'text', value: 'a\0😀', tags: ['one', 'two'] });
  await client.write('set', { key: 'jittered', value: 'v', ttl: 100_000, jitter: 50 });
  for (const size of [3, 300]) {
    const names = Array.from({ length: size }, (_, n) => `m${n}`);
    await client.write('rpush', { key: `list:${size}`, values: names });
    await client.write('sadd', { key: `set:${size}`, members: names });
    await client.write('hset', { key: `hash:${size}`, fields: names.map((field) => ({ field, value: field })) });
    await client.write('zadd', { key: `zset:${size}`, members: names.map((member, n) => ({ member, score: n / 3 })) });
    await client.write('expire', { key: `hash:${size}`, ttl: 100_000 });
  }
  const contents = await readContents(client);
  expect(Object.keys(contents)).toHaveLength(10);
  return contents;
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EbbcacheError } from 'ebbcache/client';
import { buildSchema } from 'graphql';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/process';
import { clientOf, outcomesOf, times, useServer } from './support/clients';

const server = useServer();

test('the client has every field that names a key', () => {
  const schema = buildSchema(readFileSync(join(REPOSITORY, 'schema.graphql'), 'utf8'));
  const names = [schema.getQueryType(), schema.getMutationType()]
    .flatMap((type) => Object.values(type?.getFields() ?? {}))
    .filter(({ args }) => args.some(({ name }) => ['key', 'keys', 'entries', 'pattern', 'tags'].includes(name)))
    .map(({ name }) => name);
  expect(names).toContain('zadd');
  expect(Object.keys(clientOf(server()))).toEqual(expect.arrayContaining(names));
});

test('strings', async () => {
  const cache = clientOf(server());
  expect(await cache.get('a')).toBeNull();
  expect(await cache.set('a', '007')).toBe(true);
  expect(await cache.set('a', 'other', { when: 'NX' })).toBe(false);
  expect(await cache.set('a', 'other', { ifValue: '7' })).toBe(false);
  await cache.setMany([
    { key: 'b', value: '' },
    { key: '__proto__', value: '"\\\0😀', ttl: 100 },
  ]);
  expect(await cache.getMany(['a', 'b', '__proto__', 'none'])).toEqual(['007', '', '"\\\0😀', null]);
  expect(await cache.incr('count')).toBe(1);
  expect(await cache.incr('count', { by: -5, ttl: 10 })).toBe(-4);
  expect(await cache.del('a')).toBe(1);
  expect(await cache.del(['a', 'b', 'count'])).toBe(2);
  expect([await cache.exists('a'), await cache.exists('__proto__')]).toEqual([false, true]);
  expect(await cache.stats()).toMatchObject({ namespace: 'default', keys: 1, keysWithTtl: 1 });
});

test('expiry', async () => {
  const cache = clientOf(server());
  const expiresAt = new Date('2099-01-01T00:00:00Z');
  await cache.set('a', '1', { expiresAt });
  await cache.set('a', '2', { keepTtl: true });
  expect(await cache.entry('a')).toEqual({ key: 'a', value: '2', expiresAt: expiresAt.toISOString() });
  expect(await cache.expire('a', { ttl: 3600, when: ['GT'] })).toBe(false);
  expect(await cache.expire('a', { ttlMs: 3_600_000, when: ['XX', 'LT'] })).toBe(true);
  expect(Math.ceil((await cache.ttl('a')) / 600)).toBe(6);
  expect(Math.ceil((await cache.pttl('a')) / 600_000)).toBe(6);
  expect(await cache.persist('a')).toBe(true);
  await cache.set('b', '1', { persist: true });
  await cache.set('c', '1', { ttl: 1000, jitter: 10 });
  expect([await cache.ttl('a'), await cache.ttl('b'), await cache.ttl('none')]).toEqual([-1, -1, -2]);
});

test('hashes', async () => {
  const cache = clientOf(server());
  expect(await cache.hset('h', { a: '1', b: '2', ['__proto__']: '3' })).toBe(3);
  expect(await cache.hdel('h', 'b')).toBe(1);
  expect([await cache.hget('h', 'a'), await cache.hget('h', 'b'), await cache.hlen('h')]).toEqual(['1', null, 2]);
  expect(Object.entries(await cache.hgetall('h')).sort()).toEqual([
    ['__proto__', '3'],
    ['a', '1'],
  ]);
  expect(await cache.hgetall('none')).toEqual({});
});

test('lists', async () => {
  const cache = clientOf(server());
  expect(await cache.rpush('l', ['b', 'c', 'd', 'e'])).toBe(4);
  expect(await cache.lpush('l', 'a')).toBe(5);
  expect(await cache.lrange('l', 1, -2)).toEqual(['b', 'c', 'd']);
  expect([await cache.lpop('l'), await cache.rpop('l'), await cache.lpop('none')]).toEqual(['a', 'e', null]);
  await cache.ltrim('l', 0, 1);
  expect([await cache.lrange('l'), await cache.llen('l')]).toEqual([['b', 'c'], 2]);
});

test('sets', async () => {
  const cache = clientOf(server());
  expect(await cache.sadd('s', ['a', 'b', 'a'])).toBe(2);
  expect(await cache.srem('s', 'a')).toBe(1);
  expect([await cache.smembers('s'), await cache.sismember('s', 'a'), await cache.scard('s')]).toEqual([
    ['b'],
    false,
    1,
  ]);
});

test('sorted sets', async () => {
  const cache = clientOf(server());
  const [ada, bob, cy] = ['ada', 'bob', 'cy'].map((member, index) => ({ member, score: index + 0.5 }));
  expect(await cache.zadd('z', [cy, ada])).toBe(2);
  expect(await cache.zadd('z', bob)).toBe(1);
  expect(await cache.zrange('z')).toEqual([ada, bob, cy]);
  expect(await cache.zrange('z', 0, 1, { rev: true })).toEqual([cy, bob]);
  expect(await cache.zrem('z', 'ada')).toBe(1);
  expect([await cache.zscore('z', 'bob'), await cache.zscore('z', 'ada'), await cache.zcard('z')]).toEqual([
    1.5,
    null,
    2,
  ]);
});

test('tags', async () => {
  const cache = clientOf(server());
  await cache.set('a', '1', { tags: ['x'] });
  await cache.setMany([{ key: 'b', value: '2', tags: ['y'] }]);
  expect(await cache.inspect('a')).toMatchObject({ key: 'a', type: 'STRING', tags: ['x'] });
  expect(await cache.invalidate('x')).toBe(1);
  expect(await cache.invalidate(['x', 'y'])).toBe(1);
  expect(await cache.inspect('b')).toBeNull();
});

test('peek pages through a key, and whyMissing says how it went', async () => {
  const cache = clientOf(server());
  await cache.rpush('list', ['a', 'b', 'c']);
  const page = await cache.peek('list', { first: 2 });
  expect(page).toMatchObject({ info: { type: 'LIST' }, length: 3, members: [{ name: 'a' }, { name: 'b' }] });
  expect(await cache.peek('list', { after: page?.pageInfo.endCursor })).toMatchObject({
    members: [{ name: 'c', value: null, score: null }],
    pageInfo: { hasNextPage: false },
  });
  expect(await cache.whyMissing('list')).toBeNull();
  await cache.del('list');
  expect(await cache.peek('list')).toBeNull();
  expect(await cache.whyMissing('list')).toEqual({ kind: 'DELETED', key: 'list', at: expect.any(String) });
});

test('keys goes through every page', async () => {
  const cache = clientOf(server());
  const wanted = times(2500, (index) => `user:${index}`);
  await cache.setMany([...wanted, 'other'].map((key) => ({ key, value: '' })));
  const found = new Set<string>();
  for await (const key of cache.keys('user:*')) found.add(key);
  expect([...found].sort()).toEqual(wanted.sort());
});

test('a client keeps to its namespace', async () => {
  await server().data('mutation { createNamespace(name: "other") { name } }');
  await clientOf(server(), { namespace: 'other' }).set('a', '1');
  expect(await server().data('{ here: get(key: "a") there: get(namespace: "other", key: "a") }')).toEqual({
    here: null,
    there: '1',
  });
  expect(await outcomesOf([clientOf(server(), { namespace: 'none' }).get('a')])).toEqual(['NAMESPACE_NOT_FOUND']);
});

test("an error has the server's code and words", async () => {
  const cache = clientOf(server());
  await cache.set('a', 'text');
  const error = await cache.incr('a').catch((failure) => failure);
  expect(error).toBeInstanceOf(EbbcacheError);
  expect(error).toMatchObject({ code: 'NOT_AN_INTEGER', message: /integer/, mayHaveApplied: false });
});

test('setMany rejects for an entry that fails, and says that others were written', async () => {
  const cache = clientOf(server());
  const entries = [
    { key: 'bad', value: '', ttl: 0 },
    { key: 'good', value: '1' },
  ];
  await expect(cache.setMany(entries)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', mayHaveApplied: true });
  expect(await cache.get('good')).toBe('1');
});

test.each([
  { ttl: Number.NaN },
  { ttlMs: Number.POSITIVE_INFINITY },
  { expiresAt: new Date('soon') },
  { ttlSeconds: 5 },
])('set with %o stores no key that would never expire', async (options) => {
  const cache = clientOf(server());
  expect(await outcomesOf([cache.set('a', '1', options), cache.exists('a')])).toEqual(['BAD_USER_INPUT', false]);
});

import type { CommandName } from '@ebbcache/commands';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { TestStore } from '../../packages/store/test/support/contract/driver';
import { describeWith } from '../support/requirements';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { infoOf, names, replyOf } from './support/reads';
import { NO_COMMIT, openStore } from './support/stores';

const MIB = 2 ** 20;
const VALUE = 'v'.repeat(MIB);
const ITEMS = names(1000, 1000);
const ALIASES = 60;

const setValue = (store: TestStore) => store.set('k', VALUE);
const pushItems = (store: TestStore) => store.push('k', 'right', ITEMS);
const addMembers = (type: 'HASH' | 'SET' | 'ZSET', payload: string | number) => (store: TestStore) =>
  store.putMembers(
    'k',
    type,
    ITEMS.map((name) => [name, payload]),
  );

const READS: [CommandName, (store: TestStore) => unknown, object?][] = [
  ['get', setValue],
  ['entry', setValue],
  ['claim', setValue],
  ['peek', setValue],
  [
    'getMany',
    (store) => store.setMany(ITEMS.map((value, n) => ({ key: `k${n}`, value }))),
    { keys: ITEMS.map((_, n) => `k${n}`) },
  ],
  ['hget', (store) => store.putMembers('k', 'HASH', [['f', VALUE]]), { field: 'f' }],
  ['hgetall', addMembers('HASH', 'v')],
  ['smembers', addMembers('SET', '')],
  ['zrange', addMembers('ZSET', 1)],
  ['lrange', pushItems],
  ['peek', pushItems, { first: 1000 }],
  ['peek', addMembers('HASH', 'v'), { first: 1000 }],
  [
    'keys',
    (store) => store.setMany(names(25, 8000).map((key) => ({ key, value: '' }))),
    { pattern: 'm*', first: 1000 },
  ],
];

describeWith('replies of a backend', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  let valkey: TestValkey;
  beforeAll(async () => {
    valkey = await startValkey(program);
  });
  afterAll(() => valkey?.stop());

  /** With 500 bystanders. The limit leaves this much free. */
  async function openFilled(
    write: (store: TestStore) => unknown,
    freeBytes: number,
    warmUp?: (store: TestStore) => unknown,
  ) {
    await valkey.client.flushall();
    const { store, settings } = await openStore(valkey.url);
    await store.setMany(names(500).map((name) => ({ key: `bystander:${name}`, value: 'v'.repeat(100) })));
    await write(store);
    // The first use of a script or a command takes memory for good.
    await warmUp?.(store);
    // A connection's buffers shrink some time after a large request, so the reads get a new one.
    await store.close();
    const opened = await openStore(valkey.url, settings);
    const maxmemory = (await opened.store.stats()).usedMemory + freeBytes;
    await opened.store.configure({ ...settings, maxmemory }, NO_COMMIT);
    return { store: opened.store, before: await opened.store.stats() };
  }

  describe.each([
    ['has room', 28 * MIB],
    ['is nearly full', 300_000],
  ])('that %s', (_name, freeBytes) => {
    test.each(READS)('evict nothing under many %s at once (%#)', async (name, write, args) => {
      const read = (store: TestStore) => store.run(name, { key: 'k', ...args });
      const { store, before } = await openFilled(write, freeBytes, read);
      const [first] = await Promise.all([
        read(store),
        ...Array.from({ length: ALIASES }, () => read(store).then(() => store.stats())),
      ]);
      expect(JSON.stringify(first).length).toBeGreaterThan(60_000);
      expect(await store.stats()).toMatchObject({ evictedKeys: before.evictedKeys, keys: before.keys });
    });

    test('evict nothing under many pops at once', async () => {
      const items = names(20, 400_000);
      const { store, before } = await openFilled(
        (filled) => filled.push('k', 'right', items),
        freeBytes,
        (filled) => filled.pop('none', 'left'),
      );
      const popped = await Promise.all(items.map((_, n) => store.pop('k', n % 2 ? 'left' : 'right')));
      expect(popped.map((item) => item.slice(0, 8)).sort()).toEqual(names(20));
      expect((await store.stats()).evictedKeys).toBe(before.evictedKeys);
    });
  });

  test.each(READS.filter(([name]) => name !== 'keys'))(
    'are not fetched by %s for a reply that is full (%#)',
    async (name, write, args) => {
      const { store } = await openFilled(write, 28 * MIB);
      const sentBytes = await infoOf(valkey, 'total_net_output_bytes');
      await expect(store.run(name, { key: 'k', ...args }, { reply: replyOf(500) })).rejects.toMatchObject({
        code: 'TOO_LARGE',
      });
      // The rest is INFO.
      expect((await infoOf(valkey, 'total_net_output_bytes')) - sentBytes).toBeLessThan(50_000);
    },
  );

  test('that are large let a small one pass', async () => {
    const { store } = await openFilled((filled) => filled.set('k', VALUE), 300_000);
    let largeCount = 0;
    const reads = Array.from({ length: 100 }, () => store.get('k').then(() => largeCount++));
    await reads[0];
    await store.get('bystander:m0000000');
    expect(largeCount).toBeLessThan(5);
    await Promise.all(reads);
  });

  test('take one round trip for values like the recent ones', async () => {
    const { store } = await openFilled((filled) => filled.set('k', 'v'.repeat(50_000)), 28 * MIB);
    await store.get('k');
    const reply = replyOf(MIB);
    await valkey.client.config('RESETSTAT');
    for (let count = 0; count < 10; count++) await store.run('get', { key: 'k' }, { reply });
    expect(await valkey.client.info('commandstats')).toContain('cmdstat_evalsha:calls=10,');
    expect(reply.roomBytes).toBe(MIB - 500_000);
  });
});

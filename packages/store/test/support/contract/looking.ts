import type { ContentPage, KeyPage, Prefixes } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { entries, type Member, patientCaller, type SetUp, type TestStore } from './driver';

async function scanAll(store: TestStore, pattern: string, limit: number, prefixes?: Prefixes): Promise<string[]> {
  const keys: string[] = [];
  for (let cursor: string | undefined; ; ) {
    const page: KeyPage = await store.scan(pattern, limit, cursor, prefixes);
    expect(page.keys.length).toBeLessThanOrEqual(limit);
    keys.push(...page.keys.map(({ key }) => key));
    if (!page.hasMore) return [...new Set(keys)].sort();
    cursor = page.cursor;
  }
}

async function peekAll(store: TestStore, key: string, limit: number): Promise<ContentPage[]> {
  const pages = [(await store.peek(key, limit)) as ContentPage];
  for (let [last] = pages; last.hasMore; last = pages[pages.length - 1]) {
    pages.push((await store.peek(key, limit, last.cursor)) as ContentPage);
  }
  return pages;
}

/** Scans, peeks, surveys and stats. */
export function describeLooking(setUp: SetUp): void {
  test('scans by characters and within prefixes, with no page over its limit', async () => {
    const { store } = await setUp();
    await store.setMany([...entries(300), ...['aé', 'a😀', 'abc', 'b*1', 'bx1'].map((key) => ({ key, value: '' }))]);
    expect(await scanAll(store, 'a?', 5)).toEqual(['aé', 'a😀']);
    expect(await scanAll(store, '*1', 5, ['b*'])).toEqual(['b*1']);
    expect(await scanAll(store, '*', 1, ['ab', 'bx'])).toEqual(['abc', 'bx1']);
    expect(await scanAll(store, 'key:*', 2)).toHaveLength(300);
  });

  test('peeks at a string in whole characters', async () => {
    const { store } = await setUp();
    const text = `a${'😀'.repeat(40_000)}`;
    await store.set('k', text);
    const pages = await peekAll(store, 'k', 10);
    expect([pages.length, pages[0].length, pages[0].members]).toEqual([3, 160_001, null]);
    expect(pages.map(({ value }) => value).join('')).toBe(text);
    expect(await store.peek('none', 10)).toBeNull();
  });

  test.each([
    ['HASH', 25, 'v'],
    ['HASH', 25, 'v'.repeat(20_000)],
    ['SET', 700, ''],
    ['ZSET', 25, 1.5],
  ] as const)('peeks at a %s of %d in pages (%#)', async (type, length, payload) => {
    const { store } = await setUp();
    const members = Array.from({ length }, (_, n): Member => [`m${n}`, payload]);
    await store.putMembers('k', type, members);
    const pages = await peekAll(store, 'k', 10);
    expect(pages[0]).toMatchObject({ length, value: null, info: { type } });
    expect(Math.max(...pages.map((page) => page.members?.length ?? 0))).toBe(String(payload).length > 100 ? 4 : 10);
    expect(new Map(pages.flatMap((page) => page.members ?? []))).toEqual(new Map(members));
  });

  test('surveys its keys', async () => {
    const { store, pass } = await setUp();
    await store.setMany([...entries(600, { ttl: 300 }), { key: 'big', value: 'v'.repeat(50_000) }]);
    const surveying = store.survey();
    await pass(50);
    const { keysSeen, isSampled, biggest, ttlBuckets } = await surveying;
    expect([keysSeen, isSampled, biggest[0].key]).toEqual([601, false, 'big']);
    expect(ttlBuckets.filter(({ keys }) => keys > 0)).toMatchObject([
      { upToSeconds: 600, keys: 600 },
      { upToSeconds: null, keys: 1 },
    ]);
  });

  test('counts one hit or miss for each read, and none for writes, inspections and scans', async () => {
    const { store, pass, runtime } = await setUp({ defaultTtl: 1000 });
    const before = await store.stats();
    await store.set('k', 'v', { keepTtl: true });
    await store.incr('n', 1);
    await store.push('list', 'left', ['a', 'b']);
    await Promise.all([store.pop('list', 'left'), store.pop('none', 'left'), store.persist('n'), store.del(['none'])]);
    await Promise.all([store.inspect('k'), store.inspect('none'), scanAll(store, '*', 10)]);
    await Promise.all([store.get('k'), store.entry('k'), store.ttl('k'), store.countMembers('list', 'LIST')]);
    await Promise.all([store.getMany(['n', 'none']), store.entry('none')]);
    const { lease } = await store.claim('refilled', { leaseMs: 10_000, waitMs: 0 });
    const waiting = store.claim('refilled', { leaseMs: 10_000, waitMs: 50 }, patientCaller(runtime));
    await pass(50);
    await waiting;
    await store.set('refilled', 'v', { lease });
    const after = await store.stats();
    expect([after.hits - before.hits, after.misses - before.misses]).toEqual([5, 4]);
    expect(after).toMatchObject({ keys: 4, keysWithTtl: 3, hitRate: 5 / 9 });
    expect([after.ops > before.ops, after.usedMemory > 0, after.maxmemory >> 20]).toEqual([true, true, 256]);
  });
}

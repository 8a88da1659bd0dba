import { expect, test } from 'vitest';
import { atomically, follow } from './calls';
import { entries, type SetUp } from './driver';

export function describeLiveValues(setUp: SetUp): void {
  test('gives live values at once, and after each kind of change', async () => {
    const driver = await setUp();
    const { store } = driver;
    await store.set('a', '1');
    const before = await store.stats();
    const { sees } = await follow(driver, ['a', 'b']);
    await sees('a', { value: '1', expiresAtMs: null });
    await sees('b', { value: null });
    await store.set('b', 'x'.repeat(5000));
    await sees('b', { value: 'x'.repeat(5000) });
    await store.expire('a', { ttl: 500 });
    await sees('a', { value: '1', expiresAtMs: expect.any(Number) });
    await store.persist('a');
    await sees('a', { value: '1', expiresAtMs: null });
    await atomically(store, [['incr', { key: 'a' }]]);
    await sees('a', { value: '2' });
    await store.del(['a']);
    await store.push('a', 'left', ['item']);
    await sees('a', { value: null, expiresAtMs: null });
    await store.expire('b', { ttlMs: 50 });
    await sees('b', { value: null });
    await store.set('b', 'again');
    await sees('b', { value: 'again' });
    await store.flush();
    await sees('b', { value: null });
    expect(await store.stats()).toMatchObject({ hits: before.hits, misses: before.misses });
  });

  test('ends each reader on the latest value', async () => {
    const driver = await setUp();
    const readers = [await follow(driver, ['n']), await follow(driver, ['other', 'n'])];
    for (let count = 0; count < 200; count++) await driver.store.incr('n', 1);
    for (const { sees } of readers) await sees('n', { value: '200' });
  });

  test('gives live values that are many or long', async () => {
    const driver = await setUp();
    const all = entries(300).map((entry, n) => (n % 50 === 0 ? { ...entry, value: 'v'.repeat(2_000_000) } : entry));
    await driver.store.setMany(all);
    const { sees, given } = await follow(
      driver,
      all.map(({ key }) => key),
    );
    await sees('key:299', { value: all[299].value });
    expect(given.map(({ value }) => value?.length)).toEqual(all.map(({ value }) => value.length));
  });

  test('tells of an eviction', async () => {
    const driver = await setUp({ policy: 'VOLATILE_TTL' });
    const { store, settings } = driver;
    await store.setMany(entries(1000));
    await store.set('k', 'v', { ttl: 500 });
    const { sees } = await follow(driver, ['k']);
    await sees('k', { value: 'v' });
    await store.configure({ ...settings, maxmemory: 16_384 }, async () => {});
    const shrunk = store.shrink();
    await sees('k', { value: null });
    await shrunk;
  });

  test('ends live values when it closes', async () => {
    const driver = await setUp();
    const { sees, ended } = await follow(driver, ['k']);
    await sees('k', { value: null });
    await driver.store.close();
    expect(await ended).toMatchObject({ code: 'NAMESPACE_NOT_FOUND' });
  });
}

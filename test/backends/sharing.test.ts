import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { describeWith } from '../support/requirements';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { openStore, PATIENT } from './support/stores';

const WAITING = { leaseMs: 60_000, waitMs: 20_000 };

describeWith('a backend that is shared', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  let valkey: TestValkey;
  beforeAll(async () => {
    valkey = await startValkey(program);
  });
  beforeEach(() => valkey.client.flushall().then(() => {}));
  afterAll(() => valkey?.stop());

  test('gives one lease among the claims of two API nodes, and then the value to all', async () => {
    const stores = [(await openStore(valkey.url)).store, (await openStore(valkey.url)).store];
    const claims = Array.from({ length: 100 }, (_, n) => stores[n % 2].claim('k', WAITING, PATIENT));
    const { lease } = await Promise.race(claims);
    expect(await stores[1].set('k', 'v', { lease })).toBe(true);
    expect((await Promise.all(claims)).filter(({ value }) => value === 'v')).toHaveLength(99);
  });

  test('hands the lease of an API node that has gone to a waiter on another', async () => {
    const [gone, other] = [await openStore(valkey.url), await openStore(valkey.url)];
    const first = await gone.store.claim('k', { leaseMs: 300, waitMs: 0 });
    await gone.store.close();
    const second = await other.store.claim('k', WAITING, PATIENT);
    expect([await other.store.set('k', 'a', first), await other.store.set('k', 'b', second)]).toEqual([false, true]);
  });

  test("answers a waiter with another client's value, which a slow refill does not replace", async () => {
    const { store } = await openStore(valkey.url);
    const { lease } = await store.claim('k', WAITING, PATIENT);
    const waiting = store.claim('k', WAITING, PATIENT);
    await store.exists('k');
    await valkey.client.set('k', 'theirs');
    expect([await waiting, await store.set('k', 'ours', { lease })]).toEqual([{ value: 'theirs', lease: null }, false]);
  });

  test('refuses its waiters when the store closes', async () => {
    const { store, pass } = await openStore(valkey.url);
    await store.claim('k', WAITING, PATIENT);
    const waiting = store.claim('k', WAITING, PATIENT);
    await store.exists('k');
    await pass(1);
    await store.close();
    await expect(waiting).rejects.toMatchObject({ code: 'NAMESPACE_NOT_FOUND' });
  });

  test('holds plain keys, in the database of the URL, and beside them only the log that refills need', async () => {
    const { store } = await openStore(`${valkey.url}/2`);
    await valkey.client.set('elsewhere', 'v');
    await store.set('k', 'v', await store.claim('k', WAITING, PATIENT));
    await store.putMembers('hash', 'HASH', [['a', '1']]);
    const client = valkey.client.duplicate({ db: 2 });
    const seen = [(await client.keys('*')).sort(), await client.get('k'), await client.hgetall('hash')];
    client.disconnect();
    expect([...seen, (await store.stats()).keys]).toEqual([['ebbcache:tag:{log}', 'hash', 'k'], 'v', { a: '1' }, 2]);
    await store.flush();
    expect(await valkey.client.get('elsewhere')).toBe('v');
  });

  test('never falls back on database 0', async () => {
    const { store } = await openStore(`${valkey.url}/99`);
    await expect(store.set('k', 'v')).rejects.toThrow('DB index is out of range');
  });

  test('lists no key that the API cannot show, and lets no caller name a lease', async () => {
    const { store } = await openStore(valkey.url);
    await valkey.client
      .pipeline()
      .set(Buffer.from([0xff]), '')
      .set('k'.repeat(9000), '')
      .xadd('log', '*', 'a', 'b')
      .exec();
    await valkey.client.zadd('sorted', '-inf', 'lowest');
    expect((await store.scan('*', 100)).keys.map(({ key }: { key: string }) => key)).toEqual(['sorted']);
    expect(await store.readMember('sorted', 'ZSET', 'lowest')).toBe(-Number.MAX_VALUE);
    await expect(async () => store.del(['ebbcache:lease:{a}k'])).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    const entries = ['ebbcache:lease:{a}k', 'k'].map((key) => ({ key, value: 'v' }));
    expect(await store.setMany(entries)).toMatchObject([{ code: 'BAD_USER_INPUT' }, true]);
  });

  test('gets the commands of one iteration of the event loop in one write, and reports their rate to every API node', async () => {
    const [{ store }, other] = [await openStore(valkey.url), await openStore(valkey.url)];
    const readCount = async () => Number(/total_reads_processed:(\d+)/.exec(await valkey.client.info())?.[1]);
    const before = await readCount();
    const gets = Array.from({ length: 50 }, () => {
      // Time enough for the server to read each alone, if it came alone.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      return store.get('k');
    });
    await Promise.all(gets);
    expect((await readCount()) - before).toBeLessThan(10);
    const { opsPerSecond, hitRate } = await other.store.stats();
    expect([opsPerSecond > 0, opsPerSecond <= 50, hitRate]).toEqual([true, true, 0]);
  });

  test('is surveyed by a sample when it is large', async () => {
    const { store } = await openStore(valkey.url);
    await valkey.client.mset(Array.from({ length: 30_000 }, (_, n) => [`k${n}`, 'v']).flat());
    const { keysSeen, isSampled, ttlBuckets } = await store.survey();
    expect([keysSeen < 11_000, isSampled, ttlBuckets.at(-1)?.keys]).toEqual([true, true, 30_000]);
  });
});

import { expect, test } from 'vitest';
import { atomically, follow, refused, runRaw, type Step } from './calls';
import { entries, patientCaller, refusal, roughTtl, type SetUp } from './driver';

const LEASE = { leaseMs: 60_000, waitMs: 0 };

export function describeTags(setUp: SetUp): void {
  test('invalidates the keys that have a tag now, and counts them', async () => {
    const { store } = await setUp();
    await store.set('both', 'v', { tags: ['a', 'b', 'a'] });
    await store.set('one', 'v', { tags: ['é {x} "\n'] });
    for (const key of ['retagged', 'untagged', 'deleted']) await store.set(key, 'old', { tags: ['a', 'c'] });
    await store.set('retagged', 'new', { tags: ['c'] });
    await store.set('untagged', 'new');
    await store.del(['deleted']);
    expect((await store.inspect('both')).tags).toEqual(['a', 'b']);
    expect([await store.invalidate(['a', 'b', 'none']), await store.invalidate([])]).toEqual([1, 0]);
    expect(await store.getMany(['both', 'one', 'retagged', 'untagged'])).toEqual([null, 'v', 'new', 'new']);
    expect([await store.invalidate(['é {x} "\n']), await store.exists('one')]).toEqual([1, false]);
    expect((await store.scan('*', 100)).keys.map(({ key }: { key: string }) => key).sort()).toEqual([
      'retagged',
      'untagged',
    ]);
  });

  test('invalidates only within the prefixes of its caller', async () => {
    const { store } = await setUp();
    await store.setMany(['u1:a', 'u2:a'].map((key) => ({ key, value: 'v', tags: ['u1:t'] })));
    expect(await store.invalidate(['u1:t'], ['x', 'u1:'])).toBe(1);
    expect(await store.getMany(['u1:a', 'u2:a'])).toEqual([null, 'v']);
  });

  test('invalidates many keys beside other commands', async () => {
    const { store, pass } = await setUp();
    await store.setMany(entries(5000, { tags: ['many'] }));
    await store.set('few', 'v', { tags: ['few'] });
    const counts = Promise.all([store.invalidate(['many']), store.invalidate(['many']), store.invalidate(['few'])]);
    for (let step = 0; step < 10; step++) await pass(10);
    const [first, second, few] = await counts;
    expect([first + second, few, (await store.stats()).keys]).toEqual([5000, 1, 0]);
  });

  test('treats a value with tags as any other, and keeps them through incr and a change of expiry', async () => {
    const { store } = await setUp();
    const tags = Array.from({ length: 128 }, (_, n) => `t${n}`);
    await store.set('k', '41', { tags, ttl: 500 });
    expect([await store.incr('k', 1), await store.get('k'), await roughTtl(store, 'k')]).toEqual([42, '42', 500]);
    expect(await refusal(() => store.incr('k', Number.MAX_SAFE_INTEGER))).toBe('NOT_AN_INTEGER');
    expect([await store.persist('k'), await store.entry('k')]).toEqual([true, { value: '42', expiresAtMs: null }]);
    expect(await store.expire('k', { ttl: 300, ifValue: '42' })).toBe(true);
    expect([await store.run('getex', { key: 'k', ttl: 200 }), await roughTtl(store, 'k')]).toEqual(['42', 200]);
    expect(await store.peek('k', 10)).toMatchObject({ length: 2, value: '42', info: { type: 'STRING', tags } });
    expect(await store.set('k', 'x', { when: 'NX', tags: ['other'] })).toBe(false);
    expect(await refusal(() => store.push('k', 'left', ['x']))).toBe('WRONG_TYPE');
    expect([await store.invalidate(['other']), await store.invalidate(['t127'])]).toEqual([0, 1]);

    await store.set('k', '007', { tags: ['t'], ttl: 500 });
    expect(await refusal(() => store.incr('k', 1))).toBe('NOT_AN_INTEGER');
    expect(await store.set('k', '', { ifValue: '007', keepTtl: true, tags: ['t'] })).toBe(true);
    expect([await store.get('k'), await roughTtl(store, 'k')]).toEqual(['', 500]);
    expect(await store.run('delIf', { key: 'k', value: '' })).toBe(true);
    await store.set('k', 'é'.repeat(100_000), { tags: ['t'] });
    expect([await store.run('getdel', { key: 'k' }), await store.exists('k')]).toEqual(['é'.repeat(100_000), false]);
  });

  test('counts one hit or miss for a read with tags, and none for the rest', async () => {
    const { store } = await setUp();
    const before = await store.stats();
    await store.setMany(['a', 'b', 'a'].map((key) => ({ key, value: '1', tags: ['t', key] })));
    await store.incr('a', 1);
    await store.inspect('a');
    await store.getMany(['a', 'b']);
    await store.run('getex', { key: 'a', ttl: 100 });
    await store.invalidate(['b', 'none']);
    await store.set('b', 'v', { tags: ['t'], lease: (await store.claim('b', { ...LEASE, tags: ['t'] })).lease });
    await store.claim('b', LEASE);
    expect(await store.stats()).toMatchObject({ hits: before.hits + 4, misses: before.misses + 1 });
  });

  test('gives back bytes that look like a wrapped value', async () => {
    const { store } = await setUp();
    const bytes = Buffer.from('\xffebb\xfe\x00\x01\xc0000000200000000000000.[]inner', 'latin1');
    for (const tags of [[], ['t']]) {
      await store.run('set', { key: 'k', value: bytes.toString('base64'), encoding: 'BASE64', tags });
      expect(await runRaw(store, 'get', { key: 'k', encoding: 'BASE64' })).toEqual(bytes);
    }
  });

  test('stores no refill that began before an invalidation of its tags', async () => {
    const { store, runtime } = await setUp();
    const claim = async (key: string, tags: string[] = []) => (await store.claim(key, { ...LEASE, tags })).lease;
    await store.invalidate(['earlier']);
    const [named, unnamed, other] = [await claim('a', ['t']), await claim('b'), await claim('c', ['earlier'])];
    const waiting = store.claim('a', { leaseMs: 1000, waitMs: 30_000 }, patientCaller(runtime));
    await store.invalidate(['t']);
    expect(await waiting).toEqual({ value: null, lease: expect.any(String) });
    expect(await store.set('a', 'old', { lease: named })).toBe(false);
    expect(await store.set('b', 'old', { lease: unnamed, tags: ['x', 't'] })).toBe(false);
    expect(await store.set('c', 'v', { lease: other, tags: ['earlier'] })).toBe(true);
    expect(await store.set('b', 'new', { lease: await claim('b', ['t']), tags: ['t'] })).toBe(true);
    expect(await store.getMany(['a', 'b', 'c'])).toEqual([null, 'new', 'v']);
  });

  test('refuses a refill with tags once it has forgotten what was invalidated', async () => {
    const { store, pass } = await setUp();
    const { lease } = await store.claim('k', LEASE);
    await store.invalidate(['t']);
    for (let round = 0; round < 3; round++) {
      let count: number | undefined;
      const tags = Array.from({ length: 10_000 }, (_, n) => `${round}:${n}`);
      const done = (async () => (count = await store.invalidate(tags)))();
      while (count === undefined) await Promise.race([done, pass(10)]);
    }
    expect(await store.set('k', 'old', { lease, tags: ['t'] })).toBe(false);
  });

  test('has one caller refresh a value that is due, while all read it', async () => {
    const { store, pass } = await setUp();
    const changes = {
      none: () => undefined,
      expire: (key: string) => store.expire(key, { ttl: 100 }),
      getex: (key: string) => store.run('getex', { key, ttl: 100 }),
      delIf: (key: string) => store.run('delIf', { key, value: '1' }),
      incr: (key: string) => store.incr(key, 1),
      invalidate: (key: string) => store.invalidate([key]),
    };
    for (const key in changes) await store.set(key, '1', { refreshAfter: 1, tags: [key] });
    await store.set('later', '1', { refreshAfter: 1000 });
    await pass(1100);
    expect(await store.claim('later', LEASE)).toEqual({ value: '1', lease: null });
    expect((await store.inspect('later')).refreshAtMs).toEqual(expect.any(Number));
    for (const [key, change] of Object.entries(changes)) {
      const [first, second] = [await store.claim(key, LEASE), await store.claim(key, LEASE)];
      expect([first, second]).toEqual([
        { value: '1', lease: expect.any(String) },
        { value: '1', lease: null },
      ]);
      await change(key);
      expect([key, await store.set(key, 'new', { lease: first.lease })]).toEqual([key, key === 'none']);
    }
    expect(await store.claim('none', LEASE)).toEqual({ value: 'new', lease: null });
  });

  test('takes tags in an atomic operation', async () => {
    const { store } = await setUp();
    const [a, b] = ['{t}a', '{t}b'];
    await store.set(a, '1', { tags: ['x'] });
    const results = await atomically(store, [
      ['incr', { key: a }],
      ['set', { key: b, value: 'v', tags: ['y', 'z'] }],
      ['getMany', { keys: [a, b] }],
      ['inspect', { key: b }],
      ['lpush', { key: b, values: ['x'] }],
    ]);
    expect(results).toEqual([
      2,
      true,
      ['2', 'v'],
      expect.objectContaining({ tags: ['y', 'z'] }),
      refused('WRONG_TYPE'),
    ]);
    expect(await store.invalidate(['x', 'z'])).toBe(2);
  });

  test('invalidates in an atomic operation, or else runs none of it', async () => {
    const { store, isCluster } = await setUp();
    await store.setMany(['{t}a', '{t}b'].map((key) => ({ key, value: 'old', tags: ['x'] })));
    const run = () =>
      atomically(store, [
        ['invalidate', { tags: ['x'] }],
        ['get', { key: '{t}a' }],
        ['set', { key: '{t}a', value: 'new', tags: ['x'] }],
      ]);
    if (isCluster) expect(await refusal(run)).toBe('BAD_USER_INPUT');
    else expect(await run()).toEqual([2, null, true]);
    expect(await store.getMany(['{t}a', '{t}b'])).toEqual(isCluster ? ['old', 'old'] : ['new', null]);
    expect(await store.invalidate(['x'])).toBe(isCluster ? 2 : 1);
  });

  test('ends a lease by the tags of its claim, also one that followed an atomic invalidation', async () => {
    const { store, isCluster } = await setUp();
    const steps: Step[] = [
      ['invalidate', { tags: ['y'] }],
      ['claim', { key: 'k', ...LEASE, tags: ['y'] }],
    ];
    const { lease } = (await atomically(store, steps.slice(isCluster ? 1 : 0))).at(-1) as { lease: string };
    await store.invalidate(['y']);
    expect((await store.claim('k', LEASE)).lease).not.toBeNull();
    expect(await store.set('k', 'old', { lease })).toBe(false);
  });

  test('tells a live reader of an invalidation', async () => {
    const driver = await setUp();
    await driver.store.set('k', 'v', { tags: ['t'] });
    const { sees } = await follow(driver, ['k']);
    await sees('k', { value: 'v' });
    await driver.store.invalidate(['t']);
    await sees('k', { value: null });
  });
}

import { setImmediate } from 'node:timers/promises';
import { randomBelow, seededRandom } from '@ebbcache/engine';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { tagKeyOf } from '../../packages/store/src/valkey/own-keys';
import { atomically, follow, refused } from '../../packages/store/test/support/contract/calls';
import { refusal } from '../../packages/store/test/support/contract/driver';
import { describeWith } from '../support/requirements';
import { eventually, startValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startValkeyCluster } from '../support/valkey-cluster';
import { callsOf, openStore, ownValkey } from './support/stores';

type TestStore = Awaited<ReturnType<typeof openStore>>['store'];

describeWith('a tag that the backend has lost', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  const LOOKS: [string, (store: TestStore) => unknown, unknown][] = [
    ['get', (store) => store.get('k'), null],
    ['getMany', (store) => store.getMany(['k', 'k']), [null, null]],
    ['entry', (store) => store.entry('k'), { value: null, expiresAtMs: null }],
    ['exists', (store) => store.exists('k'), false],
    ['ttl', (store) => store.ttl('k'), -2],
    ['pttl', (store) => store.run('pttl', { key: 'k' }), -2],
    ['touch', (store) => store.run('touch', { keys: ['k', 'colleague', 'k', 'colleague'] }), 2],
    ['touch, in @atomic', (store) => atomically(store, [['touch', { keys: ['k', 'colleague'] }]]), [1]],
    ['countKeys', (store) => store.run('countKeys', { keys: ['k', 'colleague'] }), 1],
    ['expire', (store) => store.run('expire', { key: 'k', ttl: 5 }), false],
    ['strlen', (store) => store.run('strlen', { key: 'k' }), 0],
    ['getrange', (store) => store.run('getrange', { key: 'k', start: 0, stop: -1 }), ''],
    ['append', (store) => store.run('append', { key: 'k', value: 'x' }), 1],
    ['setrange', (store) => store.run('setrange', { key: 'k', value: '', offset: 0 }), 0],
    ['rename', (store) => store.run('rename', { key: 'k', newKey: 'new', mayReplace: true }), null],
    ['getset', (store) => store.run('getset', { key: 'k', value: 'x' }), null],
    ['msetnx', (store) => atomically(store, [['msetnx', { entries: [{ key: 'k', value: 'x' }] }]]), [true]],
    ['inspect', (store) => store.inspect('k'), null],
    ['peek', (store) => store.peek('k', 10), null],
    ['getex', (store) => store.run('getex', { key: 'k', ttl: 5 }), null],
    ['getdel', (store) => store.run('getdel', { key: 'k' }), null],
    ['delIf', (store) => store.run('delIf', { key: 'k', value: '7' }), false],
    ['persist', (store) => store.persist('k'), false],
    ['incr', (store) => store.incr('k', 1), 1],
    ['set NX', (store) => store.set('k', 'v', { when: 'NX' }), true],
    ['set XX, with the tag', (store) => store.set('k', 'v', { when: 'XX', tags: ['t'] }), false],
    ['set ifValue', (store) => store.set('k', 'v', { ifValue: '7' }), false],
    ['claim', (store) => store.claim('k', { tags: ['t'] }), { value: null, lease: expect.any(String) }],
    [
      '@atomic',
      (store) =>
        atomically(store, [
          ['get', { key: 'k' }],
          ['rpush', { key: 'k', values: ['x'] }],
        ]),
      [null, 1],
    ],
  ];

  test('makes its values missing to every command', async () => {
    const { client, url } = await ownValkey(program);
    const { store } = await openStore(url);
    for (const [name, look, expected] of LOOKS) {
      await store.flush();
      await store.set('k', '7', { tags: ['other', 't'], ttl: 100 });
      expect(await client.del(tagKeyOf('t'))).toBe(1);
      await store.set('colleague', 'v', { tags: ['t'] });
      expect([name, await look(store)]).toEqual([name, expected]);
    }
  });

  test('makes them missing to reads while the primary refuses to remove them', async () => {
    const { client, url } = await ownValkey(program);
    const { store } = await openStore(url);
    await store.set('k', '7', { tags: ['t'], ttl: 100 });
    await client.del(tagKeyOf('t'));
    await store.set('colleague', 'v', { tags: ['t'] });
    await client.config('SET', 'min-replicas-to-write', 1);
    const reads = 'get getMany entry exists ttl pttl touch countKeys strlen getrange inspect peek'.split(' ');
    for (const read of reads) {
      const [name, look, expected] = LOOKS.find(([name]) => name === read) as (typeof LOOKS)[number];
      expect([name, await look(store)]).toEqual([name, expected]);
    }
    await expect(atomically(store, [['get', { key: 'k' }]])).rejects.toMatchObject({
      code: 'BACKEND_UNAVAILABLE',
      message: expect.stringContaining('NOREPLICAS'),
    });
    expect(await client.exists('k')).toBe(1);
  });

  test('is found among the most tags, with one hit or miss for each read', async () => {
    const { client, url } = await ownValkey(program);
    const { store } = await openStore(url);
    const tags = Array.from({ length: 127 }, (_, n) => `t${n}`);
    const reads: [(key: string) => unknown, unknown, unknown][] = [
      [(key) => store.run('touch', { keys: [key] }), 1, 0],
      [(key) => store.exists(key), true, false],
      [(key) => store.run('strlen', { key }), 5, 0],
      [(key) => store.run('getrange', { key, start: 1, stop: 2 }), 'al', ''],
      [(key) => store.run('getrange', { key, start: 10, stop: 20 }), '', ''],
      [(key) => store.run('getrange', { key, start: -1, stop: -2 }), '', ''],
    ];
    for (const [read, ifCurrent, ifStale] of reads) {
      await store.setMany(['kept', 'lost'].map((key) => ({ key, value: 'value', tags: [...tags, key] })));
      await client.del(tagKeyOf('lost'));
      const { hits, misses } = await store.stats();
      expect([await read('kept'), await read('lost')]).toEqual([ifCurrent, ifStale]);
      expect(await store.stats()).toMatchObject({ hits: hits + 1, misses: misses + 1 });
    }
  });

  test.each([1, 10, 128])('is not presumed of a key with %i tags that is overwritten during a read', async (length) => {
    const { store } = await openStore((await ownValkey(program)).url);
    const tags = Array.from({ length }, (_, n) => `t${n}`);
    const reads: [() => unknown, unknown][] = [
      [() => store.run('touch', { keys: ['k'] }), 1],
      [() => store.exists('k'), true],
      [() => store.run('strlen', { key: 'k' }), 2],
      [() => store.run('getrange', { key: 'k', start: 0, stop: 0 }), 'v'],
    ];
    for (const [read, expected] of reads) {
      await store.set('k', 'v1', { tags });
      const [answer] = await Promise.all([read(), store.set('k', 'v2')]);
      expect(answer).toBe(expected);
    }
  });

  test('is looked for by an atomic STRLEN in one script, however long the value', async () => {
    const valkey = await ownValkey(program);
    const { store } = await openStore(valkey.url);
    await store.set('k', 'x'.repeat(200_000));
    const measure = () => atomically(store, [['strlen', { key: 'k' }]]);
    await measure();
    const monitor = await valkey.client.monitor();
    const scripts: string[] = [];
    let hasEnded = false;
    monitor.on('monitor', (_time, [command, ...words]: string[]) => {
      if (/^eval/i.test(command) && words.includes('k')) scripts.push(command);
      hasEnded ||= /^echo/i.test(command);
    });
    expect(await measure()).toEqual([200_000]);
    await valkey.client.echo('end');
    await eventually('the monitor has seen every command', () => hasEnded);
    monitor.disconnect();
    expect(scripts).toHaveLength(1);
  });

  test('is looked for by touch with a few scripts, and one access for each key even without NO-TOUCH', async () => {
    const valkey = await ownValkey(program, ['--lfu-log-factor', '0', '--lfu-decay-time', '0']);
    const { client, url } = valkey;
    await client.acl('SETUSER', 'default', '-client|no-touch');
    const { store } = await openStore(url, { policy: 'ALLKEYS_LFU', lfuLogFactor: 0, lfuDecayTime: 0 });
    const tagged = Array.from({ length: 200 }, (_, n) => `k${n}`);
    await store.setMany(tagged.map((key) => ({ key, value: 'v', tags: [key] })));
    await client.multi().set('plain', 'v').set('empty', '').rpush('list', 'a').del(tagKeyOf('k1')).exec();
    const frequencies = () => Promise.all(['k0', 'plain', 'empty', 'list'].map((key) => client.object('FREQ', key)));
    const scripts = async () => (await callsOf(valkey, 'eval')) + (await callsOf(valkey, 'evalsha'));
    const [frequenciesBefore, scriptsBefore] = [await frequencies(), await scripts()];
    expect(await store.run('touch', { keys: [...tagged, 'plain', 'empty', 'list', 'missing'] })).toBe(202);
    expect(await frequencies()).toEqual(frequenciesBefore.map((frequency) => Number(frequency) + 1));
    expect((await scripts()) - scriptsBefore).toBeLessThan(20);
  });

  test('is a miss in the stats, frees the value, and reaches a live reader', async () => {
    const { client, url } = await ownValkey(program);
    const driver = await openStore(url);
    const { store } = driver;
    await store.setMany(['read', 'live'].map((key) => ({ key, value: 'v', tags: ['t'] })));
    const { sees } = await follow(driver, ['live']);
    await sees('live', { value: 'v' });
    const before = await store.stats();
    await client.del(tagKeyOf('t'));
    await store.get('read');
    await sees('live', { value: null });
    expect(await store.stats()).toMatchObject({ hits: before.hits, misses: before.misses + 1, keys: 0 });
  });
});

describeWith('the bookkeeping of tags', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  const names = (count: number) => Array.from({ length: count }, (_, n) => `t${n}`);

  test('refuses a refill whose claim or old value had a tag that was lost and then invalidated', async () => {
    const { client, url } = await ownValkey(program);
    const { store, pass } = await openStore(url);
    await store.set('due', 'v', { tags: ['t'], refreshAfter: 1 });
    await pass(1100);
    const claims = { due: await store.claim('due', {}), missing: await store.claim('missing', { tags: ['t'] }) };
    await client.del(tagKeyOf('t'));
    await store.invalidate(['t']);
    for (const [key, { lease }] of Object.entries(claims)) {
      expect([lease, await store.set(key, 'old', { lease })]).toEqual([expect.any(String), false]);
    }
  });

  test('lasts as long as a lease, and is swept by a node that has met no tag', async () => {
    const { client, url } = await ownValkey(program);
    const first = (await openStore(url)).store;
    const claim = (key: string) => first.claim(key, { tags: [key], leaseMs: 600_000 });
    await claim('held');
    await first.release('released', (await claim('released')).lease);
    await first.close();
    await openStore(url);
    await eventually('one tag is swept', async () => (await client.exists(tagKeyOf('released'))) === 0);
    expect(await client.exists(tagKeyOf('held'))).toBe(1);
  });

  test('is bounded by the bytes of the keys', async () => {
    const { store } = await openStore((await ownValkey(program)).url);
    const longKey = (n: number) => `${n}`.padEnd(8000, '.');
    expect(await refusal(() => store.set(longKey(0), 'v', { tags: names(9) }))).toBe('TOO_LARGE');
    await store.setMany(Array.from({ length: 50 }, (_, n) => ({ key: longKey(n), value: 'v', tags: names(8) })));
    expect(await atomically(store, [['invalidate', { tags: names(8) }]])).toEqual([refused('TOO_LARGE')]);
    expect(await store.invalidate(names(8))).toBe(50);
  });

  test('lets an invalidation that failed midway be sent again', async () => {
    const { client, url } = await ownValkey(program);
    const { store } = await openStore(url);
    await store.set('k', 'v', { tags: ['t'] });
    await client.acl('SETUSER', 'default', 'resetkeys', '~ebbcache:*');
    expect(await refusal(() => store.invalidate(['t']))).toBe('BACKEND_UNAVAILABLE');
    await client.acl('SETUSER', 'default', 'allkeys');
    expect([await store.invalidate(['t']), await client.dbsize()]).toEqual([1, 0]);
  });

  test('gives a value that follows an atomic invalidation a new stamp, which no replica has', async () => {
    const { client, url } = await ownValkey(program);
    const { store } = await openStore(url);
    await store.set('k', 'old', { tags: ['t'] });
    const old = (await client.getBuffer('k')) as Buffer;
    await atomically(store, [
      ['invalidate', { tags: ['t'] }],
      ['set', { key: 'k', value: 'new', tags: ['t'] }],
    ]);
    expect(await store.get('k')).toBe('new');
    await client.set('k', old);
    expect(await store.get('k')).toBeNull();
  });
});

describeWith('what is stored on a backend', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test('is plain without tags, and opens in version 1 of the header', async () => {
    const { client, url } = await ownValkey(program);
    const { store } = await openStore(url);
    await store.set('plain', 'é');
    expect(await client.get('plain')).toBe('é');
    await client.set(
      'k',
      Buffer.from('\xffebb\xfe\x00\x01\xc00000003f4102444800000abcdefghij-_.47mKTaMaEn1L3m5D["t"]value', 'latin1'),
    );
    await client.hset('ebbcache:tag:{47mKTaMaEn1L3m5D}', 'k', 'abcdefghij-_0000000000000k');
    expect(await store.peek('k', 1)).toMatchObject({
      value: 'value',
      info: { tags: ['t'], refreshAtMs: 4102444800000 },
    });
    expect(await store.invalidate(['t'])).toBe(1);
  });
});

for (const [name, start] of Object.entries({ standalone: startValkey, Cluster: startValkeyCluster })) {
  describeWith(`tags on two nodes and a ${name} backend`, VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
    let deployment: Awaited<ReturnType<typeof start>>;
    const primaries = () => ('nodes' in deployment ? deployment.nodes.slice(0, 3) : [deployment]);
    beforeAll(async () => {
      deployment = await start(program);
      // It would take all of the room that the tests leave.
      for (const { client } of primaries()) await client.config('SET', 'repl-backlog-size', '16kb');
    });
    afterAll(() => deployment?.stop());

    test.each([
      ['ALLKEYS_RANDOM', 2],
      ['ALLKEYS_LRU', 3],
      ['NOEVICTION', 1],
    ] as const)('never give a value that is older than an answered invalidation, under %s', async (policy, seed) => {
      const first = await openStore(deployment.url, { policy });
      // The store's own flush frees the memory later, which would raise the limit below.
      for (const { client } of primaries()) await client.flushdb('SYNC');
      const isEvicting = policy !== 'NOEVICTION';
      const before = await first.store.stats();
      const settings = {
        ...first.settings,
        maxmemory: before.usedMemory + (isEvicting ? 2 * primaries().length : 200) * 2 ** 20,
      };
      await first.store.configure(settings, async () => {});
      const nodes = [first.store, (await openStore(deployment.url, settings)).store];

      // Each tag stands for a row of a database. A value holds the versions of the rows that it was computed from.
      const versions = Array(12).fill(0);
      const answered = Array(12).fill(0);
      const rowsOf = (key: number) => [key % 12, (key >> 2) % 12];
      const seen = { hits: 0, stored: 0, refused: 0 };
      const work = async (random: () => number) => {
        const node = () => nodes[randomBelow(random, 2)];
        for (let steps = 0; steps < 250; steps++) {
          const [choice, n] = [random(), randomBelow(random, 40)];
          const [key, rows] = [`k${n}`, rowsOf(n)];
          const tags = rows.map((row) => `row${row}`);
          const oldest = rows.map((row) => answered[row]);
          const check = (value: string | null) => {
            if (value === null) return;
            seen.hits++;
            for (const [index, version] of JSON.parse(value).entries())
              expect(version).toBeGreaterThanOrEqual(oldest[index]);
          };
          if (choice < 0.06) {
            const version = ++versions[rows[0]];
            await node().invalidate([tags[0]]);
            answered[rows[0]] = Math.max(answered[rows[0]], version);
          } else if (choice < 0.2) await node().set(`filler${randomBelow(random, 5000)}`, 'x'.repeat(40_000));
          else if (choice < 0.35) check(await node().get(key));
          else if (choice < 0.4) check(await node().run('getex', { key, ttl: 100 }));
          else if (choice < 0.45) check((await atomically(node(), [['get', { key }]]))[0] as string | null);
          else {
            const { value, lease } = await node().claim(key, { tags: random() < 0.5 ? tags : [] });
            check(value);
            if (!lease) continue;
            const computed = JSON.stringify(rows.map((row) => versions[row]));
            for (let pauses = randomBelow(random, 30); pauses > 0; pauses--) await setImmediate();
            seen[(await node().set(key, computed, { lease, tags })) ? 'stored' : 'refused']++;
          }
        }
      };
      await Promise.all(Array.from({ length: 12 }, (_, worker) => work(seededRandom(seed * 100 + worker))));
      for (const count of Object.values(seen)) expect(count).toBeGreaterThan(10);
      expect((await first.store.stats()).evictedKeys - before.evictedKeys > 100).toBe(isEvicting);
    });

    test('leave nothing behind once their keys have gone or lost them', async () => {
      const { store } = await openStore(deployment.url, { policy: 'NOEVICTION', maxmemory: 200 * 2 ** 20 });
      await store.flush();
      const write = (name: string, more: (n: number) => object) =>
        store.setMany(Array.from({ length: 500 }, (_, n) => ({ key: `${name}${n}`, value: 'v', ...more(n) })));
      const keyCount = async () =>
        (await Promise.all(primaries().map(({ client }) => client.dbsize()))).reduce((sum, size) => sum + size);
      await write('expires', (n) => ({ ttlMs: 50, tags: [`e${n}`, 'shared'] }));
      for (const round of [1, 2]) await write('stays', (n) => ({ tags: [`s${round}:${n}`] }));
      await eventually('only the live tags are left', async () => (await keyCount()) === 1000, 60_000);
      expect((await store.stats()).keys).toBe(500);
      expect(await store.getMany(Array.from({ length: 500 }, (_, n) => `stays${n}`))).toEqual(Array(500).fill('v'));
    });
  });
}

import { readdirSync } from 'node:fs';
import { type CheckedCommand, type Feed, runToEnd, WHOLE_RANGE } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { COMMIT_UNCONFIRMED } from '../../packages/control/src/database/failure';
import { MemoryDatabase } from '../../packages/control/test/memory-database';
import { describeWith } from '../support/requirements';
import { eventually, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { BY_ADMIN, CALLER, fill, inSteps, openMovable, run } from './support/moving';
import { configOf, ownValkey } from './support/stores';

const KEY_COUNT = 3000;
const CLAIM = { key: 'slow', leaseMs: 60_000, waitMs: 0 };

const nextOf = async <T>(feed: Feed<T>) => runToEnd(feed.next());

describeWith('moving a namespace', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  async function start(args: string[] = []) {
    const valkey = await ownValkey(program, args);
    const database = new MemoryDatabase();
    const opened = await openMovable(valkey.url, database);
    const { namespace } = opened;
    await fill(namespace, KEY_COUNT);
    /** Whole, embedded, and taking writes. */
    async function expectStayed(moving: Promise<unknown>, code: string, message: RegExp): Promise<void> {
      await expect(moving).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
      expect([namespace.backend, (await database.findNamespace('default'))?.backend]).toEqual([null, null]);
      expect(await run(namespace, 'set', { key: 'filler:0', value: 'again' })).toBe(true);
      expect((await namespace.store.stats()).keys).toBe(KEY_COUNT);
    }
    return { ...opened, valkey, database, expectStayed };
  }

  test('it keeps its settings but for those of the server, and leaves no file, memory or mark', async () => {
    const { namespaces, namespace, move, valkey, folder, ceiling } = await start(['--maxmemory', '1gb', '--hz', '20']);
    const config = { policy: 'ALLKEYS_LFU', defaultTtl: 1, maxEntrySize: '1kb', persistence: 'AOF' };
    await run(namespace, 'set', { key: 'long', value: 'x'.repeat(5000) });
    await namespaces.configure('default', config, BY_ADMIN);
    const progress: number[] = [];
    await move(() => progress.push(namespace.move?.progress.copiedKeys ?? -1), { persistence: 'NONE' });

    expect(namespace.settings).toMatchObject({ policy: 'ALLKEYS_LFU', defaultTtl: 1, maxmemory: 1024 ** 3, hz: 20 });
    expect(await configOf(valkey, 'maxmemory-policy')).toBe('allkeys-lfu');
    expect([await valkey.client.dbsize(), await valkey.client.ttl('long')]).toEqual([KEY_COUNT + 1, -1]);
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect([progress[0], progress.at(-1), namespace.move]).toEqual([0, KEY_COUNT + 1, undefined]);
    expect(readdirSync(folder)).toEqual([]);
    await eventually('the memory is back', () => ceiling.reservedBytes === 0);
    expect(await move()).toBe(namespace);
  });

  test('costs stay, also those that come meanwhile, and a move that fails leaves no file of them', async () => {
    const { namespaces, namespace, move, folder } = await start();
    const costsOf = (keys: string[]) =>
      Promise.all(keys.map(async (key) => (await run(namespace, 'inspect', { key }))?.costMs));
    await run(namespace, 'set', { key: 'plain', value: 'v', costMs: 0.3 });
    await run(namespace, 'set', { key: 'tagged', value: 'v', costMs: 400, tags: ['a'] });
    const cancelled = move((round) => round === 2 && void namespaces.moves.cancel('default'));
    await expect(cancelled).rejects.toThrow('cancelled');
    expect(readdirSync(folder)).toEqual([]);

    await move((round) => round === 2 && run(namespace, 'set', { key: 'late', value: 'v', costMs: 30 }));
    expect(await costsOf(['plain', 'tagged', 'late', 'filler:0'])).toEqual([0.3, 400, 30, null]);
    expect(await namespace.store.stats()).toMatchObject({ missCostMs: 0 });
    expect(readdirSync(folder)).toEqual([expect.stringMatching(/\.costs$/)]);
  });

  test('tags and refreshAfter stay, and what is invalidated meanwhile does not arrive', async () => {
    const { namespace, move } = await start();
    const value = Buffer.from([0xff, 0, 1]);
    await run(namespace, 'set', { key: 'page', value, tags: ['a', '🌊'], refreshAfter: 500, ttl: 1000 });
    await run(namespace, 'set', { key: 'old', value: 'v', tags: ['b'] });
    const before = await run(namespace, 'inspect', { key: 'page' });
    await move((round) => round === 2 && run(namespace, 'invalidate', { tags: ['b'] }));

    const after = await run(namespace, 'inspect', { key: 'page' });
    expect([after?.tags.toSorted(), after?.expiresAtMs]).toEqual([['a', '🌊'], before?.expiresAtMs]);
    expect(after?.refreshAtMs).toBeGreaterThanOrEqual(Number(before?.refreshAtMs) - 500);
    expect(after?.refreshAtMs).toBeLessThan(Date.now() + 500_500);
    expect(await run(namespace, 'getMany', { keys: ['page', 'old'] })).toEqual([value, null]);
    expect(await run(namespace, 'invalidate', { tags: ['🌊'] })).toBe(1);
    expect(await run(namespace, 'get', { key: 'page' })).toBeNull();
  });

  test('settings that the backend lacks are all named, and the move takes others', async () => {
    const { namespaces, namespace, move, expectStayed } = await start();
    const config = { policy: 'ALLKEYS_ADAPTIVE', expiry: 'TIMER', persistence: 'SNAPSHOT' };
    await namespaces.configure('default', config, BY_ADMIN);
    await expectStayed(move(), 'UNSUPPORTED', /policy ALLKEYS_ADAPTIVE.*expiry TIMER.*persistence SNAPSHOT/);
    expect(namespace.move).toMatchObject({ state: 'FAILED', error: expect.stringContaining('was not moved') });
    await move(undefined, { policy: 'ALLKEYS_LRU', expiry: 'SAMPLED', persistence: 'NONE' });
    expect(namespace.backend).toBe('big');
  });

  test('a backend that holds a key is refused and left alone', async () => {
    const { move, valkey, expectStayed } = await start(['--maxmemory', '1gb']);
    await valkey.client.xadd('theirs', '*', 'a', 'b');
    await expectStayed(move(undefined, { maxmemory: '2gb' }), 'BAD_USER_INPUT', /holds 1 key, .* empty one/);
    expect([await valkey.client.keys('*'), await configOf(valkey, 'maxmemory')]).toEqual([['theirs'], `${1024 ** 3}`]);
  });

  test.each([
    ['refuses', ['--maxmemory', '3mb'], {}],
    ['evicts', ['--maxmemory', '3mb', '--maxmemory-policy', 'allkeys-lru'], {}],
    ['would evict afterwards', [], { maxmemory: '3mb' }],
  ])('a backend that %s is too small, and is emptied again', async (_how, args, patch) => {
    const { namespace, move, valkey, expectStayed } = await start(args);
    await fill(namespace, KEY_COUNT, 'v'.repeat(2000));
    await expectStayed(move(undefined, patch), 'OUT_OF_MEMORY', /do not fit .* 3mb/);
    expect(await valkey.client.dbsize()).toBe(0);
    await move(undefined, { maxmemory: '64mb' });
    expect(await valkey.client.dbsize()).toBe(KEY_COUNT);
  });

  test.each(['kill', 'restart', 'hang', 'flush'] as const)('a %s of the backend fails it, for now', async (fault) => {
    const { namespace, move, valkey, expectStayed } = await start();
    const strike = fault === 'flush' ? () => valkey.client.flushdb() : valkey[fault];
    await expectStayed(
      move((round) => round === 2 && strike()),
      'BACKEND_UNAVAILABLE',
      /^"default" was not moved/,
    );
    await run(namespace, 'del', { keys: [`filler:${KEY_COUNT - 1}`] });
    if (fault === 'hang') valkey.resume();
    else await valkey.restart();
    await move();
    expect(await valkey.client.dbsize()).toBe(KEY_COUNT - 1);
  });

  test('a database that fails leaves it embedded', async () => {
    const { move, valkey, database, expectStayed } = await start();
    database.failure = new Error('The disk is full.');
    await expectStayed(move(), 'STORAGE_FAILED', /disk is full/);
    expect([await valkey.client.dbsize(), await configOf(valkey, 'maxmemory')]).toEqual([0, '0']);
  });

  test.each([true, false])('a commit in doubt refuses all until the database tells (made: %s)', async (isMade) => {
    const { namespace, move, database, valkey, expectStayed } = await start();
    const { updateNamespaceSettings } = database;
    database.updateNamespaceSettings = async (...args) => {
      if (isMade) await updateNamespaceSettings(...args);
      database.updateNamespaceSettings = updateNamespaceSettings;
      database.failure = new Error('It is down.');
      throw new Error(COMMIT_UNCONFIRMED);
    };
    const moving = move();
    await eventually('it is in doubt', () => namespace.traffic.refusal);
    await expect(run(namespace, 'get', { key: 'filler:1' })).rejects.toMatchObject({ code: 'STORAGE_FAILED' });
    database.failure = undefined;
    if (isMade) expect((await moving).backend).toBe('big');
    else await expectStayed(moving, 'STORAGE_FAILED', /database was lost/);
    expect(await run(namespace, 'exists', { key: 'filler:1' })).toBe(true);
    expect(await valkey.client.dbsize()).toBe(isMade ? KEY_COUNT : 0);
  });

  test('it can be cancelled, and meanwhile keeps its backend to itself', async () => {
    const { namespaces, move, valkey, expectStayed } = await start();
    let cancelling: Promise<boolean> | undefined;
    const meddle = async () => {
      await expect(namespaces.create('other', {}, { backend: 'big' })).rejects.toThrow('"default" has begun to move');
      await expect(move(undefined, { hz: 5 })).rejects.toThrow('is moving to "big" already');
      cancelling = namespaces.moves.cancel('default');
    };
    await expectStayed(
      move((round) => round === 2 && meddle()),
      'BAD_USER_INPUT',
      /cancelled/,
    );
    expect([await cancelling, await namespaces.moves.cancel('default')]).toEqual([true, false]);
    expect(await valkey.client.dbsize()).toBe(0);
  });

  test("a colleague's flush and change of settings are kept, and the same move is joined", async () => {
    const { namespaces, namespace, move, valkey } = await start();
    let joined: Promise<unknown> | undefined;
    await move(async (round) => {
      if (round !== 2) return;
      joined = move();
      await namespaces.flush('default', 'colleague');
      await namespaces.configure('default', { samples: 9 }, BY_ADMIN);
      await run(namespace, 'set', { key: 'after', value: 'v' });
    });
    expect([await joined, namespace.settings.samples]).toEqual([namespace, 9]);
    expect(await valkey.client.keys('*')).toEqual(['after']);
  });

  test("a colleague's delete ends it, and leaves nothing on the backend", async () => {
    const { namespaces, move, valkey } = await start();
    let deleting: Promise<void> | undefined;
    const moving = move((round) => {
      if (round === 2) deleting = namespaces.delete('default');
    });
    await expect(moving).rejects.toMatchObject({ code: 'NAMESPACE_NOT_FOUND' });
    await deleting;
    expect(await valkey.client.dbsize()).toBe(0);
  });

  test('a key whose deadline is put off is not lost, though its copy expires before that is known', async () => {
    const { namespace, move, valkey } = await start();
    const members = Array.from({ length: 500 }, (_, index) => `m${index}`);
    const keys = ['string', 'small', 'large'];
    await run(namespace, 'set', { key: 'string', value: 'v', ttl: 1000 });
    await run(namespace, 'sadd', { key: 'small', members: ['a'], ttl: 1000 });
    await run(namespace, 'sadd', { key: 'large', members, ttl: 1000 });
    await move(async (round) => {
      if (round !== 3) return;
      // As their expiry would.
      expect(await valkey.client.del(keys)).toBe(3);
      await run(namespace, 'persist', { key: 'string' });
      await run(namespace, 'expire', { key: 'small', ttl: 5000 });
      await run(namespace, 'sadd', { key: 'small', members: ['b'] });
      await run(namespace, 'expire', { key: 'large', ttl: 5000 });
    });
    const { client } = valkey;
    expect([await client.get('string'), await client.scard('small'), await client.scard('large')]).toEqual([
      'v',
      2,
      500,
    ]);
    expect(await client.ttl('large')).toBeGreaterThan(4000);
  });

  test('writers that outrun the copy wait, and reads of other keys do not', async () => {
    const { namespace, move } = await start();
    const answered: number[] = [];
    const writes: Promise<unknown>[] = [];
    await move(async (round) => {
      if (round !== 1) return;
      for (let index = 0; index < 100; index++) {
        const write = run(namespace, 'set', { key: 'hot', value: String(index).padEnd(100_000) });
        writes.push(write.then(() => answered.push(index)));
      }
      writes.push(run(namespace, 'get', { key: 'hot' }).then((value) => expect(String(value).trim()).toBe('99')));
      expect(await run(namespace, 'exists', { key: 'filler:1' })).toBe(true);
      expect(answered).toEqual([0]);
    });
    await Promise.all(writes);
    expect(String(await run(namespace, 'get', { key: 'hot' })).trim()).toBe('99');
  });

  test('the switch waits for a write that has begun, and a read that has begun starts again', async () => {
    const { namespace, move, valkey } = await start();
    const values = Array.from({ length: 10_000 }, (_, index) => (index === 5000 ? 'x' : 'v'));
    for (const key of ['written', 'read']) await run(namespace, 'rpush', { key, values });
    const begin = (name: 'lrem' | 'lrange', args: object) => {
      const work = namespace.traffic.execute(name, args as never, CALLER) as ReturnType<Feed<unknown>['next']>;
      expect(work.next().done).toBe(false);
      return work;
    };
    const [write, read] = [
      begin('lrem', { key: 'written', value: 'x' }),
      begin('lrange', { key: 'read', ...WHOLE_RANGE }),
    ];
    let roundsOfSwitching = 0;
    await move(async () => {
      if (namespace.move?.state === 'SWITCHING' && ++roundsOfSwitching === 5) expect(await inSteps(write)).toBe(1);
    });
    expect(await valkey.client.llen('written')).toBe(9999);
    expect([...((await inSteps(read)) as Iterable<string>)]).toEqual(values);
  });

  test('commands that come during the switch run on the backend, in order', async () => {
    const { namespace, move, database, valkey } = await start();
    const commit = database.hold();
    const writesBefore = database.writeCount;
    const moving = move();
    await eventually('it commits', () => database.writeCount > writesBefore);
    const push = (value: string) => ({ name: 'rpush', args: { key: 'log', values: [value] }, caller: CALLER });
    const answers = Promise.all([
      run(namespace, 'rpush', { key: 'log', values: ['a'] }),
      runToEnd(namespace.traffic.executeAtomically([push('b'), push('c')] as CheckedCommand[])),
      run(namespace, 'get', { key: 'theirs' }),
    ]);
    // As another node that has seen the commit first.
    await valkey.client.set('theirs', 'new');
    commit();
    await moving;
    expect(await answers).toEqual([1, [2, 3], 'new']);
  });

  test('a lease ends with the switch, and a claim that waits takes over on the backend', async () => {
    const { namespace, move } = await start();
    const { lease } = await run(namespace, 'claim', CLAIM);
    const waiting = run(namespace, 'claim', { ...CLAIM, waitMs: 30_000 });
    await move();
    const taken = await waiting;
    expect(await run(namespace, 'set', { key: 'slow', value: 'stale', lease })).toBe(false);
    expect(await run(namespace, 'set', { key: 'slow', value: 'stale', lease, tags: ['t'] })).toBe(false);
    expect(await run(namespace, 'set', { key: 'slow', value: 'fresh', lease: taken.lease })).toBe(true);
    expect(taken.lease).not.toBeNull();
  });

  test('live values go on', async () => {
    const { namespace, move, valkey } = await start();
    const feed = await run(namespace, 'entries', { keys: ['watched'] });
    await nextOf(feed);
    const afterMove = nextOf(feed);
    await move();
    expect(await afterMove).toMatchObject([{ value: null }]);
    await valkey.client.set('watched', 'v');
    await eventually('it is told', async () => (await nextOf(feed))?.[0].value === 'v');
    feed.close();
  });

  test('key events tell of a gap, and go on', async () => {
    const { namespace, move, valkey } = await start();
    const feed = await run(namespace, 'keyEvents', { pattern: '*' });
    const batches = [await nextOf(feed)];
    await move();
    await valkey.client.set('missed', 'v');
    // One from the store that closes, and one once the backend's events arrive.
    batches.push(await nextOf(feed), await nextOf(feed));
    expect(batches.map((batch) => batch?.gap)).toEqual([false, true, true]);
    await run(namespace, 'set', { key: 'seen', value: 'v' });
    await eventually('it is told', async () => (await nextOf(feed))?.events.some(({ key }) => key === 'seen'));
    feed.close();
  });
});

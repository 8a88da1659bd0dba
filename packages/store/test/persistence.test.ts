import { existsSync, mkdirSync, rmdirSync, statSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { type EmbeddedStore, MemoryAccount, Scheduler } from '../src';
import { RecordFile } from '../src/persistence/record-file';
import { machine } from './support/embedded';

const ALL = { start: 0, stop: -1 };
const KEEPING = ['WARM_RESTART', 'SNAPSHOT', 'AOF'] as const;
const MODES = ['NONE', ...KEEPING] as const;
const entries = (count: number, extra = {}) =>
  Array.from({ length: count }, (_, n) => ({ key: `key:${n}`, value: 'v'.repeat(200), ...extra }));
const keysOf = (store: EmbeddedStore) =>
  store
    .scan('*', 100)
    .keys.map(({ key }) => key)
    .sort();

function spyOnSync() {
  const spy = vi.spyOn(RecordFile.prototype, 'sync');
  onTestFinished(() => spy.mockRestore());
  return spy;
}

describe.each(KEEPING)('across a clean stop, %s', (persistence) => {
  test('keeps every type and deadline, and drops what expired meanwhile', async () => {
    const { open, runtime } = machine();
    const first = await open({ persistence });
    const many = Array.from({ length: 20_000 }, (_, n) => [`m${n}`, n / 3] as const);
    first.store.set('text', 'a\0😀', { ttl: 100, jitter: 50 });
    first.store.set('brief', 'v', { ttl: 1 });
    first.store.push('list', 'left', ['a', 'b']);
    for (const half of [many.slice(0, 10_000), many.slice(10_000)]) first.store.putMembers('sorted', 'ZSET', half);
    first.store.expire('sorted', { ttl: 200 });
    const before = ['text', 'list', 'sorted'].map((key) => first.store.inspect(key));
    await first.close();
    runtime.advance(5000);

    const { store } = await open({ persistence });
    expect(store.stats().keys).toBe(3);
    expect(['text', 'list', 'sorted'].map((key) => store.inspect(key))).toEqual(before);
    expect([store.get('text'), store.pop('list', 'left')]).toEqual(['a\0😀', 'b']);
    expect(store.readMembers('sorted', 'ZSET', ALL)).toEqual(many);
  });

  test.each(['ALLKEYS_LRU', 'ALLKEYS_LFU'] as const)('keeps the keys that were read hot for %s', async (policy) => {
    const { open } = machine();
    const first = await open({ persistence });
    const hot = entries(50).map(({ key }) => key);
    first.store.setMany(entries(1000));
    for (let round = 0; round < 20; round++) first.store.getMany(hot);
    await first.close();
    const { store } = await open({ persistence, policy, maxmemory: 100_000 });
    expect(store.stats().usedMemory).toBeLessThanOrEqual(100_000);
    expect(store.getMany(hot)).not.toContain(null);
  });

  test('evicts on loading only what the policy allows', async () => {
    const { open } = machine();
    const first = await open({ persistence });
    first.store.setMany([...entries(1000, { ttl: 100 }), ...entries(500)]);
    await first.close();
    const { store } = await open({ persistence, policy: 'VOLATILE_LRU', maxmemory: 16_384 });
    expect(store.stats()).toMatchObject({ keys: 500, keysWithTtl: 0 });
  });

  test("comes back under the server's ceiling", async () => {
    const { open } = machine();
    const first = await open({ persistence });
    first.store.setMany(entries(10_000));
    await first.close();
    const { store, ceiling } = await open({ persistence }, new MemoryAccount(1_500_000));
    expect(ceiling.reservedBytes).toBeLessThanOrEqual(1_500_000);
    expect(store.stats().keys).toBeGreaterThan(3000);
  });
});

describe('after a crash', () => {
  test('WARM_RESTART is empty, also if it had loaded a snapshot', async () => {
    const { open, extensions } = machine();
    const first = await open();
    first.store.set('k', 'v');
    await first.close();
    expect([(await open()).store.get('k'), extensions()]).toEqual(['v', []]);
    expect((await open()).store.get('k')).toBeNull();
  });

  test('SNAPSHOT is as it was at the last save, which comes a minute after a change', async () => {
    const { open, runtime, until, path } = machine();
    const { store } = await open({ persistence: 'SNAPSHOT' });
    store.set('saved', 'v');
    runtime.advance(59_000);
    expect(existsSync(path('snapshot.draft')) || existsSync(path('snapshot'))).toBe(false);
    runtime.advance(2100);
    await until(() => existsSync(path('snapshot')));
    store.set('lost', 'v');
    expect(keysOf((await open({ persistence: 'SNAPSHOT' })).store)).toEqual(['saved']);
  });

  test('AOF has every answered write, and no key that was deleted, evicted or seen expired', async () => {
    const { open, runtime } = machine();
    const { store } = await open({ persistence: 'AOF', maxmemory: 16_384, expiry: 'LAZY' });
    store.setMany(entries(200));
    store.del(['key:199']);
    store.push('list', 'right', ['old']);
    store.expire('list', { ttl: 1 });
    runtime.advance(1001);
    store.push('list', 'right', ['new']);
    const before = keysOf(store);
    const restarted = (await open({ persistence: 'AOF' })).store;
    expect(keysOf(restarted)).toEqual(before);
    expect(restarted.readMembers('list', 'LIST', ALL)).toEqual([['new', '']]);
  });

  test('AOF expires nothing until the replay ends, and logs what it drops then', async () => {
    const { open, runtime } = machine();
    const { store } = await open({ persistence: 'AOF' });
    store.incr('count', 1, 1);
    store.incr('count', 1);
    store.persist('count');
    store.push('list', 'right', ['old']);
    store.expire('list', { ttl: 1 });
    runtime.dropTimers();
    runtime.advance(5000);
    (await open({ persistence: 'AOF' })).store.push('list', 'right', ['new']);
    const third = (await open({ persistence: 'AOF' })).store;
    expect([third.get('count'), third.ttl('count'), third.countMembers('list', 'LIST')]).toEqual(['2', -1, 1]);
  });

  test.each(['SNAPSHOT', 'AOF'] as const)(
    'a flush under %s holds, also one that came during a save',
    async (persistence) => {
      const { open, settled, until, path, extensions } = machine();
      const { store } = await open({ persistence });
      store.setMany(entries(2000));
      const saving = store.save();
      await until(() => extensions().some((name) => name.endsWith('draft') && statSync(path(name)).size > 0));
      await settled(store.flush());
      await settled(saving);
      expect((await open({ persistence })).store.stats().keys).toBe(0);
    },
  );
});

test('a save that follows a flush keeps its file, also if it shares a run with an earlier save', async () => {
  const { open, settled, until, path } = machine();
  const { store } = await open({ persistence: 'SNAPSHOT' });
  store.setMany(entries(2000));
  const running = store.save();
  await until(() => existsSync(path('snapshot.draft')));
  const waiting = [store.save(), store.flush()];
  store.set('after', 'v');
  await settled(Promise.all([running, ...waiting, store.save()]));
  expect(keysOf((await open({ persistence: 'SNAPSHOT' })).store)).toEqual(['after']);
});

describe('the log', () => {
  test('finishes a rewrite while a large write comes before each of its steps', async () => {
    const { open, settled } = machine();
    const { store } = await open({ persistence: 'AOF' });
    store.setMany(entries(200));
    const maxWrites = 100;
    let writes = 0;
    const { finish } = Scheduler.prototype;
    const spy = vi.spyOn(Scheduler.prototype, 'finish').mockImplementation(function (this: Scheduler, step) {
      return finish.call(this, () => {
        if (writes++ < maxWrites) store.set('large', 'v'.repeat(140_000));
        return step();
      });
    });
    await settled(store.save()).finally(() => spy.mockRestore());
    expect(writes).toBeLessThan(maxWrites);
  });

  test('rewrites itself once it has doubled, beside writes', async () => {
    const { open, runtime, until, path } = machine();
    const { store } = await open({ persistence: 'AOF' });
    for (let round = 0; round < 10; round++) store.setMany(entries(500));
    const { ino, size } = statSync(path('aof'));
    runtime.advance(100);
    let pushes = 0;
    await until(() => {
      store.push('list', 'right', [String(pushes++)]);
      return statSync(path('aof')).ino !== ino;
    });
    expect(statSync(path('aof')).size).toBeLessThan(size / 2);
    const restarted = (await open({ persistence: 'AOF' })).store;
    expect([restarted.stats().keys, restarted.countMembers('list', 'LIST')]).toEqual([501, pushes]);
  });

  test('answers at once under EVERYSEC, and under ALWAYS after a sync', async () => {
    const { open } = machine();
    const { store, configure } = await open({ persistence: 'AOF' });
    expect(store.set('a', 'v')).toBe(true);
    await configure({ fsync: 'ALWAYS' });
    const answers = [store.set('a', 'w'), store.incr('n', 1)];
    expect(answers).toEqual([expect.any(Promise), expect.any(Promise)]);
    expect(await Promise.all(answers)).toEqual([true, 1]);
  });

  test('is synced each second under EVERYSEC, also at hz 1 after a tick that came late', async () => {
    const { open, runtime, settled } = machine();
    const { store } = await open({ persistence: 'AOF', hz: 1 });
    const sync = spyOnSync().mockResolvedValue();
    store.set('k', 'v');
    runtime.after(1000, () => runtime.spend(5));
    for (const seconds of [1, 2, 3]) {
      runtime.advance(1010);
      await settled(undefined);
      expect(sync).toHaveBeenCalledTimes(seconds);
    }
  });

  test('that could not be synced refuses writes until a rewrite has replaced it', async () => {
    const { open, runtime, until, settled, path } = machine();
    const { store } = await open({ persistence: 'AOF', fsync: 'ALWAYS' });
    const { ino } = statSync(path('aof'));
    spyOnSync().mockRejectedValueOnce(new Error('EIO'));
    await expect(store.incr('count', 1)).rejects.toMatchObject({ code: 'STORAGE_FAILED' });
    expect(() => store.incr('count', 1)).toThrow('Cannot sync the log');
    expect(store.get('count')).toBe('1');
    runtime.advance(100);
    await until(() => statSync(path('aof')).ino !== ino);
    expect(await settled(store.incr('count', 1))).toBe(2);
    expect((await open({ persistence: 'AOF' })).store.get('count')).toBe('2');
  });

  test('that cannot be made refuses writes until it can', async () => {
    const { open, runtime, until, path, logged } = machine();
    mkdirSync(path('recency'));
    const { store } = await open({ persistence: 'AOF' });
    expect(() => store.set('k', 'v')).toThrow(expect.objectContaining({ code: 'STORAGE_FAILED' }));
    expect([store.get('k'), logged.length]).toEqual([null, 1]);
    rmdirSync(path('recency'));
    runtime.advance(6000);
    await until(() => existsSync(path('aof')));
    expect(store.set('k', 'v')).toBe(true);
  });
});

describe('a change of mode', () => {
  const FILES = { NONE: [], WARM_RESTART: [], SNAPSHOT: ['snapshot'], AOF: ['aof'] };
  const changes = MODES.flatMap((from) => MODES.filter((to) => to !== from).map((to) => [from, to] as const));

  test.each(changes)('from %s to %s has both files when it commits, and then only the new', async (from, to) => {
    const { open, extensions, settled } = machine();
    const first = await open({ persistence: from });
    first.store.set('before', 'v');
    if (from === 'SNAPSHOT') await settled(first.store.save());
    await first.configure({ persistence: to }, async () => {
      expect(extensions().sort()).toEqual([...FILES[from], ...FILES[to]].sort());
      first.store.set('during', 'v');
    });
    expect(extensions()).toEqual(FILES[to]);
    const afterCrash = { NONE: [], WARM_RESTART: [], SNAPSHOT: ['before'], AOF: ['before', 'during'] };
    expect(keysOf((await open({ persistence: to })).store)).toEqual(afterCrash[to]);
  });

  test('that cannot be committed leaves the old mode running', async () => {
    const { open, extensions } = machine();
    const { store, configure } = await open({ persistence: 'AOF' });
    await expect(configure({ persistence: 'SNAPSHOT' }, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
    store.set('k', 'v');
    expect([extensions(), (await open({ persistence: 'AOF' })).store.get('k')]).toEqual([['aof'], 'v']);
  });
});

test.each(['NONE', 'WARM_RESTART'] as const)('save is unsupported under %s', async (persistence) => {
  const { store } = await machine().open({ persistence });
  await expect(store.save()).rejects.toMatchObject({ code: 'UNSUPPORTED' });
});

test('destroying a namespace during a save leaves no file', async () => {
  const { open, settled, extensions, until } = machine();
  const { store } = await open({ persistence: 'AOF' });
  store.setMany(entries(2000));
  const saving = store.save().catch(() => {});
  await until(() => extensions().length > 1);
  await settled(Promise.all([store.destroy(), saving]));
  expect(extensions()).toEqual([]);
});

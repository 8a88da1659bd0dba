import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { ATOMIC_LIMITS, type CheckedCommand, type CommandName, INTERNAL_CALLER, runToEnd } from '@ebbcache/commands';
import { seededRandom } from '@ebbcache/engine';
import { expect, test, vi } from 'vitest';
import { decoded } from '../../commands/test/support/shorthand';
import type { EmbeddedStore } from '../src';
import { machine } from './support/embedded';

const { touchedMembers, readBytes } = ATOMIC_LIMITS;
const ALL = { start: 0, stop: -1 };
const names = (count: number) => Array.from({ length: count }, (_, n) => `m${n}`);
const tooLarge = (limit: number) =>
  expect.objectContaining({ code: 'TOO_LARGE', message: expect.stringContaining(String(limit)) });

function atomically(store: EmbeddedStore, ...commands: [CommandName, object][]) {
  const checked = commands.map(([name, args]) => ({ name, args, caller: INTERNAL_CALLER }) as CheckedCommand);
  const answer = runToEnd(store.executeAtomically(checked));
  return answer instanceof Promise ? answer : decoded(answer);
}

test('the commands see one instant, and a refused one undoes no other', async () => {
  const { open, runtime } = machine();
  const { store } = await open();
  let nowMs = runtime.nowMs();
  vi.spyOn(runtime, 'nowMs').mockImplementation(() => (nowMs += 10));
  expect(
    atomically(store, ['set', { key: 'k', value: 'v', ttlMs: 1 }], ['llen', { key: 'k' }], ['pttl', { key: 'k' }]),
  ).toEqual([true, expect.objectContaining({ code: 'WRONG_TYPE' }), 1]);
});

test.each<[CommandName, object]>([
  ['lrange', { key: 'list', ...ALL }],
  ['lrem', { key: 'list', value: 'm0' }],
  ['lrem', { key: 'list', value: 'm0', count: -1 }],
  ['ltrim', { key: 'list', start: 1, stop: 0 }],
  ['zrangebyscore', { key: 'sorted' }],
  ['zremrangebyrank', { key: 'sorted', ...ALL }],
  ['invalidate', { tags: ['t'] }],
])('%s %j may touch as many members as the limit, and no more', async (name, args) => {
  const { store } = await machine().open();
  const members = names(touchedMembers);
  store.push('one', 'right', ['a']);
  store.push('list', 'right', members);
  store.run('zadd', { key: 'sorted', members: members.map((member) => ({ member, score: 1 })) });
  store.setMany(members.map((key) => ({ key, value: '', tags: ['t'] })));
  const { usedMemory } = store.stats();
  expect(atomically(store, ['lrange', { key: 'one', ...ALL }], [name, args])[1]).toEqual(tooLarge(touchedMembers));
  expect(store.stats().usedMemory).toBe(usedMemory);
  expect(atomically(store, [name, args])[0]).not.toBeInstanceOf(Error);
});

test('the command that would read too much changes nothing', async () => {
  const { store } = await machine().open();
  store.set('big', 'v'.repeat(readBytes / 2 + 1));
  store.set('small', 'v');
  const [, ...rest] = atomically(store, ['get', { key: 'big' }], ['getdel', { key: 'big' }], ['get', { key: 'small' }]);
  expect([...rest, store.exists('big')]).toEqual([tooLarge(readBytes), 'v', true]);
});

test('it waits, whole, for a long lrem of a list that it writes', async () => {
  const { store } = await machine().open();
  store.push('list', 'right', names(5000));
  const lrem = store.sliced('lrem', { key: 'list', value: 'm2500' });
  lrem.next();
  const answer = atomically(store, ['incr', { key: 'n', by: 1 }], ['rpush', { key: 'list', values: ['a'] }]);
  expect(store.exists('n')).toBe(false);
  runToEnd(lrem);
  expect(await answer).toEqual([1, 5000]);
});

test('a disk that refuses writes refuses the whole, unless it only reads', async () => {
  const { open, path } = machine();
  mkdirSync(path('recency'));
  const { store } = await open({ persistence: 'AOF' });
  expect(() => atomically(store, ['get', { key: 'k' }], ['incr', { key: 'k', by: 1 }])).toThrow(
    expect.objectContaining({ code: 'STORAGE_FAILED' }),
  );
  expect(store.stats().misses).toBe(0);
  expect(atomically(store, ['get', { key: 'k' }])).toEqual([null]);
});

test('a log that ends anywhere within it has none of its writes', async () => {
  const { open, path } = machine();
  const { store } = await open({ persistence: 'AOF' });
  const { size } = statSync(path('aof'));
  atomically(
    store,
    ['incr', { key: 'a', by: 1 }],
    ['claim', { key: 'c', leaseMs: 10, waitMs: 0 }],
    ['del', { keys: ['d'] }],
    ['rpush', { key: 'b', values: ['x'] }],
  );
  const log = readFileSync(path('aof'));
  for (let length = log.length; length > size; length -= 9) {
    writeFileSync(path('aof'), log.subarray(0, length));
    expect((await open({ persistence: 'AOF' })).store.stats().keys).toBe(length === log.length ? 2 : 0);
  }
});

test.each(['SNAPSHOT', 'AOF'] as const)(
  'a save beside transfers holds no half of one under %s',
  async (persistence) => {
    const { open, runtime, settled } = machine();
    const { store } = await open({ persistence });
    const accounts = names(2000);
    store.setMany(accounts.map((key) => ({ key, value: '0' })));
    const random = seededRandom(1);
    const anyAccount = () => accounts[Math.floor(random() * accounts.length)];
    let transfers = 0;
    // The scheduler reads this clock between the steps of a save.
    const clock = vi.spyOn(runtime, 'monotonicMs').mockImplementation(() => {
      transfers++;
      atomically(
        store,
        ['incr', { key: anyAccount(), by: -transfers }],
        ['incr', { key: anyAccount(), by: transfers }],
      );
      return 0;
    });
    await settled(store.save());
    clock.mockRestore();
    const balances: number[] = (await open({ persistence })).store.getMany(accounts).map(Number);
    expect(balances.filter((balance) => balance !== 0).length).toBeGreaterThan(50);
    expect(balances.reduce((sum, balance) => sum + balance)).toBe(0);
  },
);

import { abandon, runToEnd, type Sliced } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { MemoryAccount } from '../src';
import { inChunks, range, refusalOf, setUp } from './support/harness';

const SIZE = 12_000;
const ITEMS = range(0, SIZE).map((n) => String(n % 3));
const KEPT = ITEMS.filter((item) => item !== '1');
const LREM = { key: 'k', value: '1' };

function withList(ceiling?: MemoryAccount) {
  const { engine } = setUp({}, { ceiling });
  const log = engine.records.newBuffer();
  engine.keyspace.observers.add(log);
  inChunks(ITEMS, (chunk) => engine.push('k', 'right', chunk));
  function afterCrash() {
    const copy = setUp().engine;
    copy.records.replay(log.contents());
    return copy;
  }
  return { engine, afterCrash };
}

function takeSteps(work: Sliced<unknown>, count: number) {
  for (const _step of range(0, count)) expect(work.next().done).toBe(false);
}

test('a long lrem takes many steps, and shows to reads and in the log only at its end', () => {
  const { engine, afterCrash } = withList();
  const work = engine.sliced('lrem', LREM);
  takeSteps(work, 15);
  for (const seen of [engine, afterCrash()]) expect(seen.run('lrange', { key: 'k' })).toEqual(ITEMS);
  expect(runToEnd(work)).toBe(SIZE / 3);
  for (const seen of [engine, afterCrash()]) expect(seen.run('lrange', { key: 'k' })).toEqual(KEPT);
});

test("the list's other writers wait for it", async () => {
  const { engine } = withList();
  const work = engine.sliced('lrem', LREM);
  takeSteps(work, 1);
  const waiting = [engine.push('k', 'right', ['1']), engine.pop('k', 'left'), engine.run('lrem', LREM)];
  expect(engine.countMembers('k', 'LIST')).toBe(SIZE);
  runToEnd(work);
  expect(await Promise.all(waiting)).toEqual([KEPT.length + 1, '0', 1]);
});

test.each([1, 15])('one that is abandoned after %i steps changes nothing, and lets them go on', async (steps) => {
  const { engine } = withList();
  const work = engine.sliced('lrem', LREM);
  takeSteps(work, steps);
  const push = engine.push('k', 'right', ['1']);
  abandon(work);
  expect(await push).toBe(SIZE + 1);
});

test.each(['del', 'flush'])('it starts again after a %s', (how) => {
  const { engine } = withList();
  const work = engine.sliced('lrem', LREM);
  takeSteps(work, 15);
  if (how === 'del') engine.del(['k']);
  else engine.flush();
  engine.push('k', 'right', ['1', '2']);
  expect([runToEnd(work), engine.run('lrange', { key: 'k' })]).toEqual([1, ['2']]);
});

test('a full server refuses the copy, and still removes near an end', () => {
  const ceiling = new MemoryAccount(10_000_000);
  const { engine } = withList(ceiling);
  ceiling.add(ceiling.headroomBytes);
  expect(refusalOf(() => engine.run('lrem', LREM)).code).toBe('OUT_OF_MEMORY');
  expect(engine.countMembers('k', 'LIST')).toBe(SIZE);
  expect(engine.run('lrem', { ...LREM, count: -2 })).toBe(2);
});

test('a long range removal takes effect in its first step, and its members can come back before they are freed', () => {
  const { engine, afterCrash } = withList();
  const members = range(0, SIZE).map((n) => [`m${n}`, n] as const);
  inChunks(members, (chunk) => engine.putMembers('z', 'ZSET', chunk));
  const work = engine.sliced('zremrangebyscore', { key: 'z', min: 2, max: SIZE - 2 });
  takeSteps(work, 1);
  const last = members[SIZE - 2];
  expect(engine.run('zmscore', { key: 'z', members: ['m1', last[0]] })).toEqual([1, null]);
  expect(engine.removeMembers('z', 'ZSET', [last[0]])).toBe(0);
  expect(engine.putMembers('z', 'ZSET', [last])).toBe(1);
  expect(engine.run('zrank', { key: 'z', member: last[0] })).toBe(2);
  expect(runToEnd(work)).toBe(SIZE - 3);
  const left = [...members.slice(0, 2), ...members.slice(-2)];
  for (const seen of [engine, afterCrash()]) expect(seen.run('zrange', { key: 'z' })).toEqual(left);
});

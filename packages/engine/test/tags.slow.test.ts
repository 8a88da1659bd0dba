import { expect, test } from 'vitest';
import { seededRandom } from '../src';
import { COST, fill, keyNumber, range, refusalOf, setUp, survivors, type TestEngine, VALUE } from './support/harness';
import { runOn } from './support/workload';

const invalidate = (engine: TestEngine, tags: string[], prefixes = ['']) =>
  runOn(engine, ['invalidate', tags, prefixes]);
const tagsOf = (engine: TestEngine, key: string) => engine.inspect(key)?.tags;

test('invalidate removes each key that has one of the tags, and counts it once', () => {
  const { engine, clock } = setUp();
  engine.set('both', '1', { tags: ['a', 'b', 'a'] });
  engine.set('b', '1', { tags: ['b'] });
  engine.set('other', '1', { tags: ['c', ''] });
  engine.set('expired', '1', { tags: ['a'], ttlMs: 5 });
  expect(tagsOf(engine, 'both')).toEqual(['a', 'b']);
  clock.advance(6);
  expect(invalidate(engine, ['a', 'b', 'unknown'])).toBe(2);
  expect(engine.getMany(['both', 'b', 'other'])).toEqual([null, null, '1']);
  expect(invalidate(engine, [''])).toBe(1);
  expect(engine.stats()).toMatchObject({ usedMemory: 0, reservedMemory: 0, expiredKeys: 1 });
});

test('set replaces the tags, and other writes keep them', () => {
  const { engine } = setUp();
  engine.set('n', '9', { tags: ['old'] });
  engine.set('n', '9', { tags: ['new'] });
  engine.incr('n', 1);
  engine.expire('n', { ttl: 5 });
  engine.persist('n');
  expect([invalidate(engine, ['old']), tagsOf(engine, 'n')]).toEqual([0, ['new']]);
  engine.set('n', '1', { keepTtl: true });
  expect([invalidate(engine, ['new']), tagsOf(engine, 'n')]).toEqual([0, []]);
});

test('under prefixes, invalidate reaches only those keys', () => {
  const { engine } = setUp();
  for (const key of ['u1:a', 'u2:a', 'u1:b', 'u3:a']) engine.set(key, '1', { tags: ['t'] });
  expect(invalidate(engine, ['t'], ['u1:', 'u3:'])).toBe(3);
  expect(engine.exists('u2:a')).toBe(true);
});

test('tags count against maxmemory', () => {
  const { engine } = setUp({ maxmemory: 200 * COST, policy: 'NOEVICTION' });
  fill(engine, 0, 200);
  expect(refusalOf(() => engine.set(keyNumber(0), VALUE, { tags: ['t'] })).code).toBe('OUT_OF_MEMORY');
  expect(tagsOf(engine, keyNumber(0))).toEqual([]);
  engine.del([keyNumber(1)]);
  engine.set(keyNumber(0), VALUE, { tags: ['t'] });
  expect(engine.inspect(keyNumber(0))?.bytes).toBeGreaterThan(COST + 64);
});

test.each([
  [{ tags: range(0, 129).map(String) }, 'TOO_LARGE', '128'],
  [{ tags: ['t'.repeat(8193)] }, 'TOO_LARGE', '8192'],
  [{ tags: ['\ud800'] }, 'BAD_USER_INPUT', 'surrogate'],
  [{ refreshAfter: 0 }, 'BAD_USER_INPUT', 'refreshAfter'],
])('a bad annotation is refused, and changes nothing (%#)', (options, code, words) => {
  const { engine } = setUp();
  engine.set('key', 'old', { tags: range(0, 128).map(String) });
  expect(refusalOf(() => engine.set('key', 'new', options))).toMatchObject({
    code,
    message: expect.stringContaining(words),
  });
  expect([engine.get('key'), tagsOf(engine, 'key')?.length]).toEqual(['old', 128]);
});

test.each([1, 2, 3])('an invalidation beside writes removes all that were there, and ends (seed %i)', (seed) => {
  const { engine } = setUp();
  const random = seededRandom(seed);
  fill(engine, 0, 3000, { tags: ['shared', 'other'] });
  const sweeps = [
    engine.sliced('invalidate', { tags: ['shared'] }),
    engine.sliced('invalidate', { tags: ['other'] }, { prefixes: [keyNumber(1000).slice(0, -3)] }),
  ];
  let next = 3000;
  while (sweeps.map((sweep) => !sweep.next().done).includes(true)) {
    fill(engine, next, next + 40, { tags: ['shared'] });
    next += 40;
    engine.del(range(0, 10).map(() => keyNumber(Math.floor(random() ** 3 * next))));
  }
  expect(survivors(engine, 0, 3000)).toBe(0);
  expect(survivors(engine, 3000, next)).toBeGreaterThan((next - 3000) * 0.8);
});

test('a flush ends an invalidation that is under way', () => {
  const { engine } = setUp();
  fill(engine, 0, 2000, { tags: ['t'] });
  const sweep = engine.sliced('invalidate', { tags: ['t'] });
  expect([sweep.next().done, sweep.next().done]).toEqual([false, false]);
  engine.flush();
  fill(engine, 0, 5, { tags: ['t'] });
  while (!sweep.next().done);
  expect(survivors(engine, 0, 5)).toBe(5);
});

test('after a million tagged keys are evicted, the tag index is empty', { timeout: 120_000 }, () => {
  const { engine } = setUp({ maxmemory: 1024 * 1024 });
  for (let n = 0; n < 1_000_000; n++) engine.set(keyNumber(n), 'v', { tags: ['all', `own:${n}`] });
  fill(engine, 1_000_000, 1_050_000);
  const { tables } = engine.keyspace.annotations;
  expect(engine.stats().evictedKeys).toBeGreaterThanOrEqual(1_000_000);
  expect(
    tables.map(({ count, records, arena }) => count + records.sizeBytes + arena.liveBytes + arena.freeBytes),
  ).toEqual([0, 0]);
  expect(invalidate(engine, ['all'])).toBe(0);
});

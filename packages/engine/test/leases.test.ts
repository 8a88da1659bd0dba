import { expect, test } from 'vitest';
import { COST, fill, keyNumber, range, refusalOf, setUp, type TestEngine, VALUE } from './support/harness';
import { runOn } from './support/workload';

const LEASE = { leaseMs: 1000 };
const BUSY = { value: null, lease: null };
const invalidate = (engine: TestEngine, tags: string[], prefixes = ['']) =>
  runOn(engine, ['invalidate', tags, prefixes]);

test('one claim of a missing key gets the lease, and its refill lands once', () => {
  const { engine } = setUp();
  const { value, lease } = engine.claim('key', LEASE);
  expect([value, typeof lease, engine.claim('key', LEASE)]).toEqual([null, 'string', BUSY]);
  expect(engine.set('key', 'wrong', { lease: 'another' })).toBe(false);
  expect([engine.set('key', 'new', { lease }), engine.set('key', 'again', { lease })]).toEqual([true, false]);
  expect(engine.claim('key', LEASE)).toEqual({ value: 'new', lease: null });
  expect(engine.stats()).toMatchObject({ hits: 1, misses: 2 });
});

test.each<[string, (context: ReturnType<typeof setUp>, lease: string) => unknown]>([
  ['a timeout', ({ clock }) => clock.advance(1000)],
  ['release', ({ engine }, lease) => engine.release('key', lease)],
  ['del of the missing key', ({ engine }) => engine.del(['key'])],
  ['a flush', ({ engine }) => engine.flush()],
  ["an invalidation of the claim's tag", ({ engine }) => invalidate(engine, ['claimed'])],
  ["an invalidation of the refill's tag", ({ engine }) => invalidate(engine, ['stored'])],
  ['a set that leaves no key', ({ engine }) => engine.set('key', '1', { expiresAt: 1 })],
  ['a set', ({ engine, clock }) => engine.set('key', '1', { ttlMs: 1 }) && clock.advance(2)],
  ['a push', ({ engine }) => engine.push('key', 'left', ['a']) && engine.pop('key', 'left')],
])('after %s the refill does not land, and the next claim gets a lease', (_name, event) => {
  const context = setUp();
  const { engine } = context;
  const lease = engine.claim('key', { ...LEASE, tags: ['claimed'] }).lease as string;
  event(context, lease);
  expect(engine.set('key', 'stale', { lease, tags: ['stored'] })).toBe(false);
  expect(engine.stats().usedMemory).toBe(0);
  const next = engine.claim('key', LEASE);
  expect([next.value, engine.release('key', lease)]).toEqual([null, false]);
  expect(engine.set('key', 'fresh', { lease: next.lease, tags: ['stored'] })).toBe(true);
  expect(next.lease).toEqual(expect.any(String));
});

test('an invalidation before the claim, of other tags or under other prefixes leaves the lease', () => {
  const { engine } = setUp();
  engine.claim('keeps the record open', LEASE);
  invalidate(engine, ['t']);
  const { lease } = engine.claim('u1:key', { ...LEASE, tags: ['t'] });
  invalidate(engine, ['other']);
  invalidate(engine, ['t'], ['u2:']);
  expect(engine.set('u1:key', 'new', { lease, tags: ['t'] })).toBe(true);
});

test('a refill that is older than the record of invalidations does not land if it has tags', () => {
  const { engine } = setUp();
  const [tagged, plain] = ['tagged', 'plain'].map((key) => engine.claim(key, LEASE).lease);
  invalidate(engine, ['t']);
  for (const batch of range(0, 10))
    invalidate(
      engine,
      range(0, 5000).map((n) => `${batch}:${n}`),
    );
  const recent = engine.claim('recent', LEASE).lease;
  expect(engine.set('tagged', '1', { lease: tagged, tags: ['t'] })).toBe(false);
  expect(engine.set('plain', '1', { lease: plain })).toBe(true);
  expect(engine.set('recent', '1', { lease: recent, tags: ['t'] })).toBe(true);
});

test('past refreshAfter, one claim gets a lease and all get the old value', () => {
  const { engine, clock } = setUp();
  engine.set('key', '1', { refreshAfter: 10, ttlMs: 10_500 });
  engine.incr('key', 1);
  clock.advance(9999);
  expect(engine.claim('key', LEASE)).toEqual({ value: '2', lease: null });
  clock.advance(1);
  const first = engine.claim('key', LEASE);
  expect([first, engine.claim('key', LEASE)]).toEqual([
    { value: '2', lease: expect.any(String) },
    { value: '2', lease: null },
  ]);
  clock.advance(501);
  expect([engine.claim('key', LEASE), engine.set('key', 'new', { lease: first.lease })]).toEqual([BUSY, true]);
});

test.each<[string, (engine: TestEngine) => unknown]>([
  ["an invalidation of the old value's tag", (engine) => invalidate(engine, ['old'])],
  ['an expire in the past', (engine) => engine.expire('key', { ttl: -1 })],
])('%s ends a refresh', (_name, event) => {
  const { engine, clock } = setUp();
  engine.set('key', 'old', { refreshAfter: 1, tags: ['old'] });
  clock.advance(1000);
  const { lease } = engine.claim('key', LEASE);
  event(engine);
  expect([lease, engine.set('key', 'stale', { lease }), engine.get('key')]).toEqual([expect.any(String), false, null]);
});

test('leases count in usedMemory until they time out, with nobody asking', () => {
  const { engine, clock } = setUp({ expiry: 'LAZY' });
  for (const n of range(0, 100)) engine.claim(keyNumber(n), { leaseMs: n < 50 ? 10 : 20 });
  const { usedMemory } = engine.stats();
  expect(usedMemory).toBeGreaterThan(100 * 100);
  for (const leftBytes of [usedMemory / 2, 0]) {
    clock.advance(10);
    while (engine.memoryStep());
    expect(engine.stats().usedMemory).toBe(leftBytes);
  }
});

test('a lease evicts or is refused as a write is, and its refill reuses its room', () => {
  const { engine, configure } = setUp({ maxmemory: 100 * COST });
  fill(engine, 0, 100);
  const { lease } = engine.claim(keyNumber(100), LEASE);
  const { evictedKeys, usedMemory } = engine.stats();
  expect([evictedKeys, usedMemory <= 100 * COST]).toEqual([2, true]);
  configure({ policy: 'NOEVICTION' });
  expect(refusalOf(() => engine.claim('another', LEASE)).code).toBe('OUT_OF_MEMORY');
  expect(engine.set(keyNumber(100), VALUE, { lease })).toBe(true);
});

test('with no room for a lease, a claim still gives the old value', () => {
  const { engine, clock, configure } = setUp({ policy: 'NOEVICTION' });
  engine.set('key', 'old', { refreshAfter: 1 });
  configure({ maxmemory: engine.stats().usedMemory });
  clock.advance(1000);
  expect(engine.claim('key', LEASE)).toEqual({ value: 'old', lease: null });
});

test('claims past a limit, or of another type, are refused', () => {
  const { engine } = setUp();
  engine.push('list', 'left', ['a']);
  const codeOf = (key: string, leaseMs: number) => refusalOf(() => engine.claim(key, { leaseMs })).code;
  expect([codeOf('list', 1), codeOf('key', 0), codeOf('key', 600_001)]).toEqual([
    'WRONG_TYPE',
    'BAD_USER_INPUT',
    'TOO_LARGE',
  ]);
  const flood = () => range(0, 5000).map((n) => engine.claim(String(n).padEnd(8000), LEASE));
  expect(refusalOf(flood).message).toContain('32 MiB');
});

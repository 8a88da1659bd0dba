import { describe, expect, test } from 'vitest';
import { COST, DAY_MS, fill, keyNumber, range, refusalOf, START_MS, setUp, type TestEngine } from './support/harness';

describe('deadlines', () => {
  test('a key lives through its deadline and not past it', () => {
    const { engine, clock } = setUp();
    engine.set('k', 'v', { ttlMs: 100 });
    clock.advance(100);
    expect([engine.get('k'), engine.pttl('k')]).toEqual(['v', 0]);
    clock.advance(1);
    expect([engine.get('k'), engine.pttl('k'), engine.stats().expiredKeys]).toEqual([null, -2, 1]);
  });

  test.each([
    [499, 0],
    [500, 1],
    [1499, 1],
    [1500, 2],
  ])('%i ms is a ttl of %i', (ttlMs, seconds) => {
    const { engine } = setUp();
    engine.set('k', 'v', { ttlMs });
    expect(engine.ttl('k')).toBe(seconds);
  });

  test.each<[string, (engine: TestEngine) => unknown, unknown]>([
    ['exists', (engine) => engine.exists('k'), false],
    ['inspect', (engine) => engine.inspect('k'), null],
    ['scan', (engine) => engine.scan('*', 10).keys, []],
    ['del', (engine) => engine.del(['k']), 0],
    ['expire', (engine) => engine.expire('k', { ttl: 10 }), false],
    ['persist', (engine) => engine.persist('k'), false],
    ['incr', (engine) => [engine.incr('k', 1), engine.ttl('k')], [1, -1]],
    ['keepTtl', (engine) => [engine.set('k', 'v', { keepTtl: true }), engine.ttl('k')], [true, -1]],
    ['XX', (engine) => engine.set('k', 'v', { when: 'XX' }), false],
  ])('%s does not see an expired key', (_name, command, expected) => {
    const { engine, clock } = setUp({ expiry: 'LAZY' });
    engine.set('k', '41', { ttl: 1 });
    clock.advance(1001);
    expect(command(engine)).toEqual(expected);
    expect(engine.stats().expiredKeys).toBe(1);
  });

  test('a deadline that is not in the future leaves no key, and counts as an expiry', () => {
    const { engine } = setUp();
    engine.set('a', 'v');
    engine.set('b', 'v');
    expect([engine.set('a', 'w', { expiresAt: START_MS }), engine.expire('b', { ttl: -1 })]).toEqual([true, true]);
    expect(engine.stats()).toMatchObject({ keys: 0, expiredKeys: 2 });
  });

  test.each([2 ** 31 + 5, 2 ** 32 + 5, 3000 * 365 * DAY_MS])('nothing wraps at %i ms', (ttlMs) => {
    const { engine, clock } = setUp();
    engine.set('k', 'v', { ttlMs });
    clock.advance(ttlMs - 1);
    expect(engine.pttl('k')).toBe(1);
    clock.advance(2);
    expect(engine.get('k')).toBeNull();
  });

  test.each([
    ['NX', true, false, false],
    ['XX', false, true, true],
    ['GT', false, false, true],
    ['LT', true, true, false],
  ] as const)('expire %s: with no expiry %s, to sooner %s, to later %s', (condition, ...expected) => {
    const { engine } = setUp();
    engine.set('none', 'v');
    engine.set('sooner', 'v', { ttl: 100 });
    engine.set('later', 'v', { ttl: 10 });
    expect(['none', 'sooner', 'later'].map((key) => engine.expire(key, { ttl: 50, when: [condition] }))).toEqual(
      expected,
    );
  });

  test.each([{}, { ttl: 1, ttlMs: 1 }, { ttl: 1, when: ['NX', 'XX'] }, { ttl: 1, when: ['GT', 'LT'] }] as const)(
    'expire refuses %j',
    (options) => expect(refusalOf(() => setUp().engine.expire('k', options)).code).toBe('BAD_USER_INPUT'),
  );
});

describe('the default TTL and jitter', () => {
  test('the default goes to a new key or a set that names no expiry', () => {
    const { engine } = setUp({ defaultTtl: 60 });
    engine.set('plain', 'v');
    engine.set('kept', 'v', { keepTtl: true });
    engine.incr('count', 1);
    engine.set('forever', '1', { persist: true });
    engine.set('forever', '2', { keepTtl: true });
    engine.incr('forever', 1);
    expect(['plain', 'kept', 'count', 'forever'].map((key) => engine.ttl(key))).toEqual([60, 60, 60, -1]);
  });

  test.each([{ ttl: 10 }, { ttlMs: 10_000 }, {}])('jitter spreads %j to the millisecond', (options) => {
    const { engine } = setUp({ defaultTtl: 10, ttlJitter: 2 });
    fill(engine, 0, 2000, options);
    const spans = range(0, 2000).map((n) => engine.pttl(keyNumber(n)));
    expect(Math.min(...spans)).toBeGreaterThanOrEqual(10_000);
    expect(Math.max(...spans)).toBeLessThanOrEqual(12_000);
    expect(new Set(spans).size).toBeGreaterThan(1100);
  });

  test('jitter leaves expiresAt and expire alone, and a write can switch it off', () => {
    const { engine } = setUp({ ttlJitter: 1000 });
    engine.set('at', 'v', { expiresAt: START_MS + 5000 });
    engine.set('off', 'v', { ttl: 5, jitter: 0 });
    engine.set('later', 'v');
    engine.expire('later', { ttl: 5 });
    expect(['at', 'off', 'later'].map((key) => engine.pttl(key))).toEqual([5000, 5000, 5000]);
  });
});

describe('background expiry', () => {
  const tick = (engine: TestEngine) => {
    let steps = 1;
    while (engine.expiryStep()) steps++;
    return steps;
  };

  test('one tick reclaims a mass of expired keys, 20 a step', () => {
    const { engine, clock } = setUp();
    fill(engine, 0, 5000, { ttl: 1 });
    fill(engine, 5000, 5100);
    clock.advance(1001);
    expect(engine.stats().unreclaimedMemory).toBe(5000 * COST);
    expect(tick(engine)).toBe(251);
    expect(engine.stats()).toMatchObject({ keys: 100, expiredKeys: 5000, unreclaimedMemory: 0 });
  });

  test('a tick stops once about a quarter or less of what it sees is expired', () => {
    const { engine, clock } = setUp();
    fill(engine, 0, 500, { ttl: 1 });
    fill(engine, 500, 10_000, { ttl: 1000 });
    clock.advance(1001);
    expect(tick(engine)).toBe(1);
    expect(engine.stats().unreclaimedMemory / (500 * COST)).toBeCloseTo(1, 0);
  });

  test('LAZY does nothing until the mode changes', () => {
    const { engine, clock, configure } = setUp({ expiry: 'LAZY' });
    fill(engine, 0, 100, { ttl: 1 });
    clock.advance(1001);
    tick(engine);
    expect(engine.stats().keys).toBe(100);
    configure({ expiry: 'SAMPLED' });
    tick(engine);
    expect(engine.stats()).toMatchObject({ keys: 0, usedMemory: 0, reservedMemory: 0 });
  });
});

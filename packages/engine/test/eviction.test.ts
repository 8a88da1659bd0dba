import { describe, expect, test } from 'vitest';
import type { EvictionPolicyName } from '../src';
import { POLICIES } from '../src/eviction/policies';
import { COST, DAY_MS, fill, keyNumber, range, refusalOf, setUp, survivors, VALUE } from './support/harness';

const ALL = Object.keys(POLICIES) as EvictionPolicyName[];
const EVICTING = ALL.filter((policy) => policy !== 'NOEVICTION');
const VOLATILE = ALL.filter((policy) => policy.startsWith('VOLATILE'));
const HOUR = { ttl: 3600 };

describe('making room', () => {
  test.each(EVICTING.filter((policy) => policy !== 'ALLKEYS_ADAPTIVE'))(
    '%s frees what a write needs and no more',
    (policy) => {
      const { engine } = setUp({ policy, maxmemory: 100 * COST });
      fill(engine, 0, 300, HOUR);
      expect(engine.stats()).toMatchObject({ keys: 100, evictedKeys: 200, usedMemory: 100 * COST });
    },
  );

  test.each(EVICTING)('%s never evicts the key being written', (policy) => {
    const { engine } = setUp({ policy, maxmemory: 100 * COST, samples: 1 });
    for (const own of [0, 50, 99]) {
      engine.flush();
      fill(engine, 0, 100, HOUR);
      const value = 'x'.repeat(96 * COST);
      engine.set(keyNumber(own), value, { keepTtl: true });
      expect([engine.get(keyNumber(own)) === value, engine.ttl(keyNumber(own))]).toEqual([true, 3600]);
    }
  });

  test.each(ALL)('%s takes expired keys first, even with no background work', (policy) => {
    const { engine, clock } = setUp({ policy, maxmemory: 100 * COST, expiry: 'LAZY' });
    fill(engine, 0, 50);
    fill(engine, 50, 100, { ttl: 1 });
    clock.advance(2000);
    fill(engine, 100, 150);
    expect(engine.stats()).toMatchObject({ keys: 100, expiredKeys: 50, evictedKeys: 0, rejectedWrites: 0 });
  });

  test.each(VOLATILE)('%s spares keys with no expiry, then refuses', (policy) => {
    const { engine } = setUp({ policy, maxmemory: 100 * COST });
    fill(engine, 0, 50, HOUR);
    fill(engine, 50, 150);
    expect(survivors(engine, 50, 150)).toBe(100);
    expect(refusalOf(() => fill(engine, 150, 151, HOUR)).message).toContain('no key has an expiry');
  });

  test.each([
    ['NOEVICTION', 1, 'the policy is NOEVICTION'],
    ['ALLKEYS_LRU', 100 * COST, 'the value exceeds maxmemory'],
    ['VOLATILE_LRU', 20 * COST, 'too little for VOLATILE_LRU'],
  ] as const)('under %s a write that cannot fit evicts nothing', (policy, valueBytes, reason) => {
    const { engine } = setUp({ policy, maxmemory: 100 * COST });
    fill(engine, 0, 10, HOUR);
    fill(engine, 10, 100);
    const { code, message } = refusalOf(() => engine.set('big', 'x'.repeat(valueBytes)));
    expect(code).toBe('OUT_OF_MEMORY');
    expect(message).toMatch(/^OOM command not allowed when used memory > 'maxmemory'/);
    expect(message).toContain(reason);
    expect(engine.stats()).toMatchObject({ keys: 100, evictedKeys: 0, rejectedWrites: 1 });
  });

  test('all that does not grow works far above the limit', () => {
    const { engine, configure } = setUp({ policy: 'NOEVICTION' });
    fill(engine, 0, 100);
    configure({ maxmemory: 10 * COST });
    const key = keyNumber(0);
    expect(engine.shrinkStep()).toBe(false);
    expect([engine.set(key, VALUE), engine.expire(key, HOUR), engine.persist(key)]).toEqual([true, true, true]);
    expect([engine.set(key, 'short'), engine.get(key), engine.del([key])]).toEqual([true, 'short', 1]);
  });

  test('a lowered limit is reached in steps, and meanwhile a write pays only for itself', () => {
    const { engine, configure } = setUp();
    fill(engine, 0, 100);
    configure({ maxmemory: 40 * COST });
    fill(engine, 100, 101);
    expect(engine.stats()).toMatchObject({ keys: 100, evictedKeys: 1 });
    while (engine.shrinkStep());
    expect(engine.stats().usedMemory).toBe(40 * COST);
  });
});

describe('who goes', () => {
  test.each(['ALLKEYS_LRU', 'VOLATILE_LRU'] as const)('%s orders accesses within one millisecond', (policy) => {
    const { engine } = setUp({ policy, maxmemory: 1000 * COST });
    fill(engine, 0, 1000, HOUR);
    for (const n of range(0, 500)) engine.get(keyNumber(n));
    fill(engine, 1000, 1250, HOUR);
    expect(survivors(engine, 0, 500)).toBeGreaterThan(495);
  });

  test('more samples come closer to exact LRU', () => {
    const [few, many] = [1, 64].map((samples) => {
      const { engine } = setUp({ samples, maxmemory: 1000 * COST });
      fill(engine, 0, 1500);
      return survivors(engine, 0, 500);
    });
    expect(few).toBeGreaterThan(250);
    expect(many).toBeLessThan(25);
  });

  test.each(['ALLKEYS_LFU', 'VOLATILE_LFU'] as const)('%s keeps the often used through a scan', (policy) => {
    const { engine } = setUp({ policy, maxmemory: 1000 * COST });
    fill(engine, 0, 100, HOUR);
    for (const n of range(0, 2000)) engine.get(keyNumber(n % 100));
    fill(engine, 100, 10_000, HOUR);
    expect(survivors(engine, 0, 100)).toBe(100);
    // Among equal counters the longest idle goes.
    expect(survivors(engine, 100, 7000)).toBeLessThan(5);
  });

  test('VOLATILE_TTL takes the nearest deadlines', () => {
    const { engine } = setUp({ policy: 'VOLATILE_TTL', maxmemory: 1000 * COST });
    for (const n of range(0, 1000)) fill(engine, n, n + 1, { ttl: 2000 - n });
    fill(engine, 1000, 1250);
    expect(survivors(engine, 0, 500)).toBeGreaterThan(495);
  });

  test.each(['ALLKEYS_RANDOM', 'VOLATILE_RANDOM'] as const)('%s takes old and new alike', (policy) => {
    const { engine, configure } = setUp({ policy });
    fill(engine, 0, 8000, HOUR);
    configure({ maxmemory: 4000 * COST });
    while (engine.shrinkStep());
    for (const quarter of range(0, 4)) {
      expect(Math.abs(survivors(engine, quarter * 2000, quarter * 2000 + 2000) - 1000)).toBeLessThan(80);
    }
  });

  test.each(['read', 'persisted', 'deleted'])('a pooled candidate that was just %s is safe', (event) => {
    const { engine } = setUp({ policy: 'VOLATILE_LRU', samples: 64, maxmemory: 60 * COST });
    fill(engine, 0, 61, HOUR);
    const next = keyNumber(1);
    if (event === 'read') engine.get(next);
    else if (event === 'persisted') engine.persist(next);
    else engine.set(next, engine.del([next]) ? VALUE : '', HOUR);
    fill(engine, 61, 62, HOUR);
    expect([survivors(engine, 1, 2), survivors(engine, 2, 3), survivors(engine, 3, 62)]).toEqual([1, 0, 59]);
  });

  test('a change of policy loses no history', () => {
    const { engine, configure } = setUp({ policy: 'ALLKEYS_RANDOM', maxmemory: 1000 * COST });
    fill(engine, 0, 1000);
    for (const n of range(0, 2000)) engine.get(keyNumber(n % 100));
    configure({ policy: 'ALLKEYS_LFU' });
    fill(engine, 1000, 4000);
    expect(survivors(engine, 0, 100)).toBe(100);
  });
});

describe('the recency clock', () => {
  test.each([2 ** 24 * 1000, 2 ** 31, 2 ** 32, 40 * 365 * DAY_MS])('does not wrap after %i ms', (gapMs) => {
    const { engine, clock } = setUp({ samples: 64, maxmemory: 3 * COST });
    fill(engine, 0, 1);
    clock.advance(gapMs - 10);
    fill(engine, 1, 2);
    clock.advance(20);
    fill(engine, 2, 3);
    expect(range(0, 3).map((n) => engine.inspect(keyNumber(n))?.idleMs)).toEqual([gapMs + 10, 20, 0]);
    fill(engine, 3, 5);
    expect(survivors(engine, 2, 5)).toBe(3);
  });

  test('ignores a wall clock that is set back', () => {
    const { engine, clock } = setUp();
    engine.set('k', 'v');
    clock.advance(-DAY_MS);
    expect(engine.inspect('k')?.idleMs).toBe(0);
    clock.advance(500);
    expect(engine.inspect('k')?.idleMs).toBe(500);
  });
});

describe('the LFU counter', () => {
  test.each([
    [0, 100, 104, 104],
    [0, 1000, 255, 255],
    [1, 100, 15, 23],
    [1, 1000, 42, 57],
    [1, 100_000, 255, 255],
    [10, 100, 7, 12],
    [10, 1000, 15, 25],
    [10, 100_000, 132, 157],
    [100, 100, 6, 10],
    [100, 1000, 8, 12],
    [100, 100_000, 46, 52],
  ])('with log factor %i, %i hits give a median of %i to %i', (lfuLogFactor, hits, low, high) => {
    const { engine } = setUp({ lfuLogFactor });
    const counters = range(0, hits > 1000 ? 7 : 41).map((n) => {
      engine.set(`k${n}`, '');
      for (let hit = 1; hit < hits; hit++) engine.persist(`k${n}`);
      return engine.inspect(`k${n}`)?.frequency ?? 0;
    });
    const median = counters.sort((a, b) => a - b)[counters.length >> 1];
    expect(median).toBeGreaterThanOrEqual(low);
    expect(median).toBeLessThanOrEqual(high);
  });

  test('survives an overwrite, and falls by one for each idle period', () => {
    const { engine, clock, configure } = setUp({ lfuLogFactor: 0, lfuDecayTime: 2 });
    for (const length of range(0, 11)) engine.set('k', 'v'.repeat(length * 50));
    const frequency = () => engine.inspect('k')?.frequency;
    expect(frequency()).toBe(15);
    clock.advance(7 * 60_000);
    expect(frequency()).toBe(12);
    engine.get('k');
    expect(frequency()).toBe(13);
    clock.advance(100 * DAY_MS);
    expect(frequency()).toBe(0);
    configure({ lfuDecayTime: 0 });
    expect(frequency()).toBe(13);
  });
});

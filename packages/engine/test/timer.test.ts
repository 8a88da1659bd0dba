import { expect, test } from 'vitest';
import { seededRandom } from '../src';
import { COST, DAY_MS, fill, keyNumber, range, setUp, type TestEngine } from './support/harness';

function tick(engine: TestEngine) {
  let steps = 0;
  while (engine.expiryStep()) steps++;
  return steps;
}

test('one tick reclaims the few that are due among many that are not, without looking at those', () => {
  const { engine, clock } = setUp({ expiry: 'TIMER' });
  fill(engine, 0, 40_000, { ttl: 86_400 });
  fill(engine, 40_000, 42_000, { ttl: 5 });
  clock.advance(5000);
  tick(engine);
  expect(engine.stats().expiredKeys).toBe(0);
  clock.advance(1);
  expect(tick(engine)).toBeLessThan(100);
  expect(engine.stats()).toMatchObject({ keys: 40_000, expiredKeys: 2000 });
});

test('keys that expire at one instant go a few a step', () => {
  const { engine, clock } = setUp({ expiry: 'TIMER' });
  fill(engine, 0, 10_000, { ttl: 5 });
  clock.advance(6000);
  engine.expiryStep();
  expect(engine.stats().expiredKeys).toBe(32);
  tick(engine);
  expect(engine.stats()).toMatchObject({ keys: 0, reservedMemory: 0 });
});

test('a write that needs room finds the one expired key', () => {
  const { engine, clock } = setUp({ expiry: 'TIMER', policy: 'NOEVICTION', maxmemory: 5000 * COST });
  fill(engine, 0, 4999, { ttl: 86_400 });
  fill(engine, 4999, 5000, { ttl: 1 });
  clock.advance(1001);
  fill(engine, 5000, 5001);
  expect(engine.stats().expiredKeys).toBe(1);
});

test.each([1, 2, 3, 4])(
  'after a tick exactly the live keys are left, whatever happened before it (seed %i)',
  (seed) => {
    const { engine, clock, configure } = setUp({ expiry: 'TIMER' }, { seed });
    const random = seededRandom(seed);
    const below = (bound: number) => Math.floor(random() * bound);
    const span = () => 1 + Math.floor(2 ** (random() * 36));
    const deadlines = new Map<string, number>();
    engine.keyspace.observers.add({ removing: (slot) => void deadlines.delete(engine.keyspace.table.keyOf(slot)) });

    for (const _round of range(0, 400)) {
      for (const _write of range(0, below(200))) {
        const [key, ttlMs] = [keyNumber(below(3000)), span()];
        if (below(10) === 0) engine.del([key]);
        else if (below(9) === 0 && engine.persist(key)) deadlines.set(key, Number.POSITIVE_INFINITY);
        else if (engine.set(key, '', { ttlMs })) deadlines.set(key, clock.wallMs + ttlMs);
        if (below(20) === 0) clock.advance(below(8) === 0 ? -below(DAY_MS) : Math.floor(span() ** random()));
        if (below(20) === 0) engine.expiryStep();
        if (below(1000) === 0) configure({ expiry: 'LAZY' });
      }
      configure({ expiry: 'TIMER' });
      tick(engine);
      expect([...deadlines.values()].filter((deadlineMs) => clock.wallMs > deadlineMs)).toEqual([]);
      expect(engine.stats().keys).toBe(deadlines.size);
    }
    expect(engine.stats().expiredKeys).toBeGreaterThan(5000);
  },
);

import { expect, test } from 'vitest';
import { COST, fill, setUp, type TestEngine } from './support/harness';

test.each<[string, (engine: TestEngine) => unknown, number, number]>([
  ['get', (engine) => engine.get('k'), 1, 1],
  ['entry', (engine) => engine.entry('k'), 1, 1],
  ['getMany', (engine) => engine.getMany(['k', 'k']), 2, 2],
  ['exists', (engine) => engine.exists('k'), 1, 0],
  ['ttl', (engine) => engine.ttl('k'), 1, 0],
  ['pttl', (engine) => engine.pttl('k'), 1, 0],
  ['set', (engine) => engine.set('k', '2'), 0, 1],
  ['a set that is held back', (engine) => engine.set('k', '2', { when: 'NX' }), 0, 1],
  ['incr', (engine) => engine.incr('k', 1), 0, 1],
  ['expire', (engine) => engine.expire('k', { ttl: 5 }), 0, 1],
  ['persist', (engine) => engine.persist('k'), 0, 1],
  ['inspect', (engine) => engine.inspect('k'), 0, 0],
  ['scan', (engine) => engine.scan('*', 10), 0, 0],
])('what %s counts', (_name, command, reads, accesses) => {
  const { engine, clock } = setUp({ lfuLogFactor: 0 });
  command(engine);
  engine.flush();
  engine.set('k', '1');
  clock.advance(50);
  command(engine);
  expect(engine.stats()).toMatchObject({ hits: reads, misses: reads });
  expect(engine.inspect('k')).toMatchObject({ frequency: 5 + accesses, idleMs: accesses ? 0 : 50 });
});

test('rates cover the last second', () => {
  const { engine, clock } = setUp({ maxmemory: 10 * COST });
  for (let n = 0; n < 3000; n++) {
    clock.advance(1);
    fill(engine, n * 2, n * 2 + 2);
  }
  expect(engine.stats().evictedPerSecond).toBeCloseTo(2000, -1);
  expect(engine.stats().opsPerSecond).toBeCloseTo(2000, -1);
  clock.advance(500);
  expect(engine.stats().evictedPerSecond).toBeCloseTo(1000, -1);
  clock.advance(530);
  expect(engine.stats()).toMatchObject({ evictedPerSecond: 0, opsPerSecond: 0, evictedKeys: 5990 });
});

test('the hit rate covers the last minute', () => {
  const { engine, clock } = setUp();
  engine.set('k', 'v');
  expect(engine.stats().hitRate).toBeNull();
  engine.get('missing');
  clock.advance(30_000);
  engine.getMany(['k', 'k', 'k']);
  expect(engine.stats().hitRate).toBe(0.75);
  clock.advance(31_000);
  expect(engine.stats().hitRate).toBe(1);
  clock.advance(31_000);
  expect(engine.stats()).toMatchObject({ hitRate: null, hits: 3, misses: 1 });
});

import { CacheError, INTERNAL_CALLER, runToEnd, type Sliced } from '@ebbcache/commands';
import { describe, expect, test } from 'vitest';
import { MemoryAccount } from '../src';
import { COST, fill, inChunks, keyNumber, range, refusalOf, setUp, VALUE } from './support/harness';

const TAGS = range(0, 128).map(String);
const BIG = 'v'.repeat(2 ** 20);

function stepsOf(work: Sliced<unknown>, between = () => {}) {
  let steps = 1;
  for (; !work.next().done; steps++) between();
  return steps;
}

describe('a command on many keys', () => {
  test('is one step if they are ordinary', () => {
    const { engine } = setUp();
    const keys = range(0, 10_000).map(keyNumber);
    expect(stepsOf(engine.sliced('setMany', { entries: keys.map((key) => ({ key, value: VALUE })) }))).toBe(1);
    expect(stepsOf(engine.sliced('getMany', { keys }))).toBe(1);
    expect(stepsOf(engine.sliced('del', { keys }))).toBe(1);
  });

  test('yields if they have many tags or long values', () => {
    const { engine } = setUp();
    const keys = range(0, 100).map(keyNumber);
    expect(
      stepsOf(engine.sliced('setMany', { entries: keys.map((key) => ({ key, value: '', tags: TAGS })) })),
    ).toBeGreaterThan(10);
    expect(stepsOf(engine.sliced('del', { keys }))).toBeGreaterThan(10);
    engine.set('big', BIG);
    expect(stepsOf(engine.sliced('getMany', { keys: Array(16).fill('big') }))).toBeGreaterThan(3);
  });

  test('reads the clock again in each step', () => {
    const { engine, clock } = setUp();
    engine.set('big', BIG, { ttlMs: 10 });
    const read = engine.sliced('getMany', { keys: Array(16).fill('big') });
    read.next();
    clock.advance(11);
    expect(runToEnd(read).at(-1)).toBeNull();
  });
});

test('long text is handed over as a copy of its bytes', () => {
  const { engine } = setUp();
  engine.set('k', 'a'.repeat(1025));
  const value = engine.execute('get', { key: 'k' }, INTERNAL_CALLER);
  engine.set('k', 'b'.repeat(1025));
  expect(value).toEqual(Buffer.alloc(1025, 'a'));
});

test('a pop that the reply has no room for removes nothing', () => {
  const { engine } = setUp();
  engine.push('k', 'right', [BIG]);
  const reserve = () => {
    throw new CacheError('TOO_LARGE', 'No room.');
  };
  expect(refusalOf(() => engine.pop('k', 'left', { roomBytes: 0, reserve })).code).toBe('TOO_LARGE');
  expect(engine.countMembers('k', 'LIST')).toBe(1);
});

describe('a write that needs many victims', () => {
  test.each([
    ['maxmemory', 10_000 * COST, undefined],
    ['the ceiling', 0, 10_000 * COST],
  ])('under %s evicts them in steps, beside other writes', (_limit, maxmemory, ceilingBytes) => {
    const { engine } = setUp({ maxmemory }, { ceiling: new MemoryAccount(ceilingBytes) });
    fill(engine, 0, 10_000);
    let next = 10_000;
    const steps = stepsOf(engine.sliced('set', { key: 'big', value: BIG }), () => {
      expect(engine.inspect('big')).toBeNull();
      fill(engine, next, ++next);
    });
    expect(steps).toBeGreaterThan(10);
    expect(engine.get('big')).toBe(BIG);
    expect(engine.stats().keys).toBeGreaterThan(2000);
  });

  test('and cannot fit evicts none', () => {
    const { engine } = setUp({ maxmemory: 10_000 * COST, policy: 'VOLATILE_LRU' });
    fill(engine, 0, 4000, { ttl: 60 });
    fill(engine, 4000, 10_000);
    expect(refusalOf(() => engine.set('big', BIG)).code).toBe('OUT_OF_MEMORY');
    expect(engine.stats()).toMatchObject({ evictedKeys: 0, rejectedWrites: 1 });
  });

  test('pays only for its own growth over a lowered limit', () => {
    const { engine, configure } = setUp();
    fill(engine, 0, 30_000);
    configure({ maxmemory: 10_000 * COST });
    engine.set('big', BIG);
    expect(engine.stats().usedMemory / (30_000 * COST)).toBeCloseTo(1, 2);
  });

  test('may be a claim, which counts one miss and holds its heap once', () => {
    const { engine } = setUp({ maxmemory: 10_000 * COST });
    fill(engine, 0, 10_000);
    let holds = 0;
    const hold = () => {
      holds++;
      return () => holds--;
    };
    expect(
      stepsOf(engine.sliced('claim', { key: 'k', tags: TAGS.map((tag) => tag.padEnd(4000)) }, { hold })),
    ).toBeGreaterThan(5);
    expect([engine.leaseLeftMs('k'), engine.stats().misses, holds]).toEqual([10_000, 1, 1]);
  });
});

test('a trim that keeps and drops many takes effect in its first step, and background work can finish it', () => {
  const { engine } = setUp();
  const items = range(0, 30_000).map(String);
  inChunks(items, (chunk) => engine.push('k', 'right', chunk));
  const { usedMemory } = engine.stats();
  const trim = engine.sliced('ltrim', { key: 'k', start: 10_000, stop: 19_999 });
  expect(trim.next().done).toBe(false);
  trim.return(undefined);
  engine.push('k', 'left', ['first']);
  engine.push('k', 'right', ['last']);
  const expected = ['first', ...items.slice(10_000, 20_000), 'last'];
  expect(engine.run('lrange', { key: 'k' })).toEqual(expected);
  while (engine.memoryStep());
  expect(engine.run('lrange', { key: 'k' })).toEqual(expected);
  expect(engine.stats().usedMemory / usedMemory).toBeCloseTo(1 / 3, 1);
});

describe('leases', () => {
  test.each(['invalidate', 'flush', 'time'])('count against their caller until they end by %s', (how) => {
    const { engine, clock } = setUp();
    let heldBytes = 0;
    const hold = (bytes: number) => {
      heldBytes += bytes;
      return () => (heldBytes -= bytes);
    };
    for (const n of range(0, 5000)) engine.claim(keyNumber(n), { tags: ['t'] }, { hold });
    expect(heldBytes).toBe(engine.stats().usedMemory);
    if (how === 'invalidate') expect(stepsOf(engine.sliced('invalidate', { tags: ['t'] }))).toBeGreaterThan(2);
    else if (how === 'flush') engine.flush();
    else clock.advance(10_000);
    while (engine.memoryStep());
    expect([heldBytes, engine.stats().usedMemory]).toEqual([0, 0]);
  });

  test('that their caller may not hold are refused, and a stale value is still returned', () => {
    const { engine, clock } = setUp();
    const hold = () => {
      throw new CacheError('RATE_LIMITED', 'Too much.');
    };
    engine.set('stale', 'old', { refreshAfter: 1 });
    clock.advance(1000);
    expect(engine.claim('stale', {}, { hold })).toEqual({ value: 'old', lease: null });
    expect(refusalOf(() => engine.claim('missing', {}, { hold })).code).toBe('RATE_LIMITED');
  });
});

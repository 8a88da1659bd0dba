import { describe, expect, test } from 'vitest';
import { MemoryAccount, seededRandom } from '../src';
import { COST, fill, inChunks, keyNumber, range, refusalOf, setUp, survivors } from './support/harness';

const MB = 1024 * 1024;

describe('accounting', () => {
  test('an empty namespace holds nothing, and one key little', () => {
    const { engine } = setUp();
    expect(engine.stats()).toMatchObject({ usedMemory: 0, reservedMemory: 0, fragmentationRatio: null });
    fill(engine, 0, 1);
    expect([engine.stats().usedMemory, engine.inspect(keyNumber(0))?.bytes]).toEqual([COST, COST]);
    expect(engine.stats().reservedMemory).toBeLessThan(1024);
  });

  test('an expiry needs no memory', () => {
    const { engine } = setUp();
    fill(engine, 0, 5000);
    const { usedMemory, reservedMemory } = engine.stats();
    for (const n of range(0, 5000)) engine.expire(keyNumber(n), { ttl: 10 });
    expect(engine.stats()).toMatchObject({ usedMemory, reservedMemory, keysWithTtl: 5000 });
  });

  test('reserved memory follows used memory up, and goes with the keys', () => {
    const ceiling = new MemoryAccount();
    const { engine } = setUp({}, { ceiling });
    fill(engine, 0, 100_000);
    expect(engine.stats().fragmentationRatio).toBeLessThan(1.2);
    inChunks(range(10_000, 100_000).map(keyNumber), engine.del);
    expect(survivors(engine, 0, 10_000)).toBe(10_000);
    expect(engine.stats().fragmentationRatio).toBeLessThan(1.4);
    engine.flush();
    expect(ceiling.reservedBytes).toBe(0);
  });

  test('writes reuse freed space', () => {
    const { engine } = setUp();
    fill(engine, 0, 20_000);
    const { reservedMemory } = engine.stats();
    inChunks(
      range(0, 10_000).map((n) => keyNumber(n * 2)),
      engine.del,
    );
    fill(engine, 20_000, 30_000);
    expect(engine.stats().reservedMemory).toBeLessThanOrEqual(reservedMemory);
  });
});

describe("the server's ceiling", () => {
  test("a namespace evicts its own keys and never another's", () => {
    const ceiling = new MemoryAccount(2 * MB);
    const quiet = setUp({}, { ceiling }).engine;
    const busy = setUp({}, { ceiling }).engine;
    fill(quiet, 0, 3000);
    for (const n of range(0, 40_000)) {
      fill(busy, n, n + 1);
      if (ceiling.headroomBytes < 0) expect.fail(`Over the ceiling after ${n} writes.`);
    }
    expect(survivors(quiet, 0, 3000)).toBe(3000);
    expect(busy.stats().usedMemory).toBeGreaterThan(1.1 * MB);
    expect(survivors(busy, 39_000, 40_000)).toBeGreaterThan(990);
  });

  test('with nothing to evict a write is refused, while one that shrinks still works', () => {
    const ceiling = new MemoryAccount(MB);
    const { engine } = setUp({ policy: 'NOEVICTION' }, { ceiling });
    expect(refusalOf(() => fill(engine, 0, 20_000)).message).toContain('the server is full');
    const { keys } = engine.stats();
    for (const n of range(0, keys)) {
      engine.set(keyNumber(n), 'v'.repeat(n % 90));
      if (ceiling.headroomBytes < 0) expect.fail(`Over the ceiling after ${n} overwrites.`);
    }
    expect(survivors(engine, 0, keys)).toBe(keys);
  });

  test('a value that can never fit evicts nothing', () => {
    const { engine } = setUp({}, { ceiling: new MemoryAccount(MB) });
    fill(engine, 0, 1000);
    expect(refusalOf(() => engine.set('big', 'x'.repeat(MB))).code).toBe('OUT_OF_MEMORY');
    expect(engine.stats()).toMatchObject({ keys: 1000, evictedKeys: 0 });
  });

  test('a shift to larger values compacts, and does not empty the namespace', () => {
    const { engine } = setUp({ policy: 'ALLKEYS_RANDOM' }, { ceiling: new MemoryAccount(4 * MB) });
    const random = seededRandom(2);
    fill(engine, 0, 40_000);
    for (const n of range(0, 3000)) {
      engine.set(`large:${n}`, 'x'.repeat(2000 + Math.floor(random() * 2000)));
      if (engine.keyspace.usedBytes < 2.5 * MB)
        expect.fail(`Only ${engine.keyspace.usedBytes} bytes after ${n} writes.`);
    }
    expect(engine.stats().reservedMemory).toBeLessThanOrEqual(4 * MB);
  });
});

test('a flush in steps empties the namespace at once, and gives its pages back a few at a time', () => {
  const { engine } = setUp();
  for (let n = 0; n < 20; n++) engine.set(`k${n}`, 'v'.repeat(1_000_000));
  const pages = engine.keyspace.table.arena.livePages();
  const heldPages = () => pages.filter(({ bytes }) => bytes.length > 0).length;
  const release = engine.flushInSteps();
  expect([engine.stats().keys, engine.stats().reservedMemory, heldPages()]).toEqual([0, 0, pages.length]);
  expect([release(), heldPages() > 0]).toEqual([true, true]);
  while (release());
  expect(heldPages()).toBe(0);
});

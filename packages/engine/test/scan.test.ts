import { describe, expect, test } from 'vitest';
import { seededRandom } from '../src';
import { decodeCursor } from '../src/commands/cursor';
import { fill, keyNumber, range, setUp } from './support/harness';

describe('scan', () => {
  test.each([1, 2, 3])('returns every key that outlives it, while the table grows and shrinks (seed %i)', (seed) => {
    const { engine } = setUp();
    const random = seededRandom(seed);
    fill(engine, 0, 12_000);
    const seen = new Set<string>();
    let cursor: string | undefined;
    for (let page = 0, hasMore = true; hasMore; page++) {
      const result = engine.scan('*', 200, cursor);
      for (const { key } of result.keys) seen.add(key);
      ({ cursor, hasMore } = result);
      if (page % 10 < 3) fill(engine, 12_000 + page * 1000, 13_000 + page * 1000);
      const doomed = range(0, 3000).map(() => Math.floor(random() * (13_000 + page * 1000)));
      engine.del(doomed.filter((n) => n % 4 !== 0 || n >= 12_000).map(keyNumber));
    }
    expect(range(0, 3000).filter((n) => !seen.has(keyNumber(n * 4)))).toEqual([]);
  });

  test('returns a short page when its millisecond is over', () => {
    const { engine, clock } = setUp();
    fill(engine, 0, 10_000);
    clock.fineStepMs = 0.25;
    const page = engine.scan('nothing:*', 100);
    expect(page.keys).toEqual([]);
    expect(decodeCursor(page.cursor)).toBeGreaterThan(9000);
    expect(decodeCursor(page.cursor)).toBeLessThan(10_000);
  });
});

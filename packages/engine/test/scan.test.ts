import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../src';
import { compileGlob } from '../src/glob';
import { fill, keyNumber, range, setUp } from './support/harness';

describe('scan', () => {
  test.each([1, 2, 3])('returns every key that outlives it, while the table grows and shrinks (seed %i)', (seed) => {
    const { engine } = setUp();
    const random = seededRandom(seed);
    fill(engine, 0, 12_000);
    const seen = new Set<string>();
    let cursor: number | undefined;
    for (let page = 0; cursor !== 0; page++) {
      const result = engine.scan('*', 200, cursor);
      for (const { key } of result.keys) seen.add(key);
      cursor = result.cursor;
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
    expect(page.cursor).toBeGreaterThan(9000);
    expect(page.cursor).toBeLessThan(10_000);
  });
});

describe('globs', () => {
  test.each([
    ['user:*', 'user:1', 'users'],
    ['h?llo', 'h😀llo', 'hllo'],
    ['h[a-c]t', 'hbt', 'hdt'],
    ['h[c-a]t', 'hbt', 'h-t'],
    ['h[^a]t', 'h😀t', 'hat'],
    ['[😀-😎]', '😁', '🙂'],
    ['a\\*', 'a*', 'ab'],
    ['[\\]]', ']', '\\'],
    ['a\\', 'a\\', 'a'],
    ['[ab', 'b', '[ab'],
    ['a.c', 'a.c', 'abc'],
    ['*\n*', 'a\nb', 'ab'],
    ['', '', 'a'],
  ])('%j matches %j and not %j', (pattern, match, other) => {
    expect([compileGlob(pattern)(match), compileGlob(pattern)(other)]).toEqual([true, false]);
  });

  test('agree with a regular expression', () => {
    const source = { '*': '.*', '?': '.', a: 'a', '😀': '😀', '[^a]': '[^a]', '[a-b]': '[a-b]', '\\*': '\\*' };
    const parts = fc.array(fc.constantFrom(...(Object.keys(source) as (keyof typeof source)[])), { maxLength: 6 });
    const texts = fc.string({ unit: fc.constantFrom('a', 'b', '😀', '*'), maxLength: 6 });
    fc.assert(
      fc.property(parts, texts, (tokens, text) => {
        const expression = new RegExp(`^${tokens.map((token) => source[token]).join('')}$`, 'su');
        expect(compileGlob(tokens.join(''))(text)).toBe(expression.test(text));
      }),
      { seed: 1, numRuns: 5000 },
    );
  });

  test('a pattern that would take a backtracking matcher for ever gets its answer', () => {
    expect(compileGlob(`${'*a'.repeat(200)}b`)('a'.repeat(8000))).toBe(false);
  });
});

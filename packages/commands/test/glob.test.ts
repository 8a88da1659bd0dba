import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matchGlob, runToEnd } from '../src';

const matches = (pattern: string, text: string) => runToEnd(matchGlob(pattern, text));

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
    expect([matches(pattern, match), matches(pattern, other)]).toEqual([true, false]);
  });

  test('agree with a regular expression', () => {
    const source = { '*': '.*', '?': '.', a: 'a', '😀': '😀', '[^a]': '[^a]', '[a-b]': '[a-b]', '\\*': '\\*' };
    const parts = fc.array(fc.constantFrom(...(Object.keys(source) as (keyof typeof source)[])), { maxLength: 6 });
    const texts = fc.string({ unit: fc.constantFrom('a', 'b', '😀', '*'), maxLength: 6 });
    fc.assert(
      fc.property(parts, texts, (tokens, text) => {
        const expression = new RegExp(`^${tokens.map((token) => source[token]).join('')}$`, 'su');
        expect(matches(tokens.join(''), text)).toBe(expression.test(text));
      }),
      { seed: 1, numRuns: 5000 },
    );
  });

  test('a pattern that would take a backtracking matcher for ever gets its answer', () => {
    expect(matches(`${'*a'.repeat(200)}b`, 'a'.repeat(8000))).toBe(false);
  });
});

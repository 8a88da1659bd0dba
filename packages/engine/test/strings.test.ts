import { describe, expect, test } from 'vitest';
import { refusalOf, setUp } from './support/harness';

describe('text', () => {
  test.each(['007', '1e3', 'null', '', ' padded ', 'a\0b', '😀é漢', '\uFEFFbom', '__proto__', 'a\r\nb'])(
    '%j comes back exactly, as a key and as a value',
    (text) => {
      const { engine } = setUp();
      engine.set(text, text);
      expect(engine.get(text)).toBe(text);
      expect(engine.scan('*', 10).keys.map(({ key }) => key)).toEqual([text]);
    },
  );

  test('keys that differ only in length or in their last byte are different keys', () => {
    const { engine } = setUp();
    const keys = ['', '\0', '\0\0', 'abcd', 'abcd\0', 'abcde', 'abcdf'];
    for (const [index, key] of keys.entries()) engine.set(key, String(index));
    expect(engine.getMany(keys)).toEqual(keys.map((_, index) => String(index)));
  });

  test('a lone surrogate is refused everywhere, and never matches U+FFFD', () => {
    const { engine } = setUp();
    engine.set('\uFFFD', 'kept');
    for (const command of [
      () => engine.set('\uD800', 'v'),
      () => engine.set('k', 'a\uDC00'),
      () => engine.set('k', 'v', { ifValue: '\uD800' }),
      () => engine.get('\uD800'),
      () => engine.del(['\uFFFD', '\uD800']),
      () => engine.scan('\uD800', 1),
    ]) {
      expect(refusalOf(command).code).toBe('BAD_USER_INPUT');
    }
    expect(engine.get('\uFFFD')).toBe('kept');
  });

  test('the limits on keys and values count bytes', () => {
    const { engine } = setUp({ maxEntrySize: 1024 });
    expect(engine.set('é'.repeat(4096), 'é'.repeat(512))).toBe(true);
    expect(refusalOf(() => engine.set(`${'é'.repeat(4096)}a`, ''))).toMatchObject({
      code: 'TOO_LARGE',
      message: expect.stringContaining('8192'),
    });
    expect(refusalOf(() => engine.set('k', `${'é'.repeat(512)}a`))).toMatchObject({
      code: 'TOO_LARGE',
      message: expect.stringContaining('1024'),
    });
  });

  test('a value of every size around the block boundaries survives its neighbours', () => {
    const { engine } = setUp();
    const sizes = [...Array(600).keys(), 4095, 4096, 65_531, 65_536, 262_144, 5_000_000];
    for (const size of sizes) engine.set(`k${size}`, String(size % 10).repeat(size));
    expect(sizes.filter((size) => engine.get(`k${size}`) !== String(size % 10).repeat(size))).toEqual([]);
  });
});

describe('set', () => {
  test('NX, XX and ifValue hold a write back', () => {
    const { engine } = setUp();
    expect([engine.set('k', 'a', { when: 'XX' }), engine.set('k', 'a', { ifValue: '' })]).toEqual([false, false]);
    expect([engine.set('k', 'a', { when: 'NX' }), engine.set('k', 'b', { when: 'NX' })]).toEqual([true, false]);
    expect([engine.set('k', 'c', { ifValue: 'b' }), engine.set('k', 'c', { ifValue: 'a' })]).toEqual([false, true]);
    expect(engine.get('k')).toBe('c');
  });

  test.each([
    { ttl: 1, ttlMs: 1 },
    { ttl: 1, keepTtl: true },
    { expiresAt: 1, persist: true },
    { keepTtl: true, persist: true },
    { ttl: 0 },
    { ttlMs: -1 },
    { ttl: 1, jitter: -1 },
    { ttlMs: Number.MAX_SAFE_INTEGER },
    { expiresAt: Date.UTC(10_000, 0, 1) },
    { when: 'NX' as const, ifValue: 'a' },
  ])('%j is refused and changes nothing', (options) => {
    const { engine } = setUp();
    engine.set('k', 'a');
    expect(refusalOf(() => engine.set('k', 'b', options)).code).toBe('BAD_USER_INPUT');
    expect(engine.entry('k')).toEqual({ value: 'a', expiresAtMs: null });
  });

  test('null and false count as omitted', () => {
    const { engine } = setUp();
    engine.set('k', 'v', { ttl: 5, ttlMs: null, expiresAt: null, keepTtl: false, persist: false, when: null });
    expect(engine.ttl('k')).toBe(5);
  });
});

describe('incr', () => {
  test('counts from 0, and gives its ttl only to a new key', () => {
    const { engine } = setUp();
    expect([engine.incr('n', 1, 10), engine.incr('n', -3, 99)]).toEqual([1, -2]);
    expect([engine.get('n'), engine.ttl('n')]).toEqual(['-2', 10]);
  });

  test.each(['01', ' 1', '1.0', '1e3', '+1', '-0', '', 'x', '1\n', '9007199254740992', '٣'])('refuses %j', (value) => {
    const { engine } = setUp();
    engine.set('n', value);
    expect(refusalOf(() => engine.incr('n', -1)).code).toBe('NOT_AN_INTEGER');
    expect(engine.get('n')).toBe(value);
  });

  test.each([1, -1])('stops at %i × (2^53 − 1)', (sign) => {
    const { engine } = setUp();
    engine.set('n', String(sign * (Number.MAX_SAFE_INTEGER - 1)));
    expect(engine.incr('n', sign)).toBe(sign * Number.MAX_SAFE_INTEGER);
    expect(refusalOf(() => engine.incr('n', sign)).code).toBe('NOT_AN_INTEGER');
  });
});

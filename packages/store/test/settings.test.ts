import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SETTINGS_PAGE, withSettingsTables } from '../scripts/settings-page';
import { applySettings, DEFAULT_SETTINGS, formatByteSize, parseByteSize } from '../src';

describe('sizes', () => {
  test.each([
    ['0', 0],
    ['0.0gb', 0],
    [16_384, 16_384],
    ['100b', 100],
    ['1k', 1000],
    ['1kb', 1024],
    ['4M', 4_000_000],
    ['4Gb', 4 * 1024 ** 3],
    [' 512 MiB\r\n', 512 * 1024 ** 2],
    ['512\u00a0mb', 512 * 1024 ** 2],
    ['1.5GB', 1.5 * 1024 ** 3],
    ['.5kb', 512],
    ['1.001k', 1001],
    ['2tb', 2 * 1024 ** 4],
  ])('%j is %i bytes', (size, bytes) => expect(parseByteSize(size)).toBe(bytes));

  test.each([
    ['', 'empty'],
    ['  ', 'empty'],
    ['-1', 'negative'],
    [-5, 'negative'],
    ['1,5gb', 'ambiguous'],
    ['1,000', 'ambiguous'],
    ['1.000', 'whole number'],
    [1.5, 'whole number'],
    ['0.0001kb', 'less than one byte'],
    ['gb', 'not a number'],
    ['1 000 mb', 'not a number'],
    ['1e3', 'not a number'],
    ['5 gigs', 'unknown unit'],
    ['9000tb', 'too large'],
    ['9'.repeat(100), 'at most 64'],
  ])('%j is refused: %s', (size, cause) => expect(() => parseByteSize(size)).toThrow(cause));

  test('a formatted size reads back as itself', () => {
    const sizes = fc.tuple(fc.nat(4000), fc.nat(4)).map(([count, power]) => count * 1024 ** power);
    fc.assert(
      fc.property(sizes, (bytes) => parseByteSize(formatByteSize(bytes)) === bytes),
      { seed: 1 },
    );
  });
});

describe('settings', () => {
  test('a patch changes only what it names', () => {
    expect(applySettings(DEFAULT_SETTINGS, { policy: ' allkeys-lfu', maxmemory: '0', samples: null })).toEqual({
      ...DEFAULT_SETTINGS,
      policy: 'ALLKEYS_LFU',
      maxmemory: 0,
    });
  });

  test.each([
    [{ maxmemory: 16_383 }, '0, or 16kb or more'],
    [{ maxmemory: '1,5gb' }, 'ambiguous'],
    [{ samples: 0 }, '1 to 64'],
    [{ samples: 65 }, '1 to 64'],
    [{ samples: 1.5 }, 'whole number'],
    [{ hz: 501 }, '1 to 500'],
    [{ defaultTtl: -1 }, '0 or more'],
    [{ maxEntrySize: 0 }, '1kb to 512mb'],
    [{ policy: 'constructor' }, 'ALLKEYS_LRU'],
  ])('%j is refused, naming the setting and %j', (patch, range) => {
    expect(() => applySettings(DEFAULT_SETTINGS, patch)).toThrow(
      expect.objectContaining({
        code: 'BAD_USER_INPUT',
        message: expect.stringContaining(range),
        details: { setting: Object.keys(patch)[0] },
      }),
    );
  });
});

test('docs/settings.md is up to date (`npm run schema` rewrites it)', () => {
  const page = readFileSync(SETTINGS_PAGE, 'utf8');
  expect(page).toContain('| `maxmemory` | 256mb | 0, or 16kb or more |');
  expect(page).toBe(withSettingsTables(page));
});

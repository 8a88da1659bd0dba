import { expect, test } from 'vitest';
import { formatBytes, formatExactBytes } from '../src/format/bytes';
import { figure, formatCount, formatPercent, formatRate } from '../src/format/numbers';

test.each([
  [0, '0 B', '0'],
  [999, '999 B', '999'],
  [1024 ** 2 - 700, '1 MB', '1047876'],
  [16_384, '16 KB', '16 KB'],
  [1_000_000, '977 KB', '1000000'],
  [1.5 * 1024 ** 3, '1.5 GB', '1.5 GB'],
  [1024 ** 3 + 1024 ** 2, '1 GB', '1025 MB'],
  [1024 ** 3 + 1, '1 GB', '1073741825'],
  [Number.MAX_SAFE_INTEGER, '8192 TB', '9007199254740991'],
])('%d bytes read as %s and are edited as %s', (bytes, rounded, exact) => {
  expect(formatBytes(bytes)).toBe(rounded);
  expect(formatExactBytes(bytes)).toBe(exact);
});

test('figures are short, and a missing one is not a zero', () => {
  expect([999_999, 1_234_567].map(formatCount)).toEqual(['999,999', '1.23M']);
  expect([0, 0.96, 2.54, 1234.5].map(formatRate)).toEqual(['0', '1', '2.5', '1,235']);
  expect([0, 0.8762, 0.99999, 1].map(formatPercent)).toEqual(['0%', '87.6%', '99.9%', '100%']);
  expect([null, undefined, 0].map((value) => figure(value, formatPercent))).toEqual(['–', '–', '0%']);
});

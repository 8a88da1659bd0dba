import { expect, test } from 'vitest';
import { Probe } from '../src/table/probe';
import { range } from './support/harness';

test('the hash depends on the seed, and not on what the probe held before', () => {
  const probe = new Probe([1, 2]);
  const { hash } = probe.load('abcde');
  probe.load('x'.repeat(5000));
  expect(probe.load('abcde').hash).toBe(hash);
  expect([new Probe([1, 3]).load('abcde').hash, new Probe([0, 2]).load('abcde').hash]).not.toContain(hash);
});

test.each([0, 24])('keys that differ little spread evenly over the 8 bits from bit %i', (shift) => {
  const probe = new Probe([7, 11]);
  const buckets = new Array(256).fill(0);
  for (const n of range(0, 102_400)) buckets[(probe.load(`user:${n}`).hash >>> shift) & 255]++;
  expect(Math.min(...buckets)).toBeGreaterThan(320);
  expect(Math.max(...buckets)).toBeLessThan(480);
});

test('keys that all collide under the common unkeyed hash of strings get hashes of their own', () => {
  // "Aa" and "BB" have the same value under h × 31 + c, and so do all strings of as many such pairs.
  const keys = Array.from({ length: 2 ** 14 }, (_, n) =>
    n
      .toString(2)
      .padStart(14, '0')
      .replace(/./g, (bit) => (bit === '0' ? 'Aa' : 'BB')),
  );
  const probe = new Probe([1, 2]);
  expect(new Set(keys.map((key) => probe.load(key).hash)).size).toBeGreaterThan(keys.length - 3);
});

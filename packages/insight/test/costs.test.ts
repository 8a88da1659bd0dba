import { seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { CostRecord, MAX_COSTS_PER_REPORT } from '../src';

test('a record keeps the keys that are in use through a flood of others, and knows no stranger', () => {
  const [record, random] = [new CostRecord(), seededRandom(1)];
  const newKey = () => [(random() * 2 ** 32) | 0, (random() * 2 ** 32) | 0] as const;
  const [hot, cold] = [Array.from({ length: 100 }, newKey), Array.from({ length: 100 }, newKey)];
  const countKnown = (keys: typeof hot) => keys.filter((key) => record.costMsOf(...key) === 400).length;
  for (const key of [...hot, ...cold]) record.keep(...key, 400);
  for (let round = 0; round < 300; round++) {
    for (let count = 0; count < 10_000; count++) record.keep(...newKey(), 2);
    expect(countKnown(hot)).toBe(100);
  }
  expect(countKnown(cold)).toBeLessThan(5);
  expect(Array.from({ length: 1000 }, () => record.costMsOf(...newKey()))).toEqual(Array(1000).fill(0));
});

test.each([0, 1, 5000, 2_000_000])('the pages of a record that was given %i costs make an equal one', (count) => {
  const [record, copy, random] = [new CostRecord(), new CostRecord(), seededRandom(2)];
  for (let n = 0; n < count; n++) record.keep((random() * 2 ** 32) | 0, (random() * 2 ** 32) | 0, 1e6 ** random());
  for (let firstSet: number | null = 0; firstSet !== null; ) {
    const { costs, nextSet } = record.pageFrom(firstSet);
    expect(costs.length).toBeLessThanOrEqual(MAX_COSTS_PER_REPORT);
    for (const cost of costs) copy.keep(...cost);
    firstSet = nextSet;
  }
  expect(Buffer.compare(copy.bytes, record.bytes)).toBe(0);
});

import { seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { CostRecord, MAX_COSTS_PER_REPORT } from '../src';

test('a record keeps the keys that are in use through a flood of others, and knows no stranger', () => {
  const [record, random] = [new CostRecord(), seededRandom(1)];
  const newKey = () => [(random() * 2 ** 32) | 0, (random() * 2 ** 32) | 0] as const;
  const [hot, cold] = [Array.from({ length: 100 }, newKey), Array.from({ length: 100 }, newKey)];
  const countKnown = (keys: typeof hot) => keys.filter((key) => record.costMsOf(...key) === 400).length;
  for (const key of [...hot, ...cold]) record.keep(...key, 400, 1);
  for (let round = 0; round < 300; round++) {
    for (let count = 0; count < 10_000; count++) record.keep(...newKey(), 2, 1);
    expect(countKnown(hot)).toBe(100);
  }
  expect(countKnown(cold)).toBeLessThan(5);
  expect(Array.from({ length: 1000 }, () => record.costMsOf(...newKey()))).toEqual(Array(1000).fill(0));
});

test.each([0, 1, 5000, 2_000_000])('the pages of a record that was given %i costs make an equal one', (count) => {
  const [record, copy, random] = [new CostRecord(), new CostRecord(), seededRandom(2)];
  for (let n = 0; n < count; n++)
    record.keep((random() * 2 ** 32) | 0, (random() * 2 ** 32) | 0, 1e6 ** random(), n + 1);
  for (let firstSet: number | null = 0; firstSet !== null; ) {
    const { costs, nextSet } = record.pageFrom(firstSet, { sinceMs: 0, untilMs: count + 1 });
    expect(costs.length).toBeLessThanOrEqual(MAX_COSTS_PER_REPORT);
    for (const cost of costs) copy.merge(cost);
    firstSet = nextSet;
  }
  expect(Buffer.compare(copy.bytes, record.bytes)).toBe(0);
});

test('the later change wins in either order, and a write wins over all that its node knew, whatever its clock', () => {
  const [a, b, inOrder, reversed] = Array.from({ length: 4 }, () => new CostRecord());
  const first = a.keep(1, 1000, 400, 5000);
  b.merge(first);
  const second = b.keep(1, 1000, 30, 4000);
  for (const cost of [first, second]) inOrder.merge(cost);
  for (const cost of [second, first]) reversed.merge(cost);
  expect([b, inOrder, reversed].map((record) => record.costMsOf(1, 1000))).toEqual([30, 30, 30]);
});

test('a forgotten cost does not come back, but the next refill counts', () => {
  const [record, other] = [new CostRecord(), new CostRecord()];
  const cost = other.keep(1, 1000, 400, 5000);
  record.merge(cost);
  record.forget(1, 1000);
  record.merge(cost);
  expect(record.costMsOf(1, 1000)).toBe(0);
  record.merge(other.keep(1, 1000, 30, 5001));
  expect(record.costMsOf(1, 1000)).toBe(30);
});

test('a page holds only the changes within a span, and a flush is one', () => {
  const [record, stale] = [new CostRecord(), new CostRecord()];
  stale.merge(record.keep(1, 1000, 400, 5000));
  const changesIn = (sinceMs: number, untilMs: number) => record.pageFrom(0, { sinceMs, untilMs }).costs;
  expect([changesIn(0, 4000), changesIn(6000, 8000)]).toEqual([[], []]);
  record.forgetAll(7000);
  for (const cost of changesIn(6000, 8000)) stale.merge(cost);
  expect([record, stale].map((each) => each.costMsOf(1, 1000))).toEqual([0, 0]);
});

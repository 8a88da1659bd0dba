import { expect, test } from 'vitest';
import { loneIndexes, plotData, timeWindow } from '../src/charts/plot-data';
import { BYTES_AXIS, RATE_AXIS } from '../src/charts/value-axes';
import { historyOf, readingAt } from './readings';

test('a gap breaks the line of every series', () => {
  const { points } = historyOf(...[0, 1000, 21_000].map((atMs) => readingAt(atMs, { usedMemory: 5 })));
  expect(plotData(points, ['usedBytes', 'limitBytes'])).toEqual([
    [0, 1000, 11_000, 21_000],
    [5, 5, null, 5],
    [1024, 1024, null, 1024],
  ]);
});

test('the window widens from one minute to five', () => {
  const { points } = historyOf(readingAt(0));
  expect(timeWindow(points, 1000)).toEqual({ fromMs: -59_000, toMs: 1000 });
  expect(timeWindow(points, 90_000)).toEqual({ fromMs: 0, toMs: 90_000 });
  expect(timeWindow(points, 400_000)).toEqual({ fromMs: 100_000, toMs: 400_000 });
});

test('values that no line would show are found', () => {
  expect(loneIndexes([0, null, 1, 2, null, 3, null])).toEqual([0, 5]);
});

test('axes have round ticks', () => {
  expect(RATE_AXIS.ticks(0)).toEqual([0, 1, 2, 3, 4]);
  expect(RATE_AXIS.ticks(1340)).toEqual([0, 500, 1000, 1500]);
  expect(BYTES_AXIS.ticks(3 * 1024 ** 2).map(BYTES_AXIS.formatTick)).toEqual(['0 B', '1 MB', '2 MB', '3 MB']);
});

// The chart asks once for its top, and again with that top for its grid.
test.each([RATE_AXIS, BYTES_AXIS])('an axis reaches the highest value, and its top gives the same ticks', (axis) => {
  for (let highest = 0.3; highest < 1e13; highest *= 1.17) {
    const ticks = axis.ticks(highest);
    const top = ticks.at(-1) ?? 0;
    expect(top).toBeGreaterThanOrEqual(highest);
    expect(ticks.length).toBeLessThanOrEqual(5);
    expect(axis.ticks(top)).toEqual(ticks);
  }
});

import { describe, expect, test } from 'vitest';
import { extendHistory, HISTORY_MS } from '../src/live/history';
import { CONNECTING, type LiveEvent, nextLiveState } from '../src/live/live-state';
import { historyOf, readingAt } from './readings';

describe('a history', () => {
  test('takes rates from the counters and the time between readings', () => {
    const { points } = historyOf(
      readingAt(0, { evictedKeys: 100, expiredKeys: 5, hits: 10, misses: 10 }),
      readingAt(2000, { evictedKeys: 160, expiredKeys: 6, hits: 13, misses: 11 }),
    );
    expect(points[1]).toMatchObject({ afterGap: false, evictedPerSecond: 30, expiredPerSecond: 0.5, hitRate: 0.75 });
  });

  test("starts from the server's own rates, not from its totals", () => {
    const { points } = historyOf(readingAt(0, { evictedKeys: 9000, evictedPerSecond: 7 }));
    expect(points[0]?.evictedPerSecond).toBe(7);
  });

  test('has no hit rate without reads, and no limit when maxmemory is 0', () => {
    const { points } = historyOf(readingAt(0), readingAt(1000, { maxmemory: 0 }));
    expect(points[1]).toMatchObject({ hitRate: null, limitBytes: null });
  });

  test.each([
    ['the counters started again', readingAt(1000, { since: new Date(900).toISOString() }), false],
    ['readings are far apart', readingAt(10_000, { evictedKeys: 500 }), false],
    ['the connection was lost', readingAt(1000, { evictedKeys: 500 }), true],
  ])('has a gap when %s', (_, reading, interrupted) => {
    const { points } = extendHistory(historyOf(readingAt(0, { evictedKeys: 50 })), reading, interrupted);
    expect(points[1]).toMatchObject({ afterGap: true, evictedPerSecond: 0 });
  });

  test("stays in order when the server's clock is set back", () => {
    const { points } = historyOf(readingAt(1000), readingAt(2000), readingAt(3000), readingAt(2000));
    expect(points.map((point) => point.atMs)).toEqual([1000, 2000]);
  });

  test('is bounded by age and by count', () => {
    const every = (stepMs: number): number[] =>
      historyOf(...Array.from({ length: 1000 }, (_, n) => readingAt(n * stepMs))).points.map((point) => point.atMs);
    expect(every(1000)[0]).toBe(999_000 - HISTORY_MS);
    expect(every(1)).toHaveLength(600);
  });
});

describe('the live state', () => {
  const readings = (atMs: number, ...names: string[]): LiveEvent => ({
    type: 'readings',
    readings: names.map((namespace) => readingAt(atMs, { namespace })),
    browserMs: atMs + 50_000,
  });

  test('forgets a namespace that has gone', () => {
    const state = [readings(0, 'a', 'b'), readings(1000, 'b')].reduce(nextLiveState, CONNECTING);
    expect([...state.histories.keys()]).toEqual(['b']);
    expect(state.histories.get('b')?.points).toHaveLength(2);
  });

  test("keeps to the server's clock while offline, and leaves a gap", () => {
    const offline = nextLiveState(nextLiveState(CONNECTING, readings(0, 'a')), { type: 'offline', browserMs: 50_700 });
    expect(offline).toMatchObject({ status: 'offline', nowMs: 700 });
    expect(nextLiveState(offline, readings(1000, 'a')).histories.get('a')?.points[1]?.afterGap).toBe(true);
  });
});

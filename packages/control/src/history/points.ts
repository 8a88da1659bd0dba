import type { Counts } from '@ebbcache/insight';
import type { Gauges, HistoryPoint, Rates, Span } from '../database';

const HOUR_MS = 3_600_000;

/** Held in memory. */
export const RECENT_TIER = { stepSeconds: 1, keptMs: 16 * 60_000 };
/** Each is kept a little past its promise, so that a chart of the whole range has its first step. */
export const STORED_TIERS = [
  { stepSeconds: 60, keptMs: 49 * HOUR_MS },
  { stepSeconds: 3600, keptMs: (30 * 24 + 2) * HOUR_MS },
] as const;

/** Of each kind, for each namespace. They stay whatever their age, as they tell how the settings came to be. */
export const MAX_CHANGES = 1000;

/** The scope of the namespaces on backends, which any node may record. */
export const SHARED_SCOPE = 'shared';
/** The scope of the embedded namespaces, where the database is not shared. */
export const EMBEDDED_SCOPE = 'embedded';

export const COUNT_NAMES = [
  'hits',
  'misses',
  'missesAfterEviction',
  'missesAfterExpiry',
  'expiredKeys',
  'evictedKeys',
  'rejectedWrites',
] as const satisfies (keyof Counts)[];

export const floorTo = (timeMs: number, stepMs: number): number => Math.floor(timeMs / stepMs) * stepMs;

/** A point with no counts, and the gauges of `like`. A cause of misses that `like` cannot tell stays null. */
export function idlePoint(atMs: number, stepSeconds: number, like: Counts & Gauges): HistoryPoint {
  return {
    atMs,
    stepSeconds,
    keys: like.keys,
    usedMemory: like.usedMemory,
    maxmemory: like.maxmemory,
    hits: 0,
    misses: 0,
    missesAfterEviction: like.missesAfterEviction === null ? null : 0,
    missesAfterExpiry: like.missesAfterExpiry === null ? null : 0,
    expiredKeys: 0,
    evictedKeys: 0,
    rejectedWrites: 0,
  };
}

/** Never below 0: a backend's counters start again when it restarts. */
export function addCounts(total: Counts, counts: Counts, factor = 1): void {
  for (const name of COUNT_NAMES) {
    const sum = total[name];
    if (sum !== null) total[name] = Math.max(0, sum + factor * (counts[name] ?? 0));
  }
}

/** One point for each step that has any of these, which are in order. */
export function rollUp(points: readonly HistoryPoint[], stepSeconds: number): HistoryPoint[] {
  const steps: HistoryPoint[] = [];
  for (const point of points) {
    const atMs = floorTo(point.atMs, stepSeconds * 1000);
    const earlier = steps.at(-1)?.atMs === atMs ? steps.pop() : undefined;
    const step = idlePoint(atMs, stepSeconds, point);
    if (earlier) addCounts(step, earlier);
    addCounts(step, point);
    steps.push(step);
  }
  return steps;
}

/** As `rollUp`, with an idle point for each other step in which the namespace was watched, and none for the rest. */
export function fillSteps(
  points: readonly HistoryPoint[],
  watched: Span[],
  range: Span,
  stepSeconds: number,
): HistoryPoint[] {
  const stepMs = stepSeconds * 1000;
  const busy = rollUp(points, stepSeconds);
  const filled: HistoryPoint[] = [];
  let next = 0;
  let atMs = floorTo(range.fromMs, stepMs);
  for (const { fromMs, toMs } of watched) {
    for (atMs = Math.max(atMs, floorTo(fromMs, stepMs)); atMs < Math.min(toMs, range.toMs); atMs += stepMs) {
      while (next < busy.length && busy[next].atMs <= atMs) next++;
      const latest = busy[next - 1];
      if (latest) filled.push(latest.atMs === atMs ? latest : idlePoint(atMs, stepSeconds, latest));
    }
  }
  return filled;
}

export function ratesOf({ hits, misses, evictedKeys, expiredKeys }: Counts, seconds: number): Rates {
  return {
    hitRate: hits + misses === 0 ? null : hits / (hits + misses),
    evictedPerSecond: evictedKeys / seconds,
    expiredPerSecond: expiredKeys / seconds,
  };
}

import type { ReadingFragment } from '../generated/operations';

export const READING_INTERVAL_MS = 1000;
export const HISTORY_MS = 5 * 60_000;
const MAX_POINTS = 2 * (HISTORY_MS / READING_INTERVAL_MS);
/** Readings further apart than this are not joined by a line. */
const MAX_STEP_MS = 3.5 * READING_INTERVAL_MS;

/** One moment on the charts. */
export interface Point {
  /** By the server's clock. */
  atMs: number;
  /** Nothing is known of the time just before this point. */
  afterGap: boolean;
  evictedPerSecond: number;
  expiredPerSecond: number;
  opsPerSecond: number;
  usedBytes: number;
  limitBytes: number | null;
  /** Since the point before. Null with no read. */
  hitRate: number | null;
  minuteHitRate: number | null;
}

export interface History {
  latest: ReadingFragment;
  points: readonly Point[];
}

type Rates = Pick<Point, 'evictedPerSecond' | 'expiredPerSecond' | 'hitRate'>;

/** From the counters, so that a burst is drawn exactly once however the readings fall. Nothing if they do not join. */
function ratesBetween(before: ReadingFragment, after: ReadingFragment): Rates | undefined {
  const stepMs = Date.parse(after.at) - Date.parse(before.at);
  if (before.since !== after.since || stepMs <= 0 || stepMs > MAX_STEP_MS) return undefined;
  const hits = after.hits - before.hits;
  const reads = hits + after.misses - before.misses;
  return {
    evictedPerSecond: ((after.evictedKeys - before.evictedKeys) * 1000) / stepMs,
    expiredPerSecond: ((after.expiredKeys - before.expiredKeys) * 1000) / stepMs,
    hitRate: reads > 0 ? hits / reads : null,
  };
}

/** The history with one more reading. `interrupted` says that the connection was lost since the last. */
export function extendHistory(history: History | undefined, reading: ReadingFragment, interrupted: boolean): History {
  const atMs = Date.parse(reading.at);
  const rates = history && !interrupted ? ratesBetween(history.latest, reading) : undefined;
  const point: Point = {
    atMs,
    afterGap: !rates,
    evictedPerSecond: reading.evictedPerSecond,
    expiredPerSecond: reading.expiredPerSecond,
    hitRate: null,
    ...rates,
    opsPerSecond: reading.opsPerSecond,
    usedBytes: reading.usedMemory,
    limitBytes: reading.maxmemory || null,
    minuteHitRate: reading.hitRate,
  };
  // Points from the future go too: the server's clock can be set back.
  const kept = (history?.points ?? []).filter((old) => old.atMs >= atMs - HISTORY_MS && old.atMs < atMs);
  return { latest: reading, points: [...kept, point].slice(-MAX_POINTS) };
}

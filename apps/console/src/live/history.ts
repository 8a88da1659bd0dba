import { type Point, type Rates, ratesOf } from '../charts/point';
import type { ReadingFragment } from '../generated/operations';

export const READING_INTERVAL_MS = 1000;
export const HISTORY_MS = 5 * 60_000;
const MAX_POINTS = 2 * (HISTORY_MS / READING_INTERVAL_MS);
/** Readings further apart than this are not joined by a line. */
const MAX_STEP_MS = 3.5 * READING_INTERVAL_MS;

export interface History {
  latest: ReadingFragment;
  points: readonly Point[];
}

const NO_READS = {
  hitRate: null,
  readsPerSecond: null,
  missesPerSecond: null,
  evictedMisses: null,
  expiredMisses: null,
  otherMisses: null,
  refusedPerSecond: null,
};

/** From the counters, so that a burst is drawn exactly once however the readings fall. Nothing if they do not join. */
function ratesBetween(before: ReadingFragment, after: ReadingFragment): Rates | undefined {
  const stepMs = Date.parse(after.at) - Date.parse(before.at);
  if (before.since !== after.since || stepMs <= 0 || stepMs > MAX_STEP_MS) return undefined;
  const rise = (from: number | null, to: number | null): number | null =>
    from === null || to === null ? null : to - from;
  const counts = {
    hits: after.hits - before.hits,
    misses: after.misses - before.misses,
    missesAfterEviction: rise(before.missesAfterEviction, after.missesAfterEviction),
    missesAfterExpiry: rise(before.missesAfterExpiry, after.missesAfterExpiry),
    evictedKeys: after.evictedKeys - before.evictedKeys,
    expiredKeys: after.expiredKeys - before.expiredKeys,
    rejectedWrites: after.rejectedWrites - before.rejectedWrites,
  };
  return ratesOf(counts, stepMs);
}

/** The history with one more reading. `interrupted` says that the connection was lost since the last. */
export function extendHistory(history: History | undefined, reading: ReadingFragment, interrupted: boolean): History {
  const atMs = Date.parse(reading.at);
  const rates = history && !interrupted ? ratesBetween(history.latest, reading) : undefined;
  const point: Point = {
    atMs,
    stepMs: READING_INTERVAL_MS,
    afterGap: !rates,
    evictedPerSecond: reading.evictedPerSecond,
    expiredPerSecond: reading.expiredPerSecond,
    ...NO_READS,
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

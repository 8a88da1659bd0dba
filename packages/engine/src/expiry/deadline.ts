import { type Expiry, LAST_DEADLINE_MS, NEVER, namedDeadline } from '@ebbcache/commands';
import { type Random, randomBelow } from '../random';
import type { EngineSettings } from '../settings';

export { NEVER, namedDeadline };

export interface WriteExpiry extends Expiry {
  /** Seconds. */
  jitter?: number | null;
}

/** What a write's deadline depends on. A Keyspace is one. */
export interface DeadlineSource {
  readonly settings: Pick<EngineSettings, 'defaultTtl' | 'ttlJitter'>;
  readonly time: { readonly nowMs: number };
  readonly random: Random;
}

/** The deadline that a write gives its key: the one it names or else the default, with jitter. */
export function writeDeadline(source: DeadlineSource, expiry: WriteExpiry): number {
  const { settings, time } = source;
  const jitterSeconds = expiry.jitter ?? settings.ttlJitter;
  let deadlineMs = namedDeadline(expiry, time.nowMs);
  if (deadlineMs === NEVER && settings.defaultTtl > 0) deadlineMs = time.nowMs + settings.defaultTtl * 1000;
  if (deadlineMs === NEVER || jitterSeconds === 0 || expiry.expiresAt != null) return deadlineMs;
  return Math.min(LAST_DEADLINE_MS, deadlineMs + randomBelow(source.random, jitterSeconds * 1000 + 1));
}

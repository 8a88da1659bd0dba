import { badInput, type Expiry } from '@ebbcache/commands';
import { type Random, randomBelow } from '../random';
import type { EngineSettings } from '../settings';

/** The deadline of a key with no expiry. */
export const NEVER = Number.POSITIVE_INFINITY;

const LAST_DEADLINE_MS = Date.UTC(9999, 11, 31, 23, 59, 59, 999);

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

/** The deadline that an expiry names, or NEVER if it names none. */
export function namedDeadline({ ttl, ttlMs, expiresAt }: Expiry, nowMs: number): number {
  const spanMs = ttl != null ? ttl * 1000 : ttlMs;
  const deadlineMs = spanMs != null ? nowMs + spanMs : expiresAt;
  if (deadlineMs == null) return NEVER;
  if (!(deadlineMs <= LAST_DEADLINE_MS)) throw badInput('The expiry is after the year 9999.');
  return deadlineMs;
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

import { badInput } from '@ebbcache/commands';
import { NEVER } from '../keyspace';
import { type Random, randomBelow } from '../random';
import type { EngineSettings } from '../settings';

const LAST_DEADLINE_MS = Date.UTC(9999, 11, 31, 23, 59, 59, 999);

/** The ways to name an expiry. As everywhere in the API, null means omitted. */
export interface Expiry {
  /** Seconds. */
  ttl?: number | null;
  ttlMs?: number | null;
  /** Milliseconds since 1970. */
  expiresAt?: number | null;
}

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

export function countNamedExpiries({ ttl, ttlMs, expiresAt }: Expiry): number {
  return Number(ttl != null) + Number(ttlMs != null) + Number(expiresAt != null);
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
  if (expiry.ttl != null && expiry.ttl <= 0) throw badInput(`ttl must be above 0, and is ${expiry.ttl}.`);
  if (expiry.ttlMs != null && expiry.ttlMs <= 0) throw badInput(`ttlMs must be above 0, and is ${expiry.ttlMs}.`);
  const jitterSeconds = expiry.jitter ?? settings.ttlJitter;
  if (jitterSeconds < 0) throw badInput(`jitter must be 0 or more, and is ${jitterSeconds}.`);

  let deadlineMs = namedDeadline(expiry, time.nowMs);
  if (deadlineMs === NEVER && settings.defaultTtl > 0) deadlineMs = time.nowMs + settings.defaultTtl * 1000;
  if (deadlineMs === NEVER || jitterSeconds === 0 || expiry.expiresAt != null) return deadlineMs;
  return Math.min(LAST_DEADLINE_MS, deadlineMs + randomBelow(source.random, jitterSeconds * 1000 + 1));
}

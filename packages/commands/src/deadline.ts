import { badInput } from './errors';
import type { Expiry } from './table/expiry';

/** The deadline of a key with no expiry. */
export const NEVER = Number.POSITIVE_INFINITY;

export const LAST_DEADLINE_MS = Date.UTC(9999, 11, 31, 23, 59, 59, 999);

/** The deadline that an expiry names, or NEVER if it names none. */
export function namedDeadline({ ttl, ttlMs, expiresAt }: Expiry, nowMs: number): number {
  const spanMs = ttl != null ? ttl * 1000 : ttlMs;
  const deadlineMs = spanMs != null ? nowMs + spanMs : expiresAt;
  if (deadlineMs == null) return NEVER;
  if (!(deadlineMs <= LAST_DEADLINE_MS)) throw badInput('The expiry is after the year 9999.');
  return deadlineMs;
}

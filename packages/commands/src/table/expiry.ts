import { instant, int, optional, positive, safeInt, type ValuesOf } from '../arguments';

/** The ways to name a deadline, which may have passed. */
export const expiryArgs = { ttl: optional(int, 'Seconds.'), ttlMs: optional(safeInt), expiresAt: optional(instant) };

/** The ways to give a written key a time to live. */
export const lifespanArgs = { ttl: optional(positive(int), 'Seconds.'), ttlMs: optional(positive(safeInt)) };

export type Expiry = ValuesOf<typeof expiryArgs>;

export function countNamedExpiries({ ttl, ttlMs, expiresAt }: Expiry): number {
  return Number(ttl != null) + Number(ttlMs != null) + Number(expiresAt != null);
}

import type { Client } from '../types.js';

/** Hosts say "for ever" with Infinity or a huge number, and the server takes no deadline after the year 9999. */
const FOR_EVER_MS = 1000 * 365 * 86_400_000;

/** Stores a value for a host's idea of a lifetime: none or 0 names no expiry, and one below 0 is already over. */
export async function storeFor(
  client: Client,
  key: string,
  value: string,
  lifetimeMs: number | undefined,
  tags?: string[],
): Promise<void> {
  if (!lifetimeMs || lifetimeMs >= FOR_EVER_MS) await client.set(key, value, { tags });
  else if (lifetimeMs < 0) await client.del(key);
  else await client.set(key, value, { tags, ttlMs: Math.ceil(lifetimeMs) });
}

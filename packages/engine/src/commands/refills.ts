import { assertName, badInput, CacheError, type Prefixes } from '@ebbcache/commands';
import type { Evictor } from '../eviction/evictor';
import type { Keyspace } from '../keyspace';
import { leaseCostBytes } from '../leases/leases';
import { NO_SLOT } from '../table/hash-index';
import { checkedTags } from '../tags/check-tags';
import { Invalidation } from '../tags/invalidation';

const MAX_LEASE_MS = 10 * 60_000;
/** Leases live on the JavaScript heap, which is far smaller than `maxmemory` may be. */
const MAX_LEASE_BYTES = 32 * 1024 * 1024;

export interface ClaimOptions {
  leaseMs: number;
  /** Those that the value will carry. */
  tags?: readonly string[] | null;
}

/** With neither a value nor a lease, someone else is computing. */
export interface Claim {
  value: string | null;
  lease: string | null;
}

/** A caller that has waited looks `again`, which counts no second hit or miss. */
export function claim(keyspace: Keyspace, evictor: Evictor, key: string, options: ClaimOptions, again: boolean): Claim {
  assertLeaseMs(options.leaseMs);
  const tags = checkedTags(options.tags);
  const slot = again ? keyspace.find(key) : keyspace.findForRead(key);
  let value: string | null = null;
  if (slot !== NO_SLOT) {
    keyspace.assertType(slot, 'STRING');
    keyspace.touch(slot);
    value = keyspace.table.valueAt(slot);
    const refreshAtMs = keyspace.refreshAtMsOf(slot);
    if (refreshAtMs === null || keyspace.time.nowMs < refreshAtMs) return { value, lease: null };
  }
  if (keyspace.leases.find(key)) return { value, lease: null };
  try {
    makeRoomForLease(keyspace, evictor, slot, leaseCostBytes(key, tags));
  } catch (error) {
    // With no room for a lease, the old value is still worth having.
    if (value !== null && error instanceof CacheError) return { value, lease: null };
    throw error;
  }
  return { value, lease: keyspace.leases.grant(key, options.leaseMs, tags).id };
}

export function release({ leases }: Keyspace, key: string, lease: string): boolean {
  assertName(key, 'key');
  if (leases.find(key)?.id !== lease) return false;
  leases.end(key);
  return true;
}

/** Ends the leases at once. The keys go as the caller runs the steps. */
export function invalidate(keyspace: Keyspace, given: readonly string[], prefixes: Prefixes): Invalidation {
  const tags = [...new Set(given)];
  for (const tag of tags) assertName(tag, 'tag');
  keyspace.leases.invalidate(tags, prefixes);
  return new Invalidation(keyspace, tags, prefixes);
}

export function assertLeaseMs(leaseMs: number): void {
  if (leaseMs < 1) throw badInput(`leaseMs must be 1 or more, and is ${leaseMs}.`);
  if (leaseMs > MAX_LEASE_MS) {
    throw new CacheError('TOO_LARGE', `leaseMs is ${leaseMs}; a lease lasts at most ${MAX_LEASE_MS} ms (10 minutes).`);
  }
}

function makeRoomForLease({ leases }: Keyspace, evictor: Evictor, slot: number, costBytes: number): void {
  while (leases.usedBytes + costBytes > MAX_LEASE_BYTES) {
    if (leases.reclaimSome()) continue;
    throw new CacheError('TOO_LARGE', `A namespace's live leases take at most ${MAX_LEASE_BYTES} bytes (32 MiB).`);
  }
  evictor.makeRoomBeside(slot, costBytes);
}

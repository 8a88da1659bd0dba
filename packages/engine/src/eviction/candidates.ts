import { NEVER } from '../expiry/deadline';
import type { Keyspace } from '../keyspace';

/** The keys that a policy may evict, numbered densely so that they can be sampled. */
export interface Candidates {
  count(keyspace: Keyspace): number;
  usedBytes(keyspace: Keyspace): number;
  slotAt(keyspace: Keyspace, position: number): number;
  includes(keyspace: Keyspace, slot: number): boolean;
}

export const allKeys: Candidates = {
  count: (keyspace) => keyspace.table.count,
  usedBytes: (keyspace) => keyspace.usedBytes - keyspace.leases.usedBytes,
  slotAt: (_keyspace, position) => position,
  includes: (keyspace, slot) => slot < keyspace.table.count,
};

export const volatileKeys: Candidates = {
  count: (keyspace) => keyspace.volatile.count,
  usedBytes: (keyspace) => keyspace.volatileBytes,
  slotAt: (keyspace, position) => keyspace.volatile.slotAt(position),
  includes: (keyspace, slot) => slot < keyspace.table.count && keyspace.deadlineOf(slot) !== NEVER,
};

export const noKeys: Candidates = {
  count: () => 0,
  usedBytes: () => 0,
  slotAt: () => {
    throw new RangeError('There is no candidate.');
  },
  includes: () => false,
};

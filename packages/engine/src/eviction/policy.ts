import type { Keyspace } from '../keyspace';
import { randomBelow } from '../random';
import { NO_SLOT } from '../table/hash-index';
import type { Candidates } from './candidates';

export interface EvictionPolicy {
  readonly candidates: Candidates;
  /** Before each write that needs more memory, whether or not it has to evict. */
  beforeGrowth?(keyspace: Keyspace): void;
  /** There must be a candidate other than `sparedSlot`, which may be NO_SLOT. */
  pickVictim(keyspace: Keyspace, sparedSlot: number): number;
}

export function isCandidate(keyspace: Keyspace, candidates: Candidates, slot: number): boolean {
  return slot !== NO_SLOT && candidates.includes(keyspace, slot);
}

/** A uniform draw from the candidates other than `sparedSlot`. */
export function sampleCandidate(keyspace: Keyspace, candidates: Candidates, sparedSlot: number): number {
  const count = candidates.count(keyspace) - Number(isCandidate(keyspace, candidates, sparedSlot));
  const slot = candidates.slotAt(keyspace, randomBelow(keyspace.random, count));
  // The last position was left out of the draw, and stands in for the spared key.
  return slot === sparedSlot ? candidates.slotAt(keyspace, count) : slot;
}

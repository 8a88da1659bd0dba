import type { Candidates } from './candidates';
import { type EvictionPolicy, sampleCandidate } from './policy';

export function randomPolicy(candidates: Candidates): EvictionPolicy {
  return { candidates, pickVictim: (keyspace, sparedSlot) => sampleCandidate(keyspace, candidates, sparedSlot) };
}

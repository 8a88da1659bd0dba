import type { Keyspace } from '../keyspace';
import type { Candidates } from './candidates';
import { type EvictionPolicy, sampleCandidate } from './policy';

const POOL_SIZE = 16;

/** The key with the lowest rank goes first; among equals, the one that has been idle longest. */
export type Rank = (keyspace: Keyspace, slot: number) => number;

/**
 * Redis's approximation of a priority queue: each eviction samples a few keys into a pool of the best seen so far, and
 * takes the best. It costs O(samples), and an access costs nothing.
 */
export class PooledPolicy implements EvictionPolicy {
  // Sorted, with the next victim last.
  private readonly slots = new Int32Array(POOL_SIZE);
  private readonly ranks = new Float64Array(POOL_SIZE);
  private readonly stamps = new Float64Array(POOL_SIZE);
  private size = 0;

  constructor(
    readonly candidates: Candidates,
    private readonly rankOf: Rank,
  ) {}

  pickVictim(keyspace: Keyspace, sparedSlot: number): number {
    // Stale entries can crowd out a round's samples. The pool is then empty, so a second round finds a victim.
    for (;;) {
      this.sample(keyspace, sparedSlot);
      while (this.size > 0) {
        const slot = this.slots[--this.size];
        if (slot !== sparedSlot && this.isStillAsScored(keyspace, this.size)) return slot;
      }
    }
  }

  private sample(keyspace: Keyspace, sparedSlot: number): void {
    const { samples } = keyspace.settings;
    const count = this.candidates.count(keyspace);
    // Where the samples could cover every candidate, they do.
    for (let drawn = 0; drawn < Math.min(samples, count); drawn++) {
      const slot =
        count <= samples
          ? this.candidates.slotAt(keyspace, drawn)
          : sampleCandidate(keyspace, this.candidates, sparedSlot);
      if (slot !== sparedSlot) this.offer(slot, this.rankOf(keyspace, slot), keyspace.stampOf(slot));
    }
  }

  /** Every access gets a new stamp, so an unchanged one means the same key, untouched since it was pooled. */
  private isStillAsScored(keyspace: Keyspace, position: number): boolean {
    const slot = this.slots[position];
    return (
      this.candidates.includes(keyspace, slot) &&
      keyspace.stampOf(slot) === this.stamps[position] &&
      this.rankOf(keyspace, slot) <= this.ranks[position]
    );
  }

  private offer(slot: number, rank: number, stamp: number): void {
    const { slots, ranks, stamps } = this;
    let place = 0;
    while (place < this.size && (ranks[place] > rank || (ranks[place] === rank && stamps[place] > stamp))) place++;
    if (place < this.size && slots[place] === slot && stamps[place] === stamp) return;
    if (this.size < POOL_SIZE) {
      for (let position = this.size++; position > place; position--) this.copyEntry(position - 1, position);
    } else {
      if (place === 0) return;
      place--;
      for (let position = 0; position < place; position++) this.copyEntry(position + 1, position);
    }
    slots[place] = slot;
    ranks[place] = rank;
    stamps[place] = stamp;
  }

  private copyEntry(from: number, to: number): void {
    this.slots[to] = this.slots[from];
    this.ranks[to] = this.ranks[from];
    this.stamps[to] = this.stamps[from];
  }
}

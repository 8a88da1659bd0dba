import type { Keyspace } from '../../keyspace';
import { randomBelow } from '../../random';
import { allKeys } from '../candidates';
import type { EvictionPolicy } from '../policy';
import { fullnessOf, Learner, MIN_FULLNESS } from './learner';

/** Keys of little worth are rarer than keys that are merely old, so it takes more draws to meet one. */
const DRAWS_PER_SAMPLE = 3;
/** The victim, and the runners-up that the next eviction looks at again. */
const SHORTLIST_SIZE = 4;
const MIN_KEYS_TO_WATCH = 16;
const WORTH_OF_EXPIRED = -1;
const BATCH_SIZE = 16;

// An eviction is synchronous, so all namespaces share its working space.
const batchSlots = new Int32Array(BATCH_SIZE);
const batchExpired = new Uint8Array(BATCH_SIZE);

/** Evicts the sampled key that is expected to earn the fewest hits for the memory it holds. */
export class AdaptivePolicy implements EvictionPolicy {
  readonly candidates = allKeys;
  // Sorted, with the victim first. Only slots outlast an eviction, so a key that has moved or changed is judged afresh.
  private readonly slots = new Int32Array(SHORTLIST_SIZE);
  private readonly worths = new Float64Array(SHORTLIST_SIZE);
  private size = 0;

  /** Learning starts here rather than at a key's creation, which loading from disk does too. */
  beforeGrowth(keyspace: Keyspace): void {
    if (keyspace.tracker || keyspace.table.count < MIN_KEYS_TO_WATCH) return;
    if (fullnessOf(keyspace) >= MIN_FULLNESS) learnerOf(keyspace);
  }

  pickVictim(keyspace: Keyspace, sparedSlot: number): number {
    const learner = learnerOf(keyspace);
    learner.rebuildIfDue();
    const { count } = keyspace.table;
    const listed = this.size;
    this.size = 0;
    // The new list fills from the front, and so stays behind the place that is being read.
    for (let place = 1; place < listed; place++) {
      const slot = this.slots[place];
      if (slot < count && slot !== sparedSlot) this.offer(keyspace, learner, slot, keyspace.isExpired(slot));
    }
    const draws = Math.min(count, keyspace.settings.samples * DRAWS_PER_SAMPLE);
    for (let drawn = 0; drawn < draws || this.size === 0; ) {
      const length = Math.max(1, Math.min(BATCH_SIZE, draws - drawn));
      // Where the draws could cover every key, they do.
      for (let n = 0; n < length; n++, drawn++) {
        batchSlots[n] = draws === count ? drawn : randomBelow(keyspace.random, count);
      }
      this.offerBatch(keyspace, learner, length, sparedSlot);
    }
    return this.slots[0];
  }

  private offerBatch(keyspace: Keyspace, learner: Learner, length: number, sparedSlot: number): void {
    // The first look at each record has a loop of its own, so that the processor fetches them all at once.
    for (let n = 0; n < length; n++) batchExpired[n] = Number(keyspace.isExpired(batchSlots[n]));
    for (let n = 0; n < length; n++) {
      if (batchSlots[n] !== sparedSlot) this.offer(keyspace, learner, batchSlots[n], batchExpired[n] === 1);
    }
  }

  private offer(keyspace: Keyspace, learner: Learner, slot: number, isExpired: boolean): void {
    const { slots, worths } = this;
    const worth = isExpired ? WORTH_OF_EXPIRED : learner.worthOf(slot);
    let place = this.size;
    while (place > 0 && this.goesBefore(keyspace, slot, worth, place - 1)) place--;
    if (place === SHORTLIST_SIZE || (place > 0 && slots[place - 1] === slot)) return;
    if (this.size < SHORTLIST_SIZE) this.size++;
    for (let later = this.size - 1; later > place; later--) {
      slots[later] = slots[later - 1];
      worths[later] = worths[later - 1];
    }
    slots[place] = slot;
    worths[place] = worth;
  }

  /** Among keys of equal worth, the one that has been idle longest goes first. */
  private goesBefore(keyspace: Keyspace, slot: number, worth: number, place: number): boolean {
    const listedWorth = this.worths[place];
    return worth === listedWorth ? keyspace.stampOf(slot) < keyspace.stampOf(this.slots[place]) : worth < listedWorth;
  }
}

/** Made on first use. The keyspace holds it, and drops it with its keys. */
function learnerOf(keyspace: Keyspace): Learner {
  if (keyspace.tracker instanceof Learner) return keyspace.tracker;
  const learner = new Learner(keyspace);
  keyspace.tracker = learner;
  return learner;
}

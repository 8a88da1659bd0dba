import type { Keyspace } from '../keyspace';
import type { KeyspaceObserver } from '../observer';

/**
 * Visits every key that lives through the walk, a few at a time, while commands go on in between. It goes downward,
 * and keys move only to lower slots, so none slips past it; one may be visited twice. Expired keys are removed.
 */
export class Walk {
  private cursor: number;

  constructor(private readonly keyspace: Keyspace) {
    this.cursor = keyspace.table.count;
  }

  /** Visits the next key, if it is live. False once the walk is over. */
  next(visit?: (slot: number) => void): boolean {
    this.cursor = Math.min(this.cursor, this.keyspace.table.count);
    if (this.cursor === 0) return false;
    const slot = this.cursor - 1;
    if (!this.keyspace.removeIfExpired(slot)) visit?.(slot);
    this.cursor = slot;
    return true;
  }

  /**
   * Passes on the effects that the visits will not show: those on keys behind the walk, and every removal, since a key
   * that is ahead may have been visited before it moved. Visits and these effects, in order, apply nothing twice.
   */
  missedEffects(observer: Required<Omit<KeyspaceObserver, 'read' | 'deletedMissing' | 'refused'>>): KeyspaceObserver {
    const isBehind = (slot: number): boolean => slot >= this.cursor;
    return {
      written: (slot) => isBehind(slot) && observer.written(slot),
      edited: (slot, edit) => isBehind(slot) && observer.edited(slot, edit),
      deadlineChanged: (slot) => isBehind(slot) && observer.deadlineChanged(slot),
      removing: (slot, cause) => observer.removing(slot, cause),
      flushed: () => observer.flushed(),
    };
  }
}

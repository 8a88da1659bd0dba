import type { Keyspace } from '../keyspace';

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

  get keysLeft(): number {
    return Math.min(this.cursor, this.keyspace.table.count);
  }

  hasPassed(slot: number): boolean {
    return slot >= this.cursor;
  }
}

import type { RemovalCause } from './observer';

/** A policy's own record of the keys. Unlike an observer it sees every access, and its memory counts in `usedBytes`. */
export interface AccessTracker {
  created(slot: number): void;
  /** While the key still has the stamp of its previous access. */
  accessing(slot: number): void;
  removing(slot: number, cause: RemovalCause): void;
  /** Gives back all the memory that it has charged. */
  release(): void;
}

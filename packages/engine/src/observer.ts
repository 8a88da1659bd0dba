export type RemovalCause = 'DELETED' | 'EXPIRED' | 'EVICTED';

/** Sees everything that happens to the keys. A slot is good only during the call, which must not change the keyspace. */
export interface KeyspaceObserver {
  /** A read that counts as a hit or a miss. On a miss the slot is NO_SLOT. */
  read(key: string, slot: number): void;
  /** After a key's value or deadline changed. */
  written(slot: number): void;
  /** Before a key goes. */
  removing(slot: number, cause: RemovalCause): void;
  /** After every key went at once. */
  flushed(): void;
}

import type { Runtime } from '@ebbcache/store';
import type { Database } from '../database';
import type { Stores } from '../stores';

/** A place in the queue of one namespace's changes. No other change runs from when it has come until its end. */
export interface Turn {
  /** Throws if it cannot come. */
  hasCome(): boolean;
  /** Also before it has come. */
  end(): void;
}

export interface MoveHost {
  readonly database: Database;
  readonly stores: Stores;
  readonly runtime: Runtime;
  takeTurn(name: string): Turn;
  /** As far as this node has heard. An older node gives a backend away without looking for a move. */
  assertBackendFree(backend: string): void;
  /** By a namespace of any node. Never rejects. */
  isBackendUsed(backend: string): Promise<boolean>;
}

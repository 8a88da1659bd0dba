import type { Caller } from './caller';
import type { ArgsOf, CommandName } from './commands';
import type { CacheError } from './errors';
import type { Outcome } from './sliced';

/** Nothing can interrupt an atomic operation, so these bound how long it takes. */
export const ATOMIC_LIMITS = {
  // The dispatcher holds the arguments to these, before anything runs.
  commands: 100,
  /** Keys, members and tags, in all lists together. */
  items: 10_000,
  characters: 1024 * 1024,
  // A driver holds what is stored to these. The command that would pass one is TOO_LARGE, and changes nothing.
  /** Members that are read, searched or removed by a range, and keys that are invalidated. */
  touchedMembers: 10_000,
  readBytes: 8 * 1024 * 1024,
} as const;

export type CheckedCommand = {
  [Name in CommandName]: { readonly name: Name; readonly args: ArgsOf<Name>; readonly caller: Caller };
}[CommandName];

export interface AtomicTarget {
  /**
   * Runs the commands in order with no other between them, so that after a crash their writes are all there or none.
   * One that is refused gives its error in its place, and undoes no other. If they cannot be atomic here, it throws
   * before any runs. None is a subscription, a claim that waits, or declared with `neverAtomic`.
   */
  executeAtomically(commands: readonly CheckedCommand[]): Outcome<(unknown | CacheError)[]>;
}

import type { CommandName, Implementations } from '@ebbcache/commands';
import type { Evictor } from '../eviction/evictor';
import type { Keyspace } from '../keyspace';

/**
 * What a command works on. A write that is not sliced must change nothing before it has room, as it is run again if
 * making room takes more than one step. After a yield, a slot in hand is stale.
 */
export interface CommandContext {
  readonly keyspace: Keyspace;
  readonly evictor: Evictor;
}

export type SomeCommands = Partial<Implementations<CommandContext>>;

/** The others are answered by observers of the engine. */
export type EngineCommandName = Exclude<CommandName, 'whyMissing' | 'keyEvents' | 'entries'>;

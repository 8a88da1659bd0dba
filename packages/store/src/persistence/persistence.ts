import { join } from 'node:path';
import { CacheError } from '@ebbcache/commands';
import type { KeyspaceView, Records } from '@ebbcache/engine';
import type { Scheduler } from '../embedded/scheduler';
import type { Runtime } from '../runtime';
import type { FsyncName } from '../settings/definitions';
import type { StoreIdentity } from '../store';
import type { DiskReserve } from './disk-reserve';
import type { LoadOptions } from './load-file';

export interface Log {
  warn(message: string): void;
  error(message: string): void;
}

/** The namespace that a mode of persistence serves. */
export interface SavedNamespace {
  readonly name: string;
  /** Each of its files is this with an extension. */
  readonly pathStem: string;
  readonly keyspace: KeyspaceView;
  readonly records: Records;
  readonly runtime: Runtime;
  readonly scheduler: Scheduler;
  readonly log: Log;
  readonly reserve: DiskReserve;
  fsync(): FsyncName;
}

/**
 * One mode of keeping a namespace on disk. Each has files of its own, so a crash during a change of mode finds those
 * of whichever mode the database names. A mode leaves out the hooks that it has no use for.
 */
export interface Persistence {
  /** Its files, the one that holds the keys first. */
  readonly paths: readonly string[];

  /** At start: reads the file, and leaves it as it is. */
  load?(options: LoadOptions): Promise<void>;
  /** At start, once all namespaces are loaded and before any change. */
  resume?(): Promise<void>;
  /** On a change to this mode: makes its files agree with the keys, and keeps them so. */
  begin?(): Promise<void>;

  /** Before a write. A removal only takes keys away. */
  assertWritable?(isRemoval: boolean): void;
  /** After a write. The answer waits for the promise, if there is one. */
  commit?(): Promise<void> | undefined;
  /** After a read or background work, which may have removed keys. Never throws. */
  catchUp?(): void;
  /** `hz` times a second. Never throws. */
  tick?(): void;
  /** After a flush. Resolves when no crash can bring the keys back. */
  flushed?(): Promise<void>;
  save?(): Promise<void>;

  /** On a clean stop. */
  stop?(): Promise<void>;
  /** Ends its work without saving, so that its files can be deleted. */
  abandon?(): Promise<void>;
}

/** With part of the id, so that a new namespace never finds the files of a deleted one of the same name. */
export const pathStemOf = (folder: string, { id, name }: StoreIdentity): string =>
  join(folder, `${name}-${id.slice(0, 8)}`);

export function storageFailed(what: string, cause: unknown): CacheError {
  return cause instanceof CacheError ? cause : new CacheError('STORAGE_FAILED', `${what}: ${(cause as Error).message}`);
}

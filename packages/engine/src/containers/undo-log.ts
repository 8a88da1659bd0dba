import type { Text } from '@ebbcache/commands';
import type { RawName } from './member-table';

export const MAX_UNDO_BYTES = 16 * 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 128;

/** What a member was before one change. */
export interface Undo {
  readonly containerId: number;
  readonly name: RawName;
  /** Undefined if the change added it. */
  readonly payload: Text | number | undefined;
}

export interface UndoReader {
  readonly containerId: number;
  /** The number of the next entry for it. */
  position: number;
}

export function undoBytesOf({ name, payload }: Undo): number {
  return ENTRY_OVERHEAD_BYTES + name.length + (typeof payload === 'number' ? 0 : (payload?.length ?? 0));
}

/**
 * The changes to containers that long reads have open. A writer adds one entry however many read, and each reader works
 * through them in its own steps. Past its cap the log drops its readers, so that it never holds a writer up.
 */
export class UndoLog {
  private readonly readers = new Set<UndoReader>();
  private readonly readerCounts = new Map<number, number>();
  private entries: Undo[] = [];
  /** The number of the first entry. */
  private start = 0;
  private bytes = 0;

  get isEmpty(): boolean {
    return this.readers.size === 0 && this.bytes === 0;
  }

  isWatching(containerId: number): boolean {
    return this.readerCounts.has(containerId);
  }

  add(undo: Undo): void {
    this.entries.push(undo);
    this.bytes += undoBytesOf(undo);
    if (this.bytes > MAX_UNDO_BYTES) this.clear();
  }

  open(containerId: number): UndoReader {
    const reader = { containerId, position: this.start + this.entries.length };
    this.readers.add(reader);
    this.readerCounts.set(containerId, (this.readerCounts.get(containerId) ?? 0) + 1);
    return reader;
  }

  /** False if it has been dropped. */
  has(reader: UndoReader): boolean {
    return this.readers.has(reader);
  }

  /** The next entry, which may be of any container. Undefined once the reader has caught up. */
  next(reader: UndoReader): Undo | undefined {
    const undo = this.entries[reader.position - this.start];
    if (undo) reader.position++;
    return undo;
  }

  close(reader: UndoReader): void {
    if (!this.readers.delete(reader)) return;
    const count = (this.readerCounts.get(reader.containerId) as number) - 1;
    if (count > 0) this.readerCounts.set(reader.containerId, count);
    else this.readerCounts.delete(reader.containerId);
    this.forgetSeen();
  }

  /** For a change that is too large to note. */
  dropReadersOf(containerId: number): void {
    for (const reader of this.readers) if (reader.containerId === containerId) this.close(reader);
  }

  /** Drops the entries that every reader has passed. */
  forgetSeen(): void {
    if (this.entries.length === 0) return;
    let end = this.start + this.entries.length;
    for (const { position } of this.readers) end = Math.min(end, position);
    for (const undo of this.entries.splice(0, end - this.start)) this.bytes -= undoBytesOf(undo);
    this.start = end;
  }

  clear(): void {
    this.readers.clear();
    this.readerCounts.clear();
    this.entries = [];
    this.bytes = 0;
  }
}

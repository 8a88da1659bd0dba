import { close, closeSync, fdatasync, ftruncateSync, open as openFd, openSync, renameSync, writeSync } from 'node:fs';
import { open, rm, truncate } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import type { KeyspaceObserver, KeyspaceView, RecordBuffer, Records } from '@ebbcache/engine';
import { encodeHeader, FILE_HEADER_BYTES, FORMAT_VERSION, FRAME_HEADER_BYTES, sealFrame } from './format';
import type { LoadedFile } from './load-file';

export const OWNER_ONLY = 0o600;
const SPILL_BYTES = 128 * 1024;
/** No file has this descriptor, so using one that is closed fails, and cannot reach another that took its number. */
const CLOSED = -1;

interface RecordSource {
  readonly keyspace: KeyspaceView;
  readonly records: Records;
}

/**
 * A file that records are appended to, a frame at a time. Writing is synchronous: it only copies to the system's
 * cache, and a command can then answer with no promise. Syncing, which waits for the disk, is not.
 */
export class RecordFile {
  readonly records: RecordBuffer;
  private syncedBytes = 0;
  private removeObserver: (() => void) | undefined;

  private constructor(
    /** Not a FileHandle, which cannot be closed synchronously. */
    private fd: number,
    private readonly source: RecordSource,
    public sizeBytes: number,
  ) {
    this.records = source.records.newBuffer(FRAME_HEADER_BYTES);
  }

  static async create(path: string, source: RecordSource): Promise<RecordFile> {
    return new RecordFile(await promisify(openFd)(path, 'w', OWNER_ONLY), source, FILE_HEADER_BYTES);
  }

  /** Drops whatever lies behind its last whole frame. */
  static async reopen(path: string, source: RecordSource, loaded: LoadedFile): Promise<RecordFile> {
    await truncate(path, loaded.intactBytes);
    const file = new RecordFile(await promisify(openFd)(path, 'r+'), source, loaded.intactBytes);
    if (loaded.version < FORMAT_VERSION) {
      // It is about to take records of this version, which an older server must refuse by name.
      file.writeAt(encodeHeader(loaded), 0);
      await file.sync();
    }
    return file;
  }

  get isSynced(): boolean {
    return this.syncedBytes === this.sizeBytes;
  }

  /** At most until the file is closed. */
  observe(observer: KeyspaceObserver): void {
    this.removeObserver = this.source.keyspace.observers.add(observer);
  }

  stopObserving(): void {
    this.removeObserver?.();
  }

  /** Hands the gathered records to the system as one frame. If that fails they are kept, and no part stays in the file. */
  writeRecords(): void {
    if (this.records.recordBytes === 0) return;
    const frame = this.records.contents();
    sealFrame(frame);
    try {
      this.writeAt(frame, this.sizeBytes);
    } catch (error) {
      ftruncateSync(this.fd, this.sizeBytes);
      throw error;
    }
    this.sizeBytes += frame.length;
    this.records.clear();
  }

  /** Writes the records if there are many. */
  spill(): void {
    if (this.records.recordBytes >= SPILL_BYTES) this.writeRecords();
  }

  /** Writes the header, which vouches for all that the file holds so far. */
  seal(): void {
    this.writeRecords();
    this.writeAt(encodeHeader({ sealedBytes: this.sizeBytes, clockMs: this.source.keyspace.time.elapsedMs }), 0);
  }

  async sync(): Promise<void> {
    const { sizeBytes } = this;
    await promisify(fdatasync)(this.fd);
    this.syncedBytes = sizeBytes;
  }

  /** No sync may be under way. */
  async close(): Promise<void> {
    const { fd } = this;
    this.stopObserving();
    this.fd = CLOSED;
    if (fd !== CLOSED) await promisify(close)(fd);
  }

  /** Closes the file, which is at `path`, so that `replace` can put another there. If that fails, it is open again. */
  closeFor(path: string, replace: () => void): void {
    const { fd } = this;
    this.fd = CLOSED;
    if (fd !== CLOSED) closeSync(fd);
    try {
      replace();
    } catch (error) {
      this.fd = openSync(path, 'r+');
      throw error;
    }
  }

  private writeAt(bytes: Buffer, position: number): void {
    for (let written = 0; written < bytes.length; ) {
      written += writeSync(this.fd, bytes, written, bytes.length - written, position + written);
    }
  }
}

/**
 * Renames `from` to `path`, which `old` has open. Windows and its shared folders refuse that until it is closed.
 * Elsewhere it stays open, or the rename itself would free its blocks, and hold up the thread for as long.
 */
export function renameOver(from: string, path: string, old: RecordFile | undefined): void {
  try {
    renameSync(from, path);
  } catch (error) {
    if (!old) throw error;
    old.closeFor(path, () => renameSync(from, path));
  }
}

/** Makes a file's new name, or its removal, survive a power cut. */
export async function syncFolderOf(path: string): Promise<void> {
  // Windows cannot open a folder, and journals its changes anyway.
  if (process.platform === 'win32') return;
  const folder = await open(dirname(path), 'r');
  await folder.sync().finally(() => folder.close());
}

export async function removeDurably(path: string): Promise<void> {
  await rm(path, { force: true });
  await syncFolderOf(path);
}

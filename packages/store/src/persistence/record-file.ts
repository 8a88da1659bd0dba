import { ftruncateSync, writeSync } from 'node:fs';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { KeyspaceObserver, KeyspaceView, RecordBuffer, Records } from '@ebbcache/engine';
import { encodeHeader, FILE_HEADER_BYTES, FORMAT_VERSION, FRAME_HEADER_BYTES, sealFrame } from './format';
import type { LoadedFile } from './load-file';

const OWNER_ONLY = 0o600;
const SPILL_BYTES = 128 * 1024;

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
    private readonly handle: FileHandle,
    private readonly source: RecordSource,
    public sizeBytes: number,
  ) {
    this.records = source.records.newBuffer(FRAME_HEADER_BYTES);
  }

  static async create(path: string, source: RecordSource): Promise<RecordFile> {
    return new RecordFile(await open(path, 'w', OWNER_ONLY), source, FILE_HEADER_BYTES);
  }

  /** Drops whatever lies behind its last whole frame. */
  static async reopen(path: string, source: RecordSource, loaded: LoadedFile): Promise<RecordFile> {
    const handle = await open(path, 'r+');
    await handle.truncate(loaded.intactBytes);
    const file = new RecordFile(handle, source, loaded.intactBytes);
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
      ftruncateSync(this.handle.fd, this.sizeBytes);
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
    await this.handle.datasync();
    this.syncedBytes = sizeBytes;
  }

  close(): Promise<void> {
    this.stopObserving();
    return this.handle.close();
  }

  private writeAt(bytes: Buffer, position: number): void {
    for (let written = 0; written < bytes.length; ) {
      written += writeSync(this.handle.fd, bytes, written, bytes.length - written, position + written);
    }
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

import { type FileHandle, open } from 'node:fs/promises';
import type { Records } from '@ebbcache/engine';
import {
  decodeHeader,
  FILE_HEADER_BYTES,
  type FileHeader,
  FRAME_HEADER_BYTES,
  frameBytesOf,
  payloadOf,
  UnreadableFile,
} from './format';

export interface LoadOptions {
  signal?: AbortSignal;
  onProgress?(loadedBytes: number, totalBytes: number): void;
}

export interface LoadedFile extends FileHeader {
  version: number;
  /** Up to the end of the last whole frame. */
  intactBytes: number;
  /** What a crash left of a frame after that. */
  tornBytes: number;
}

const READ_BYTES = 1024 * 1024;
const SECTOR_BYTES = 512;

/** Replays a file into the keyspace, and changes nothing on disk. Undefined if there is no such file. */
export async function loadFile(path: string, records: Records, options: LoadOptions): Promise<LoadedFile | undefined> {
  const handle = await open(path, 'r').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!handle) return undefined;
  try {
    return await replayFrames(new Reader(handle, (await handle.stat()).size, options), records);
  } finally {
    await handle.close();
  }
}

async function replayFrames(reader: Reader, records: Records): Promise<LoadedFile> {
  const { fileBytes } = reader;
  const { version, sealedBytes, clockMs } = decodeHeader(await reader.read(0, Math.min(fileBytes, FILE_HEADER_BYTES)));
  if (fileBytes < sealedBytes) throw new UnreadableFile(`it is cut short, at ${fileBytes} of ${sealedBytes} bytes`);
  records.resumeClockFrom(clockMs);

  let position = FILE_HEADER_BYTES;
  const damage = (detail = ''): UnreadableFile =>
    new UnreadableFile(
      `it is damaged from byte ${position} on${detail}`,
      position >= sealedBytes ? position : undefined,
    );
  while (position + FRAME_HEADER_BYTES <= fileBytes) {
    const frameBytes = frameBytesOf(
      reader.held(position, FRAME_HEADER_BYTES) ?? (await reader.read(position, FRAME_HEADER_BYTES)),
    );
    if (frameBytes === undefined && (await endsInZeros(reader, position, FRAME_HEADER_BYTES))) break;
    if (frameBytes === undefined) throw damage();
    if (position + frameBytes > fileBytes) break;
    const payload = payloadOf(reader.held(position, frameBytes) ?? (await reader.read(position, frameBytes)));
    if (!payload && (await endsInZeros(reader, position, frameBytes))) break;
    if (!payload) throw damage();
    try {
      records.replay(payload);
    } catch (error) {
      throw damage(` (${(error as Error).message})`);
    }
    position += frameBytes;
  }
  if (position < sealedBytes) throw damage();
  return { version, sealedBytes, clockMs, intactBytes: position, tornBytes: fileBytes - position };
}

/**
 * After a power cut, a file system may show zeros where it had not yet written: from the end of an earlier write, or
 * from the start of a sector. True if such a run starts within these bytes and goes on to the end of the file.
 */
function endsInZeros(reader: Reader, position: number, length: number): Promise<boolean> {
  const lastByte = position + length - 1;
  return reader.isZeroFrom(Math.max(position, lastByte - (lastByte % SECTOR_BYTES)));
}

/** A window onto the file, so that small frames share one read. What it returns is good until the next read. */
class Reader {
  private buffer = Buffer.alloc(0);
  private start = 0;
  private end = 0;

  constructor(
    private readonly handle: FileHandle,
    readonly fileBytes: number,
    private readonly options: LoadOptions,
  ) {}

  held(position: number, length: number): Buffer | undefined {
    const isHeld = position >= this.start && position + length <= this.end;
    return isHeld ? this.buffer.subarray(position - this.start, position - this.start + length) : undefined;
  }

  async read(position: number, length: number): Promise<Buffer> {
    this.options.signal?.throwIfAborted();
    this.options.onProgress?.(position, this.fileBytes);
    const wanted = Math.min(Math.max(length, READ_BYTES), this.fileBytes - position);
    if (wanted > this.buffer.length) this.buffer = Buffer.allocUnsafeSlow(wanted);
    this.start = position;
    for (this.end = position; this.end < position + wanted; ) {
      const filled = this.end - position;
      const { bytesRead } = await this.handle.read(this.buffer, filled, wanted - filled, this.end);
      if (bytesRead === 0) throw new UnreadableFile('it shrank while it was being read');
      this.end += bytesRead;
    }
    return this.buffer.subarray(0, length);
  }

  async isZeroFrom(position: number): Promise<boolean> {
    for (let from = position; from < this.fileBytes; from += READ_BYTES) {
      if ((await this.read(from, Math.min(READ_BYTES, this.fileBytes - from))).some((byte) => byte !== 0)) return false;
    }
    return true;
  }
}

import { once } from 'node:events';
import { createReadStream, type ReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { OnProgress } from '../progress';
import { parseKeys } from './keys';

/** A control character, so no plain trace starts with it. */
const GZIP_FIRST_BYTE = 0x1f;
const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'permission is denied',
  Z_BUF_ERROR: 'the gzip data is truncated',
  Z_DATA_ERROR: 'the gzip data is damaged',
};

/** Streams a trace's keys in batches. It reads once from start to end, so a pipe will do. */
export async function* readTrace(path: string, onProgress?: OnProgress): AsyncGenerator<string[]> {
  try {
    const stats = await stat(path);
    const file = createReadStream(path);
    for await (const keys of parseKeys(await unzipped(file))) {
      yield keys;
      if (stats.isFile()) onProgress?.(file.bytesRead / stats.size);
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot replay ${path}: ${CAUSES[code] ?? message}.`, { cause: error });
  }
}

async function unzipped(file: ReadStream): Promise<Readable> {
  await once(file, 'readable');
  const head: Buffer | null = file.read(1);
  if (head === null) return file;
  file.unshift(head);
  // A failure reaches whoever reads the last stream, so the callback has nothing to do.
  return head[0] === GZIP_FIRST_BYTE ? pipeline(file, createGunzip(), () => {}) : file;
}

import { createWriteStream } from 'node:fs';
import { readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { constants, createGzip, gunzip } from 'node:zlib';
import { COST_RECORD_BYTES, COST_SET_BYTES, CostRecord } from '@ebbcache/insight';
import type { StoreIdentity } from '../store';
import { draftPathOf } from './image';
import { PeriodicFile } from './periodic-file';
import { type Log, pathStemOf, type SavedNamespace } from './persistence';
import { OWNER_ONLY } from './record-file';

const EXTENSION = '.costs';
/** It ends in the format's version. The time of the save follows it: docs/file-formats.md has the layout. */
const MAGIC = Buffer.from('EBBCOSTS\x01\0\0\0');
const HEADER_BYTES = MAGIC.length + Float64Array.BYTES_PER_ELEMENT;
const CONTENT_BYTES = HEADER_BYTES + COST_RECORD_BYTES;
const SLICE_BYTES = 4096 * COST_SET_BYTES;

/** Keeps the costs of a backend's keys through a node's restart. Refills teach them again, so no fault of it is fatal. */
export class CostFile {
  private readonly path: string;
  private readonly file: PeriodicFile;

  constructor(
    private readonly host: Pick<SavedNamespace, 'pathStem' | 'runtime' | 'log'>,
    private readonly holder: { record: CostRecord | undefined },
  ) {
    this.path = host.pathStem + EXTENSION;
    this.file = new PeriodicFile(host, this.path, this.write, () => holder.record?.changeCount ?? 0);
  }

  /** Gives the time of its save, if there is a file. */
  async load(): Promise<number | undefined> {
    try {
      const content = await promisify(gunzip)(await readFile(this.path), { maxOutputLength: CONTENT_BYTES });
      if (content.length !== CONTENT_BYTES || !MAGIC.equals(content.subarray(0, MAGIC.length))) {
        throw new Error('it is not in the format that this ebbcache reads');
      }
      this.holder.record = new CostRecord();
      this.holder.record.bytes.set(content.subarray(HEADER_BYTES));
      return content.readDoubleLE(MAGIC.length);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT') {
        this.host.log.warn(`Ignored ${this.path}, as it cannot be loaded: ${message}. No key is lost.`);
      }
      return undefined;
    }
  }

  tick(): void {
    this.file.tick();
  }

  save(): Promise<void> {
    return this.file.saveIfStale();
  }

  async close(): Promise<void> {
    await this.save();
    await this.file.abandon();
  }

  async destroy(): Promise<void> {
    await this.file.abandon();
    await rm(this.path, { force: true }).catch((error: Error) => this.host.log.warn(error.message));
  }

  private readonly write = async (signal: AbortSignal): Promise<void> => {
    const { record } = this.holder;
    if (!record) return;
    const draftPath = draftPathOf(this.path);
    try {
      await pipeline(
        contentOf(record, this.host.runtime.nowMs()),
        createGzip({ level: constants.Z_BEST_SPEED }),
        createWriteStream(draftPath, { mode: OWNER_ONLY, flush: true }),
        { signal },
      );
      await rename(draftPath, this.path);
    } finally {
      await rm(draftPath, { force: true });
    }
  };
}

/** Copies of whole sets, as the record changes while they are compressed. */
function* contentOf({ bytes }: CostRecord, nowMs: number): Iterable<Uint8Array> {
  const header = Buffer.concat([MAGIC], HEADER_BYTES);
  header.writeDoubleLE(nowMs, MAGIC.length);
  yield header;
  for (let start = 0; start < bytes.length; start += SLICE_BYTES) yield bytes.slice(start, start + SLICE_BYTES);
}

/** Those of a namespace that was deleted while this node was down, and the drafts that a kill has left. Never rejects. */
export async function removeStrayCostFiles(folder: string, owners: readonly StoreIdentity[], log: Log): Promise<void> {
  const owned = new Set(owners.map((owner) => pathStemOf(folder, owner) + EXTENSION));
  try {
    for (const name of await readdir(folder)) {
      const path = join(folder, name);
      if ((name.endsWith(EXTENSION) || name.endsWith(draftPathOf(EXTENSION))) && !owned.has(path)) await rm(path);
    }
  } catch (error) {
    log.warn((error as Error).message);
  }
}

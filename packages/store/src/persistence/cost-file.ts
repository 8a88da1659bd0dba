import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import { COST_RECORD_BYTES, CostRecord } from '@ebbcache/insight';
import { draftPathOf } from './image';
import { PeriodicFile } from './periodic-file';
import type { SavedNamespace } from './persistence';
import { OWNER_ONLY } from './record-file';

/** It ends in the format's version. docs/file-formats.md has the layout. */
const HEADER = Buffer.from('EBBCOSTS\x01\0\0\0');
const CONTENT_BYTES = HEADER.length + COST_RECORD_BYTES;

/** Keeps the costs of a backend's keys through a node's restart. Refills teach them again, so no fault of it is fatal. */
export class CostFile {
  private readonly path: string;
  private readonly file: PeriodicFile;

  constructor(
    private readonly host: Pick<SavedNamespace, 'pathStem' | 'runtime' | 'log'>,
    private readonly holder: { record: CostRecord | undefined },
  ) {
    this.path = `${host.pathStem}.costs`;
    this.file = new PeriodicFile(host, this.path, this.write, () => holder.record?.changeCount ?? 0);
  }

  async load(): Promise<void> {
    try {
      const content = await promisify(gunzip)(await readFile(this.path), { maxOutputLength: CONTENT_BYTES });
      if (content.length !== CONTENT_BYTES || !HEADER.equals(content.subarray(0, HEADER.length))) {
        throw new Error('it is not in the format that this ebbcache reads');
      }
      this.holder.record = new CostRecord();
      this.holder.record.bytes.set(content.subarray(HEADER.length));
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT')
        this.host.log.warn(`Ignored ${this.path}, as it cannot be loaded: ${message}. No key is lost.`);
    }
  }

  tick(): void {
    this.file.tick();
  }

  async close(): Promise<void> {
    await this.file.saveIfStale();
    await this.file.abandon();
  }

  async destroy(): Promise<void> {
    await this.file.abandon();
    for (const path of [this.path, draftPathOf(this.path)]) {
      await rm(path, { force: true }).catch((error: Error) => this.host.log.warn(error.message));
    }
  }

  private readonly write = async (signal: AbortSignal): Promise<void> => {
    const { record } = this.holder;
    if (!record) return;
    const draftPath = draftPathOf(this.path);
    const content = await promisify(gzip)(Buffer.concat([HEADER, record.bytes]), { level: constants.Z_BEST_SPEED });
    try {
      await writeFile(draftPath, content, { mode: OWNER_ONLY, flush: true, signal });
      await rename(draftPath, this.path);
    } finally {
      await rm(draftPath, { force: true });
    }
  };
}

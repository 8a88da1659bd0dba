import { rename, rm } from 'node:fs/promises';
import { Walk } from '@ebbcache/engine';
import type { Site } from './persistence';
import { RecordFile, syncFolderOf } from './record-file';

const KEYS_PER_STEP = 32;
/** Syncing as it goes keeps a save from filling the system's cache, and then blocking on it. */
const SYNC_EVERY_BYTES = 16 * 1024 * 1024;

export const draftPathOf = (path: string): string => `${path}.draft`;

export interface ImageOptions {
  /** Whole keys; whole keys and then every effect, as a log does; or only when each key was used. */
  content: 'keys' | 'keys and effects' | 'recency';
  signal?: AbortSignal;
  /** Takes the sealed and synced draft, gives it its name, and then owns it. */
  install?(draft: RecordFile): Promise<void>;
}

/**
 * Writes all keys to a draft, in steps beside traffic, and puts it in the place of `path`. Each key is copied in one
 * step, so it is saved in a state that it had. If this fails, the draft is removed and `path` is as it was.
 */
export async function writeImage(site: Site, path: string, { content, signal, install }: ImageOptions): Promise<void> {
  const { keyspace, scheduler } = site;
  signal?.throwIfAborted();
  const draft = await RecordFile.create(draftPathOf(path), keyspace);
  const walk = new Walk(keyspace);
  if (content === 'keys and effects') draft.observe(walk.missedEffects(draft.records));
  const spill = (): boolean => draft.spill();
  const visit = (slot: number): void =>
    content === 'recency' ? draft.records.touched(slot) : draft.records.wholeKey(slot, spill);
  let hasMore = true;
  let syncAtBytes = 0;

  function step(): boolean {
    signal?.throwIfAborted();
    keyspace.advanceTime();
    // The effects of other writes must not use up the step, or under heavy traffic the walk would never move.
    spill();
    for (let keys = 0; keys < KEYS_PER_STEP && hasMore && !spill(); keys++) hasMore = walk.next(visit);
    return hasMore && draft.sizeBytes < syncAtBytes;
  }

  try {
    while (hasMore) {
      syncAtBytes = draft.sizeBytes + SYNC_EVERY_BYTES;
      await scheduler.finish(step);
      if (!hasMore) draft.seal();
      await draft.sync();
    }
    if (install) return await install(draft);
    await draft.close();
    await rename(draftPathOf(path), path);
    await syncFolderOf(path);
  } catch (error) {
    await draft.close();
    await rm(draftPathOf(path), { force: true });
    throw error;
  }
}

import { rename, rm } from 'node:fs/promises';
import type { ImageContent } from '@ebbcache/engine';
import type { SavedNamespace } from './persistence';
import { RecordFile, syncFolderOf } from './record-file';

/** Syncing as it goes keeps a save from filling the system's cache, and then blocking on it. */
const SYNC_EVERY_BYTES = 16 * 1024 * 1024;

export const draftPathOf = (path: string): string => `${path}.draft`;

export interface ImageOptions {
  content: ImageContent;
  signal?: AbortSignal;
  /** Takes the sealed and synced draft, gives it its name, and then owns it. */
  install?(draft: RecordFile): Promise<void>;
}

/**
 * Writes all keys to a draft, in steps beside traffic, and puts it in the place of `path`. It holds them as they are
 * when it is sealed. If this fails, the draft is removed and `path` is as it was.
 */
export async function writeImage(
  namespace: SavedNamespace,
  path: string,
  { content, signal, install }: ImageOptions,
): Promise<void> {
  signal?.throwIfAborted();
  const draft = await RecordFile.create(draftPathOf(path), namespace);
  const image = namespace.records.startImage(draft.records, content);
  draft.observe(image);
  let hasMore = true;
  let syncAtBytes = 0;

  function step(): boolean {
    signal?.throwIfAborted();
    hasMore = image.step();
    draft.spill();
    return hasMore && draft.sizeBytes < syncAtBytes;
  }

  try {
    while (hasMore) {
      syncAtBytes = draft.sizeBytes + SYNC_EVERY_BYTES;
      await namespace.scheduler.finish(step);
      if (!hasMore) draft.seal();
      // Only a log goes on behind its seal.
      if (!hasMore && !install) draft.stopObserving();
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
  } finally {
    image.close();
  }
}

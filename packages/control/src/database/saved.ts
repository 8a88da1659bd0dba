import { CacheError } from '@ebbcache/store';

/** Words a failed write for the caller whose change it was. */
export function saved(write: Promise<void>): Promise<void> {
  return write.catch((error: Error) => {
    throw new CacheError('STORAGE_FAILED', `The change could not be saved, so it was not made. ${error.message}`);
  });
}

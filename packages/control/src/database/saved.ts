import { CacheError } from '@ebbcache/store';

/** Words a failed write for the caller whose change it was. */
export function saved<T>(write: Promise<T>): Promise<T> {
  return write.catch((error: Error) => {
    throw new CacheError('STORAGE_FAILED', `The change could not be saved, so it was not made. ${error.message}`);
  });
}

/** As `saved`, for a read. */
export function fetched<T>(read: Promise<T>): Promise<T> {
  return read.catch((error: Error) => {
    throw new CacheError('STORAGE_FAILED', error.message);
  });
}

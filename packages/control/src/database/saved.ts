import { CacheError } from '@ebbcache/commands';
import { COMMIT_UNCONFIRMED } from './failure';

/** Words a failed write for the caller whose change it was. */
export function saved<T>(write: Promise<T>): Promise<T> {
  return write.catch((error: Error) => {
    const outcome = error.message.includes(COMMIT_UNCONFIRMED)
      ? 'The change may or may not have been saved. If it was, every node takes it on.'
      : 'The change could not be saved, so it was not made.';
    throw new CacheError('STORAGE_FAILED', `${outcome} ${error.message}`);
  });
}

/** As `saved`, for a read. */
export function fetched<T>(read: Promise<T>): Promise<T> {
  return read.catch((error: Error) => {
    throw new CacheError('STORAGE_FAILED', error.message);
  });
}

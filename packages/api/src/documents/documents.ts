import type { Sliced } from '@ebbcache/commands';
import { heapCacheBytes } from '@ebbcache/control';
import { LRUCache } from 'lru-cache';
import type { Context } from '../context';
import { type PreparedDocument, prepareDocument } from './prepare';

const CACHE_BYTES = heapCacheBytes(32 * 1024 * 1024);
/** V8 hashes a longer string by its length alone, so longer documents would collide in the cache. */
const MAX_CACHED_LENGTH = 16_000;
/** So that a few documents whose fragments expand widely cannot push out all others. */
const MAX_CACHED_BYTES = 2 * 1024 * 1024;

/** Valid documents that were seen lately. Bounded by bytes, as many clients inline values. */
export class Documents {
  private readonly cache = new LRUCache<string, PreparedDocument>({
    maxSize: CACHE_BYTES,
    maxEntrySize: MAX_CACHED_BYTES,
    sizeCalculation: ({ heapBytes }) => heapBytes,
  });

  get estimatedBytes(): number {
    return this.cache.calculatedSize;
  }

  /** The request holds what it finds, as the cache may let go of it meanwhile. Throws if there is no room for that. */
  find(query: string, context: Context): PreparedDocument | undefined {
    const document = this.cache.get(query);
    if (document) context.holdHeap(document.heapBytes);
    return document;
  }

  /** For one that was not found. Throws for text that does not parse or is over a limit. */
  *prepare(query: string, context: Context): Sliced<PreparedDocument> {
    const document = yield* prepareDocument(query, context);
    if (document.errors.length === 0 && query.length <= MAX_CACHED_LENGTH) this.cache.set(query, document);
    return document;
  }
}

import { getHeapStatistics } from 'node:v8';

/** Node sizes it by the machine's memory, unless `--max-old-space-size` does. The process dies if it runs out. */
export const HEAP_LIMIT_BYTES = getHeapStatistics().heap_size_limit;

/** The size for a cache on the heap, which takes less than it wants of a small one. */
export function heapCacheBytes(wantedBytes: number): number {
  return Math.min(wantedBytes, Math.floor(HEAP_LIMIT_BYTES / 24));
}

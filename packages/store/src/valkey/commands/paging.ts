import { createHash } from 'node:crypto';
import type { Node } from '../transport/node';
import { type Position, START } from './cursor';

const MAX_COUNT = 1000;
const MAX_ROUNDS = 8;

/** One step of SCAN, HSCAN or SSCAN. */
export type Fetch<T> = (cursor: string, count: number) => Promise<{ cursor: string; items: T[] }>;

export interface Page<T> {
  items: T[];
  /** Null at the end. */
  next: Position | null;
}

/**
 * At most `limit` items of a scan on one node. COUNT is only a hint, so a page may end inside a batch. The next page
 * then asks for that batch again, and skips what was given only if it is still the same: items may repeat, and none
 * is missed.
 */
export async function readPage<T>(
  node: Node,
  from: Position,
  limit: number,
  fetch: Fetch<T>,
  nameOf: (item: T) => string,
): Promise<Page<T>> {
  const run = node.info.text('run_id').slice(0, 8);
  const fresh = { ...START, slot: from.slot, run };
  let place = from.run === run ? from : fresh;
  let count = Math.min(MAX_COUNT, Math.max(1, place.count || limit));
  const items: T[] = [];
  for (let round = 0; round < MAX_ROUNDS && items.length < limit; round++) {
    const batch = await fetch(place.cursor, count);
    const digest = () =>
      createHash('sha1')
        .update(JSON.stringify(batch.items.map(nameOf)))
        .digest('hex')
        .slice(0, 16);
    const hasChanged = place.offset > 0 && place.digest !== digest();
    if (hasChanged && count > limit) {
      // A smaller batch is likelier to be read to its end before it changes again.
      place = { ...fresh, cursor: place.cursor };
      count = limit;
      continue;
    }
    const start = hasChanged ? 0 : place.offset;
    const end = start + limit - items.length;
    for (const item of batch.items.slice(start, end)) items.push(item);
    if (end < batch.items.length) {
      return { items, next: { ...fresh, cursor: place.cursor, count, digest: digest(), offset: end } };
    }
    if (batch.cursor === '0') return { items, next: null };
    place = { ...fresh, cursor: batch.cursor };
    // Few keys match, so it looks at more at once.
    if (2 * batch.items.length < limit) count = Math.min(MAX_COUNT, 4 * count);
  }
  return { items, next: place };
}

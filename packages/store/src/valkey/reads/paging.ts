import { createHash } from 'node:crypto';
import type { Sliced, Text } from '@ebbcache/commands';
import type { Node } from '../transport/node';
import { type Position, START } from './cursor';

const MAX_COUNT = 1000;
const MAX_ROUNDS = 8;
const MAX_DIGESTED_BYTES = 8192;

export interface Batch<T> {
  cursor: string;
  items: T[];
}

/** A SCAN, HSCAN or SSCAN. */
export interface Scan<T> {
  fetch(cursor: string, count: number): Sliced<Batch<T>>;
  nameOf(item: T): Text;
  sizeOf(item: T): number;
  /** A page ends with the item that brings it to this size. */
  readonly pageSize: number;
}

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
export function* readPage<T>(node: Node, from: Position, limit: number, scan: Scan<T>): Sliced<Page<T>> {
  const run = node.info.text('run_id').slice(0, 8);
  const fresh = { ...START, slot: from.slot, run };
  let place = from.run === run ? from : fresh;
  let count = Math.min(MAX_COUNT, Math.max(1, place.count || limit));
  const items: T[] = [];
  let size = 0;
  const hasRoom = (): boolean => items.length < limit && size < scan.pageSize;
  for (let round = 0; round < MAX_ROUNDS && hasRoom(); round++) {
    const batch = yield* scan.fetch(place.cursor, count);
    const digest = () => digestOf(batch.items.map(scan.nameOf));
    const hasChanged = place.offset > 0 && place.digest !== digest();
    if (hasChanged && count > limit) {
      // A smaller batch is likelier to be read to its end before it changes again.
      place = { ...fresh, cursor: place.cursor };
      count = limit;
      continue;
    }
    let offset = hasChanged ? 0 : place.offset;
    for (; offset < batch.items.length && hasRoom(); offset++) {
      items.push(batch.items[offset]);
      size += scan.sizeOf(batch.items[offset]);
    }
    if (offset < batch.items.length) {
      return { items, next: { ...fresh, cursor: place.cursor, count, digest: digest(), offset } };
    }
    if (batch.cursor === '0') return { items, next: null };
    place = { ...fresh, cursor: batch.cursor };
    // Few keys match, so it looks at more at once.
    if (2 * batch.items.length < limit) count = Math.min(MAX_COUNT, 4 * count);
  }
  return { items, next: place };
}

function digestOf(names: readonly Text[]): string {
  const hash = createHash('sha1');
  for (const name of names) {
    hash.update(`${name.length}:`).update(typeof name === 'string' ? name : name.subarray(0, MAX_DIGESTED_BYTES));
  }
  return hash.digest('hex').slice(0, 16);
}

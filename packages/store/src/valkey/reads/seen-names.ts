import { createHash, randomInt } from 'node:crypto';

/** On average, at the load at which the tables are kept. */
export const BYTES_PER_SEEN_NAME = 16;

const TABLE_BITS = 8;
const FIRST_SLOTS = 16;
const MAX_LOAD = 0.75;
/** Longer names are faster to hash natively. */
const MAX_SHORT_NAME_BYTES = 1024;

interface Table {
  /** Two words for each slot. The second is odd, or 0 if the slot is free. */
  words: Int32Array;
  count: number;
}

/**
 * The names that a read has met, as seeded 63-bit digests off the heap. A Set of a million strings would take a third
 * of a small heap, and stall as it grew. Here each of 256 open-addressed tables grows alone. Among a million names, two
 * share a digest about once in 20 million reads.
 */
export class SeenNames {
  private readonly tables: (Table | undefined)[] = new Array(2 ** TABLE_BITS).fill(undefined);
  private readonly seeds = [randomInt(2 ** 32) | 0, randomInt(2 ** 32) | 0];

  /** False if it was there. */
  add(bytes: Buffer, start: number, end: number): boolean {
    if (end - start > MAX_SHORT_NAME_BYTES) {
      const digest = createHash('sha256').update(bytes.subarray(start, end)).digest();
      return this.add(digest, 0, digest.length);
    }
    let high = this.seeds[0];
    let low = this.seeds[1];
    for (let index = start; index < end; index++) {
      high = Math.imul(high ^ bytes[index], 0x85ebca6b);
      high ^= high >>> 15;
      low = Math.imul(low ^ bytes[index], 0xc2b2ae35) + high;
      low ^= low >>> 13;
    }
    const tableIndex = high >>> (32 - TABLE_BITS);
    this.tables[tableIndex] ??= { words: new Int32Array(2 * FIRST_SLOTS), count: 0 };
    const table = this.tables[tableIndex];
    if (!insert(table.words, high, low | 1)) return false;
    if (++table.count > (table.words.length / 2) * MAX_LOAD) table.words = doubled(table.words);
    return true;
  }
}

function insert(words: Int32Array, high: number, low: number): boolean {
  const mask = words.length - 1;
  let index = (high << 1) & mask;
  for (; words[index + 1] !== 0; index = (index + 2) & mask) {
    if (words[index] === high && words[index + 1] === low) return false;
  }
  words[index] = high;
  words[index + 1] = low;
  return true;
}

function doubled(words: Int32Array): Int32Array {
  const larger = new Int32Array(2 * words.length);
  for (let index = 0; index < words.length; index += 2) {
    if (words[index + 1] !== 0) insert(larger, words[index], words[index + 1]);
  }
  return larger;
}

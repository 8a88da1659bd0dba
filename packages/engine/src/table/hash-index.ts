import type { MemoryAccount } from '../memory/account';
import type { Probe } from './probe';
import { SEGMENT_ENTRY_BYTES, Segment } from './segment';

export const NO_SLOT = -1;
/** What a key takes of a segment that is as full as it gets. */
export const INDEX_BYTES_PER_KEY = 8;

const MIN_SEGMENT_CAPACITY = 16;
const MAX_SEGMENT_CAPACITY = 4096;
export const MAX_SEGMENT_BYTES = MAX_SEGMENT_CAPACITY * SEGMENT_ENTRY_BYTES;

const splitHashes = new Int32Array(MAX_SEGMENT_CAPACITY);

export interface IndexedKeys {
  hashOf(slot: number): number;
  holdsKey(slot: number, probe: Probe): boolean;
}

/**
 * Finds a key's slot by extendible hashing (Fagin et al., 1979): the hash's leading bits pick a segment, and a full
 * segment splits alone. So no insert rehashes more than about 3,000 keys, however many there are.
 */
export class HashIndex {
  private directory: Segment[] = [];
  private depth = 0;

  constructor(
    private readonly keys: IndexedKeys,
    private readonly account: MemoryAccount,
  ) {}

  find(probe: Probe): number {
    if (this.directory.length === 0) return NO_SLOT;
    const { entries, tags, mask } = this.segmentOf(probe.hash);
    const tag = probe.hash & 0xffff;
    for (let position = tag & mask; entries[position] !== 0; position = (position + 1) & mask) {
      if (tags[position] === tag && this.keys.holdsKey(entries[position] - 1, probe)) return entries[position] - 1;
    }
    return NO_SLOT;
  }

  /** What inserting this hash would reserve. */
  growthBytesFor(hash: number): number {
    if (this.directory.length === 0) return MIN_SEGMENT_CAPACITY * SEGMENT_ENTRY_BYTES;
    const segment = this.segmentOf(hash);
    return segment.isFull ? segment.sizeBytes : 0;
  }

  insert(hash: number, slot: number): void {
    if (this.directory.length === 0) this.install(hash, new Segment(MIN_SEGMENT_CAPACITY, 0));
    const segment = this.segmentOf(hash);
    if (segment.isFull) {
      if (segment.capacity < MAX_SEGMENT_CAPACITY) this.resize(hash, segment, segment.capacity * 2);
      else this.split(hash, segment);
    }
    this.segmentOf(hash).insert(hash, slot);
  }

  remove(hash: number, slot: number): void {
    const segment = this.segmentOf(hash);
    segment.remove(hash, slot);
    if (segment.capacity > MIN_SEGMENT_CAPACITY && segment.count < segment.capacity / 3) {
      this.resize(hash, segment, segment.capacity / 2);
    }
  }

  repoint(hash: number, from: number, to: number): void {
    this.segmentOf(hash).repoint(hash, from, to);
  }

  clear(): void {
    for (const segment of this.segments()) this.account.add(-segment.sizeBytes);
    this.directory = [];
    this.depth = 0;
  }

  segments(): Segment[] {
    return [...new Set(this.directory)];
  }

  private segmentOf(hash: number): Segment {
    return this.directory[this.placeOf(hash)];
  }

  private placeOf(hash: number): number {
    // In two steps, because a shift by 32 is a shift by 0.
    return (hash >>> 1) >>> (31 - this.depth);
  }

  private resize(hash: number, old: Segment, capacity: number): void {
    const resized = new Segment(capacity, old.depth);
    old.copyInto(() => resized);
    this.install(hash, resized);
    this.account.add(-old.sizeBytes);
  }

  private split(hash: number, old: Segment): void {
    if (old.depth === this.depth) {
      this.directory = this.directory.flatMap((segment) => [segment, segment]);
      this.depth++;
    }
    const splitBit = 1 << (31 - old.depth);
    const low = new Segment(old.capacity, old.depth + 1);
    const high = new Segment(old.capacity, old.depth + 1);
    // In a loop of their own, where the processor can wait for many of these cache misses at once.
    for (let position = 0; position < old.capacity; position++) {
      if (old.entries[position] !== 0) splitHashes[position] = this.keys.hashOf(old.entries[position] - 1);
    }
    old.copyInto((position) => (splitHashes[position] & splitBit ? high : low));
    this.install(hash & ~splitBit, low);
    this.install(hash | splitBit, high);
    this.account.add(-old.sizeBytes);
  }

  /** Points every directory place that shares the segment's leading bits with `hash` at it. */
  private install(hash: number, segment: Segment): void {
    const places = 1 << (this.depth - segment.depth);
    const first = this.placeOf(hash) & -places;
    for (let place = first; place < first + places; place++) this.directory[place] = segment;
    this.account.add(segment.sizeBytes);
  }
}

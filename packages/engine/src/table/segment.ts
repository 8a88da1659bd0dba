export const SEGMENT_ENTRY_BYTES = 6;

/**
 * A small open-addressed table of slots, probed linearly. Beside each slot lie the low 16 bits of its hash: they give
 * its home position, so resizing and deleting never read a key. Deleting shifts entries back and leaves no tombstone.
 */
export class Segment {
  count = 0;
  readonly mask: number;
  /** Slot + 1, so that 0 is empty. */
  readonly entries: Int32Array;
  readonly tags: Uint16Array;

  /** `depth`: how many leading hash bits all its keys share. */
  constructor(
    readonly capacity: number,
    readonly depth: number,
  ) {
    const buffer = new ArrayBuffer(capacity * SEGMENT_ENTRY_BYTES);
    this.entries = new Int32Array(buffer, 0, capacity);
    this.tags = new Uint16Array(buffer, capacity * 4, capacity);
    this.mask = capacity - 1;
  }

  get sizeBytes(): number {
    return this.capacity * SEGMENT_ENTRY_BYTES;
  }

  get isFull(): boolean {
    return this.count * 4 >= this.capacity * 3;
  }

  insert(hash: number, slot: number): void {
    let position = hash & this.mask;
    while (this.entries[position] !== 0) position = (position + 1) & this.mask;
    this.entries[position] = slot + 1;
    this.tags[position] = hash;
    this.count++;
  }

  repoint(hash: number, from: number, to: number): void {
    this.entries[this.positionOf(hash, from)] = to + 1;
  }

  remove(hash: number, slot: number): void {
    const { entries, tags, mask } = this;
    let hole = this.positionOf(hash, slot);
    for (let next = (hole + 1) & mask; entries[next] !== 0; next = (next + 1) & mask) {
      const distanceFromHome = (next - tags[next]) & mask;
      if (distanceFromHome < ((next - hole) & mask)) continue;
      entries[hole] = entries[next];
      tags[hole] = tags[next];
      hole = next;
    }
    entries[hole] = 0;
    this.count--;
  }

  /** Inserts each entry into the segment that `targetOf` picks for its position. */
  copyInto(targetOf: (position: number) => Segment): void {
    for (let position = 0; position < this.capacity; position++) {
      const slot = this.entries[position] - 1;
      if (slot >= 0) targetOf(position).insert(this.tags[position], slot);
    }
  }

  private positionOf(hash: number, slot: number): number {
    let position = hash & this.mask;
    while (this.entries[position] !== slot + 1) {
      if (this.entries[position] === 0) throw new Error(`Slot ${slot} is missing from the index.`);
      position = (position + 1) & this.mask;
    }
    return position;
  }
}

import { deserialize, serialize } from 'node:v8';

/** A long list that is gathered a batch at a time, and kept off the heap until it is read. */
export class Batches<T> implements Iterable<T> {
  private readonly packed: Buffer[] = [];

  /** Reading unpacks a whole batch at once, so one should hold about a thousand items, or one long item. */
  add(batch: readonly T[]): void {
    if (batch.length > 0) this.packed.push(serialize(batch));
  }

  *[Symbol.iterator](): Iterator<T> {
    for (const batch of this.packed) yield* deserialize(batch) as T[];
  }
}

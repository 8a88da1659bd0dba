import { MAX_AGE_EPOCHS } from './age';

/** A power of two, for the search. Thinning leaves about 90. */
const MAX_MARKS = 128;
const MARKS_PER_DOUBLING = 8;

/**
 * Tells a key's age from its recency stamp, so that no key needs a second clock. It marks the stamp at which each epoch
 * began, and keeps the marks sparser the older they get: an age is at most a seventh too high.
 */
export class EpochClock {
  /** A float, which no traffic can count to the end of. */
  epoch: number;
  private markCount = 1;
  /** Ascending. The first mark stands for all earlier stamps too. */
  private readonly stamps = new Float64Array(MAX_MARKS).fill(Number.POSITIVE_INFINITY);
  private readonly epochs = new Float64Array(MAX_MARKS);

  constructor(firstEpoch = 0) {
    this.epoch = firstEpoch;
    this.epochs[0] = firstEpoch;
  }

  /** Starts the next epoch, to which this stamp and later ones belong. */
  advance(stamp: number): void {
    if (this.markCount === MAX_MARKS) this.thin();
    this.stamps[this.markCount] = stamp;
    this.epochs[this.markCount++] = ++this.epoch;
  }

  /** In epochs. */
  ageOf(stamp: number): number {
    const { stamps } = this;
    let mark = 0;
    // Arithmetic in place of a branch, which would be mispredicted half of the time.
    for (let step = MAX_MARKS / 2; step > 0; step >>= 1) mark += step * Number(stamps[mark + step] <= stamp);
    return Math.min(MAX_AGE_EPOCHS, this.epoch - this.epochs[mark]) | 0;
  }

  private thin(): void {
    const { stamps, epochs } = this;
    let kept = 1;
    for (let mark = 1; mark < MAX_MARKS; mark++) {
      const age = this.epoch - epochs[mark];
      const spacing = 1 << (31 - Math.clz32(Math.max(1, age / MARKS_PER_DOUBLING)));
      if (age > MAX_AGE_EPOCHS || (epochs[mark] & (spacing - 1)) !== 0) continue;
      stamps[kept] = stamps[mark];
      epochs[kept++] = epochs[mark];
    }
    stamps.fill(Number.POSITIVE_INFINITY, kept);
    this.markCount = kept;
  }
}

import type { Arena } from './arena';

/** Above the eighth that a growing size class leaves free, so that growth alone starts no compaction. */
const START_ABOVE_FREE_SHARE = 0.14;
const STOP_BELOW_FREE_SHARE = 0.05;
const TOLERATED_FREE_BYTES = 64 * 1024;
const BYTES_PER_STEP = 64 * 1024;

/** Decides when the arenas have enough gaps to be worth compacting, and does so in steps. */
export class Defragmenter {
  private isActive = false;

  /** False once there is too little left to gain. */
  step(arenas: readonly Arena[]): boolean {
    const freeShare = this.isActive ? STOP_BELOW_FREE_SHARE : START_ABOVE_FREE_SHARE;
    const arena = arenas.find(
      ({ isDraining, freeBytes, liveBytes }) => isDraining || freeBytes > liveBytes * freeShare + TOLERATED_FREE_BYTES,
    );
    this.isActive = arena?.compact(BYTES_PER_STEP) ?? false;
    return this.isActive;
  }
}

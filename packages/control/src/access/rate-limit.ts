import { CacheError } from '@ebbcache/commands';
import type { Runtime } from '@ebbcache/store';
import type { Allowance } from './credential';

const KEYS_PER_SECOND = 500;
export const BURST_KEYS = 2000;

const LIMIT = `A browser token may use ${KEYS_PER_SECOND} keys a second, in bursts of ${BURST_KEYS}.`;

/** A token bucket, counted in keys. */
export class RateLimit implements Allowance {
  private leftKeys = BURST_KEYS;
  private filledAtMs: number;

  constructor(private readonly runtime: Runtime) {
    this.filledAtMs = runtime.monotonicMs();
  }

  spend(keyCount: number): void {
    if (keyCount > BURST_KEYS) throw new CacheError('RATE_LIMITED', `${LIMIT} This field names ${keyCount}.`);
    this.refill();
    if (keyCount > this.leftKeys) {
      const retryAfterMs = Math.ceil(((keyCount - this.leftKeys) * 1000) / KEYS_PER_SECOND);
      throw new CacheError('RATE_LIMITED', `${LIMIT} Try again in ${retryAfterMs} ms.`, { retryAfterMs });
    }
    this.leftKeys -= keyCount;
  }

  owe(keyCount: number): void {
    this.leftKeys -= keyCount;
  }

  private refill(): void {
    const nowMs = this.runtime.monotonicMs();
    this.leftKeys = Math.min(BURST_KEYS, this.leftKeys + ((nowMs - this.filledAtMs) * KEYS_PER_SECOND) / 1000);
    this.filledAtMs = nowMs;
  }
}

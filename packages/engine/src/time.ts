export interface Clock {
  /** Whole milliseconds since 1970. May jump either way. */
  nowMs(): number;
  /** A fine clock that never jumps, for time budgets. */
  monotonicMs(): number;
}

/**
 * The time as one command sees it. Deadlines follow the wall clock. Idle times and rates follow `elapsedMs`, which
 * ignores its backward jumps.
 */
export class Timeline {
  nowMs: number;
  elapsedMs = 1;
  private lastStamp = 0;

  constructor(readonly clock: Clock) {
    this.nowMs = clock.nowMs();
  }

  advance(): void {
    const nowMs = this.clock.nowMs();
    if (nowMs > this.nowMs) this.elapsedMs += nowMs - this.nowMs;
    this.nowMs = nowMs;
  }

  /**
   * A recency stamp: `elapsedMs`, with accesses inside one millisecond ordered by the float's spare low bits.
   * A float loses resolution where an integer clock would wrap: after 30 years it still orders 4,000 a millisecond.
   */
  nextStamp(): number {
    this.lastStamp = Math.max(this.elapsedMs, this.lastStamp * (1 + Number.EPSILON));
    return this.lastStamp;
  }

  /** Carries on from a stamp of an earlier run, so that the time a server was down counts as no idle time. */
  resumeFrom(stamp: number): void {
    this.elapsedMs = Math.max(this.elapsedMs, Math.floor(stamp));
    this.lastStamp = Math.max(this.lastStamp, stamp);
  }

  idleMsSince(stamp: number): number {
    return Math.max(0, this.elapsedMs - Math.floor(stamp));
  }
}

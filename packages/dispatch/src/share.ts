/** Where others want the time too, one credential has this part of it. */
const PART_OF_TIME = 0.35;
/** How far ahead of its part it may run before it counts as over. */
const BURST_MS = 4;
/** Time that nobody else wanted is not held against it for longer than this. */
const MAX_DEBT_MS = 3000;

/** The time that one credential has used lately, kept as a virtual clock (Zhang, SIGCOMM 1990). */
export class Share {
  /** The share that it competes in: that of all tokens of its API key, or else itself. */
  readonly group: Share;
  /** When its part of the time will have paid for what it has used. */
  private paidAtMs = 0;

  constructor(group?: Share) {
    this.group = group ?? this;
  }

  isOver(nowMs: number): boolean {
    return Math.max(this.paidAtMs, this.group.paidAtMs) - nowMs > BURST_MS;
  }

  charge(startMs: number, endMs: number): void {
    const paidAtMs = Math.max(this.paidAtMs, startMs) + (endMs - startMs) / PART_OF_TIME;
    this.paidAtMs = Math.min(paidAtMs, endMs + MAX_DEBT_MS);
    if (this.group !== this) this.group.charge(startMs, endMs);
  }

  hasUsedLessThan(other: Share): boolean {
    return this.group === other.group ? this.paidAtMs < other.paidAtMs : this.group.paidAtMs < other.group.paidAtMs;
  }
}

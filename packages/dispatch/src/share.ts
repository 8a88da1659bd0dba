/** Where others want the time too, one credential has this part of it. */
const PART_OF_TIME = 0.35;
/** How far ahead of its part it may run before it counts as over. */
const BURST_MS = 4;
/** Debt piles up only in time that nobody else wanted, so little is carried: a newcomer must not shut out a busy one. */
const MAX_CARRIED_DEBT_MS = 20;
/** A long step is paid for in full, up to this. */
const MAX_STEP_DEBT_MS = 3000;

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
    const carriedUntilMs = Math.min(Math.max(this.paidAtMs, startMs), endMs + MAX_CARRIED_DEBT_MS);
    const debtMs = Math.min((endMs - startMs) / PART_OF_TIME, MAX_STEP_DEBT_MS);
    this.paidAtMs = Math.max(this.paidAtMs, carriedUntilMs + debtMs);
    if (this.group !== this) this.group.charge(startMs, endMs);
  }

  hasUsedLessThan(other: Share): boolean {
    return this.group === other.group ? this.paidAtMs < other.paidAtMs : this.group.paidAtMs < other.group.paidAtMs;
  }
}

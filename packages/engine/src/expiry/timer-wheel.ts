import type { MemoryAccount } from '../memory/account';
import { Column } from '../memory/column';
import { NEVER } from './deadline';

const BUCKETS = 64;
/** A level-0 bucket is 1 ms wide, and each level's are 64 times as wide. Eight levels reach past the year 9999. */
const WIDTHS_MS = Array.from({ length: 8 }, (_, level) => BUCKETS ** level);
const KEYS_PER_STEP = 32;
const STEPS_PER_WRITE = 8;

// Links hold slot + 1. The first key of a bucket has -(bucket + 1) as its PREVIOUS, and a key in no bucket has 0.
const PREVIOUS = 0;
const NEXT = 1;

/** What the wheel needs of a keyspace. */
interface ExpiringKeys {
  readonly account: MemoryAccount;
  readonly table: { readonly count: number };
  readonly time: { readonly nowMs: number };
  deadlineFloorMs: number;
  deadlineOf(slot: number): number;
  removeIfExpired(slot: number): boolean;
}

/**
 * A hierarchical timing wheel (Varghese and Lauck, 1987). A key waits in the bucket of the highest base-64 digit in
 * which its deadline differs from the cursor. When that bucket's time comes, the key expires or drops to a finer one.
 * So scheduling is O(1), a key moves at most once a level, and keys that are not due cost nothing.
 */
export class TimerWheel {
  readonly links: Column;
  private readonly heads = new Int32Array(WIDTHS_MS.length * BUCKETS);
  /** No bucket that starts before this has a key, and it is never ahead of the clock. */
  private cursorMs = 0;
  /** Nothing is due until the clock passes this. */
  private quietUntilMs = NEVER;
  /** Keys below this slot may be in no bucket yet: those that were there before the wheel join in steps. */
  private unenrolledSlots = 0;

  constructor(private readonly keyspace: ExpiringKeys) {
    this.links = new Column(2, keyspace.account);
    this.restart();
  }

  get isEnrolling(): boolean {
    return this.unenrolledSlots > 0;
  }

  restart(): void {
    this.release();
    this.heads.fill(0);
    this.unenrolledSlots = this.keyspace.table.count;
    this.links.fit(this.unenrolledSlots);
    this.cursorMs = this.keyspace.time.nowMs - 1;
    this.quietUntilMs = NEVER;
  }

  release(): void {
    this.links.fit(0);
  }

  slotCreated(slot: number): void {
    this.links.fit(slot + 1);
    this.links.set(slot, PREVIOUS, 0);
  }

  /** The table removed a slot, which is in no bucket, and its last slot took the place. */
  slotRemoved(slot: number, last: number): void {
    const { links } = this;
    if (slot !== last && this.holds(last)) {
      links.copyRow(last, slot);
      this.join(links.get(slot, PREVIOUS), slot + 1);
      this.join(slot + 1, links.get(slot, NEXT));
    }
    links.fit(last);
  }

  holds(slot: number): boolean {
    return this.links.get(slot, PREVIOUS) !== 0;
  }

  /** Moves the key to where its deadline belongs. */
  schedule(slot: number): void {
    const { links, cursorMs } = this;
    if (this.holds(slot)) this.join(links.get(slot, PREVIOUS), links.get(slot, NEXT));
    links.set(slot, PREVIOUS, 0);
    const deadlineMs = Math.max(cursorMs, this.keyspace.deadlineOf(slot));
    if (deadlineMs === NEVER) return;

    let level = 0;
    while (level < WIDTHS_MS.length - 1 && ticks(deadlineMs, level + 1) !== ticks(cursorMs, level + 1)) level++;
    const bucket = level * BUCKETS + (ticks(deadlineMs, level) % BUCKETS);
    this.join(slot + 1, this.heads[bucket]);
    this.join(-(bucket + 1), slot + 1);
    this.quietUntilMs = Math.min(this.quietUntilMs, ticks(deadlineMs, level) * WIDTHS_MS[level]);
  }

  /** Deals with a few keys. False once nothing is due. */
  step(): boolean {
    const { keyspace } = this;
    // The wall clock was set back, and the wheel cannot run backwards.
    if (keyspace.time.nowMs <= this.cursorMs) this.restart();
    const hasEnrolled = this.enrolSome();
    const bucket = this.findDueBucket();
    if (bucket < 0) {
      // It knows every deadline, so a write that needs room need not sample for expired keys until the next.
      if (!this.isEnrolling) keyspace.deadlineFloorMs = Math.max(keyspace.deadlineFloorMs, this.quietUntilMs);
      return hasEnrolled;
    }
    for (let done = 0; done < KEYS_PER_STEP && this.heads[bucket] !== 0; done++) {
      const slot = this.heads[bucket] - 1;
      if (!keyspace.removeIfExpired(slot)) this.schedule(slot);
    }
    return true;
  }

  /** A bounded number of steps, until one removes a key. */
  reclaimSome(): boolean {
    const { table } = this.keyspace;
    const countBefore = table.count;
    for (let step = 0; step < STEPS_PER_WRITE && table.count === countBefore && this.step(); step++);
    return table.count < countBefore;
  }

  private enrolSome(): boolean {
    const from = Math.min(this.unenrolledSlots, this.keyspace.table.count);
    this.unenrolledSlots = Math.max(0, from - KEYS_PER_STEP);
    for (let slot = from - 1; slot >= this.unenrolledSlots; slot--) this.schedule(slot);
    return from > 0;
  }

  /** Finds the finest bucket whose time has come, and moves the cursor to it. -1 if there is none. */
  private findDueBucket(): number {
    const { nowMs } = this.keyspace.time;
    if (nowMs <= this.quietUntilMs) return -1;
    let earliestMs = NEVER;
    for (let level = 0; level < WIDTHS_MS.length; level++) {
      const cursorTicks = ticks(this.cursorMs, level);
      const cursorDigit = cursorTicks % BUCKETS;
      let digit = cursorDigit;
      while (digit < BUCKETS && this.heads[level * BUCKETS + digit] === 0) digit++;
      if (digit === BUCKETS) continue;
      const startMs = (cursorTicks + digit - cursorDigit) * WIDTHS_MS[level];
      if (startMs < nowMs) {
        this.cursorMs = Math.max(this.cursorMs, startMs);
        return level * BUCKETS + digit;
      }
      earliestMs = Math.min(earliestMs, startMs);
    }
    this.quietUntilMs = earliestMs;
    return -1;
  }

  private join(previous: number, next: number): void {
    if (previous < 0) this.heads[-previous - 1] = next;
    else this.links.set(previous - 1, NEXT, next);
    if (next !== 0) this.links.set(next - 1, PREVIOUS, previous);
  }
}

function ticks(timeMs: number, level: number): number {
  return Math.floor(timeMs / WIDTHS_MS[level]);
}

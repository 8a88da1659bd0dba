import { badInput, type Cancel, type Feed, type Sliced } from '@ebbcache/commands';
import type { Runtime } from '@ebbcache/store';
import { LIMITS } from '../limits/limits';

/** Other requests are served between one such group of subscribers and the next. */
const WAKINGS_AT_ONCE = 64;

/** One reading, for all who subscribe to the same subject at the same interval. */
export class Reading<T> {
  /** As JSON, by what was asked. */
  readonly answers = new Map<string, string>();
  private taken: { value: T } | undefined;

  constructor(
    readonly atMs: number,
    private readonly read: () => T,
  ) {}

  get value(): T {
    this.taken ??= { value: this.read() };
    return this.taken.value;
  }

  /** Waits for a backend, so that the first subscriber's answer is there for the rest. A failure shows in `value`. */
  *whenTaken(): Sliced<void> {
    try {
      if (this.value instanceof Promise) yield this.value;
    } catch {
      return;
    }
  }
}

/** What subscribers watch. Those with the same `key` must read the same. */
export interface Subject<T> {
  key: object;
  read(): T;
  /** The reading that is taken now is the last. */
  isGone?(): boolean;
}

interface Waiter<T> {
  notBeforeMs: number;
  wake(reading: Reading<T> | undefined): void;
}

/** The timer that the subscribers of one subject and interval share. It runs only while one of them waits. */
class SharedTimer<T> {
  memberCount = 0;
  private latest: Reading<T> | undefined;
  private readonly waiters = new Set<Waiter<T>>();
  private cancelTimer: Cancel | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly intervalMs: number,
    private readonly read: () => T,
  ) {}

  /** A reading of its own for a newcomer, from which the interval counts if the timer is not running. */
  first(): Reading<T> {
    const reading = new Reading(this.runtime.monotonicMs(), this.read);
    if (!this.cancelTimer) this.latest = reading;
    return reading;
  }

  /** For one who is late, the latest reading. Otherwise undefined. */
  missed(notBeforeMs: number): Reading<T> | undefined {
    const latest = this.latest as Reading<T>;
    if (this.runtime.monotonicMs() >= latest.atMs + this.intervalMs) return this.cancelTimer ? undefined : this.first();
    return latest.atMs >= notBeforeMs ? latest : undefined;
  }

  wait(waiter: Waiter<T>): void {
    this.waiters.add(waiter);
    if (!this.cancelTimer) this.startTimer();
  }

  leave(waiter: Waiter<T>): void {
    if (!this.waiters.delete(waiter) || this.waiters.size > 0) return;
    this.cancelTimer?.();
    this.cancelTimer = undefined;
  }

  private startTimer(): void {
    const dueMs = (this.latest as Reading<T>).atMs + this.intervalMs;
    this.cancelTimer = this.runtime.after(Math.max(0, dueMs - this.runtime.monotonicMs()), () => {
      // After a stall it starts afresh, rather than catch up.
      this.latest = new Reading(Math.max(dueMs, this.runtime.monotonicMs() - this.intervalMs / 2), this.read);
      this.wakeSome(this.latest, [...this.waiters]);
    });
  }

  private wakeSome(reading: Reading<T>, due: Waiter<T>[]): void {
    for (const waiter of due.splice(-WAKINGS_AT_ONCE)) {
      if (waiter.notBeforeMs <= reading.atMs && this.waiters.delete(waiter)) waiter.wake(reading);
    }
    if (this.waiters.size === 0) this.cancelTimer = undefined;
    else if (due.length === 0) this.startTimer();
    else this.cancelTimer = this.runtime.after(0, () => this.wakeSome(reading, due));
  }
}

const timersByKey = new WeakMap<object, Map<number, SharedTimer<unknown>>>();

/** One reading at once, then one each interval. A subscriber that has stalled holds no timer. */
export class Readings<T> implements Feed<Reading<T>> {
  private readonly timers: Map<number, SharedTimer<unknown>>;
  private readonly timer: SharedTimer<T>;
  private notBeforeMs: number | undefined;
  private isOver = false;
  private waiter: Waiter<T> | undefined;

  constructor(
    runtime: Runtime,
    private readonly intervalMs: number,
    private readonly subject: Subject<T>,
  ) {
    if (intervalMs < LIMITS.minStatsIntervalMs) {
      throw badInput(`intervalMs must be ${LIMITS.minStatsIntervalMs} or more, and is ${intervalMs}.`);
    }
    this.timers = timersByKey.get(subject.key) ?? new Map();
    this.timer = (this.timers.get(intervalMs) as SharedTimer<T>) ?? new SharedTimer(runtime, intervalMs, subject.read);
    timersByKey.set(subject.key, this.timers.set(intervalMs, this.timer as SharedTimer<unknown>));
    this.timer.memberCount++;
  }

  *next(): Sliced<Reading<T> | undefined> {
    const { timer, notBeforeMs } = this;
    if (this.isOver) return undefined;
    const reading =
      notBeforeMs === undefined
        ? timer.first()
        : (timer.missed(notBeforeMs) ?? ((yield this.wait(notBeforeMs)) as Reading<T> | undefined));
    if (!reading) return undefined;
    // A newcomer falls in with the others at the reading that is nearest to an interval after its first.
    this.notBeforeMs = reading.atMs + this.intervalMs / 2;
    if (this.subject.isGone?.()) this.close();
    return reading;
  }

  close(): void {
    if (this.waiter) this.timer.leave(this.waiter);
    this.waiter?.wake(undefined);
    if (!this.isOver && --this.timer.memberCount === 0) this.timers.delete(this.intervalMs);
    this.isOver = true;
  }

  private wait(notBeforeMs: number): Promise<Reading<T> | undefined> {
    return new Promise((wake) => {
      this.waiter = { notBeforeMs, wake };
      this.timer.wait(this.waiter);
    });
  }
}

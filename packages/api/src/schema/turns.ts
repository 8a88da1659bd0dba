import { badInput, type Cancel } from '@ebbcache/commands';
import type { Runtime } from '@ebbcache/store';
import type { ExecutionResult } from 'graphql';
import { LIMITS } from '../limits/limits';

const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };
/** Other requests get their turn between one such group of subscribers and the next. */
const WAKINGS_AT_ONCE = 64;

/** One reading, for all who subscribe to the same subject at the same interval. */
export class Turn<T> {
  /** By what was asked. */
  readonly results = new Map<string, ExecutionResult | Promise<ExecutionResult>>();
  private taken: { value: T } | undefined;

  constructor(
    readonly atMs: number,
    private readonly read: () => T,
  ) {}

  get value(): T {
    this.taken ??= { value: this.read() };
    return this.taken.value;
  }
}

/** What subscribers watch. Those with the same `key` must read the same. */
export interface Subject<T> {
  key: object;
  read(): T;
  /** The turn that is taken now is the last. */
  isGone?(): boolean;
}

interface Waiter<T> {
  notBeforeMs: number;
  wake(turn: Turn<T>): void;
}

/** The beat that the subscribers of one subject and interval share. It holds a timer only while one of them waits. */
class Rhythm<T> {
  memberCount = 0;
  private latest: Turn<T> | undefined;
  private readonly waiters = new Set<Waiter<T>>();
  private cancelTimer: Cancel | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly intervalMs: number,
    private readonly read: () => T,
  ) {}

  /** A turn of its own for a newcomer, which sets the beat if none is running. */
  first(): Turn<T> {
    const turn = new Turn(this.runtime.monotonicMs(), this.read);
    if (!this.cancelTimer) this.latest = turn;
    return turn;
  }

  /** For one who is late, the latest turn. Otherwise undefined. */
  missed(notBeforeMs: number): Turn<T> | undefined {
    const latest = this.latest as Turn<T>;
    if (this.runtime.monotonicMs() >= latest.atMs + this.intervalMs) return this.cancelTimer ? undefined : this.first();
    return latest.atMs >= notBeforeMs ? latest : undefined;
  }

  wait(waiter: Waiter<T>): void {
    this.waiters.add(waiter);
    if (!this.cancelTimer) this.awaitBeat();
  }

  leave(waiter: Waiter<T>): void {
    if (!this.waiters.delete(waiter) || this.waiters.size > 0) return;
    this.cancelTimer?.();
    this.cancelTimer = undefined;
  }

  private awaitBeat(): void {
    const dueMs = (this.latest as Turn<T>).atMs + this.intervalMs;
    this.cancelTimer = this.runtime.after(Math.max(0, dueMs - this.runtime.monotonicMs()), () => {
      // After a stall the beat starts afresh, rather than catch up.
      this.latest = new Turn(Math.max(dueMs, this.runtime.monotonicMs() - this.intervalMs / 2), this.read);
      this.wakeSome(this.latest, [...this.waiters]);
    });
  }

  private wakeSome(turn: Turn<T>, due: Waiter<T>[]): void {
    for (const waiter of due.splice(-WAKINGS_AT_ONCE)) {
      if (waiter.notBeforeMs <= turn.atMs && this.waiters.delete(waiter)) waiter.wake(turn);
    }
    if (this.waiters.size === 0) this.cancelTimer = undefined;
    else if (due.length === 0) this.awaitBeat();
    else this.cancelTimer = this.runtime.after(0, () => this.wakeSome(turn, due));
  }
}

const rhythmsByKey = new WeakMap<object, Map<number, Rhythm<unknown>>>();

/**
 * One turn at once, then one each interval. Nothing queues for a slow reader, and a stalled one holds no timer. This is
 * no `async function*`, which cannot be ended while it waits.
 */
export class Turns<T> implements AsyncIterableIterator<Turn<T>> {
  private readonly rhythms: Map<number, Rhythm<unknown>>;
  private readonly rhythm: Rhythm<T>;
  private notBeforeMs: number | undefined;
  private isOver = false;
  private stopWaiting: Cancel | undefined;

  constructor(
    runtime: Runtime,
    private readonly intervalMs: number,
    private readonly subject: Subject<T>,
  ) {
    if (intervalMs < LIMITS.minStatsIntervalMs) {
      throw badInput(`intervalMs must be ${LIMITS.minStatsIntervalMs} or more, and is ${intervalMs}.`);
    }
    this.rhythms = rhythmsByKey.get(subject.key) ?? new Map();
    this.rhythm = (this.rhythms.get(intervalMs) as Rhythm<T>) ?? new Rhythm(runtime, intervalMs, subject.read);
    rhythmsByKey.set(subject.key, this.rhythms.set(intervalMs, this.rhythm as Rhythm<unknown>));
    this.rhythm.memberCount++;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<Turn<T>>> {
    const { rhythm, notBeforeMs } = this;
    if (this.isOver) return Promise.resolve(DONE);
    if (notBeforeMs === undefined) return Promise.resolve(this.take(rhythm.first()));
    const missed = rhythm.missed(notBeforeMs);
    if (missed) return Promise.resolve(this.take(missed));
    return new Promise((resolve) => {
      const waiter = { notBeforeMs, wake: (turn: Turn<T>) => resolve(this.take(turn)) };
      rhythm.wait(waiter);
      this.stopWaiting = () => {
        rhythm.leave(waiter);
        resolve(DONE);
      };
    });
  }

  return(): Promise<IteratorResult<Turn<T>>> {
    this.stopWaiting?.();
    this.end();
    return Promise.resolve(DONE);
  }

  private take(turn: Turn<T>): IteratorResult<Turn<T>> {
    // A newcomer falls in with the beat at the turn that is nearest to an interval after its first.
    this.notBeforeMs = turn.atMs + this.intervalMs / 2;
    if (this.subject.isGone?.()) this.end();
    return { done: false, value: turn };
  }

  private end(): void {
    if (!this.isOver && --this.rhythm.memberCount === 0) this.rhythms.delete(this.intervalMs);
    this.isOver = true;
  }
}

import { badInput, type Cancel, type Runtime } from '@ebbcache/store';
import { LIMITS } from '../limits/limits';

const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };

/**
 * One turn at once, then one each interval. The reading is taken when its turn is pulled, so nothing queues for a slow
 * reader and a stalled one holds no timer. This is no `async function*`, which cannot be ended while it waits.
 */
export class Turns<T> implements AsyncIterableIterator<T> {
  private dueAtMs = Number.NEGATIVE_INFINITY;
  private isOver = false;
  private stopWaiting: Cancel | undefined;

  /** Each turn yields `subject`. */
  constructor(
    private readonly runtime: Runtime,
    private readonly intervalMs: number,
    private readonly subject: T,
    private readonly isLastTurn: () => boolean = () => false,
  ) {
    if (intervalMs < LIMITS.minStatsIntervalMs) {
      throw badInput(`intervalMs must be ${LIMITS.minStatsIntervalMs} or more, and is ${intervalMs}.`);
    }
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<T>> {
    if (this.isOver) return Promise.resolve(DONE);
    const nowMs = this.runtime.monotonicMs();
    const waitMs = Math.max(0, this.dueAtMs - nowMs);
    this.dueAtMs = nowMs + waitMs + this.intervalMs;
    if (waitMs === 0) return Promise.resolve(this.takeTurn());
    return new Promise((resolve) => {
      const cancel = this.runtime.after(waitMs, () => resolve(this.takeTurn()));
      this.stopWaiting = () => {
        cancel();
        resolve(DONE);
      };
    });
  }

  return(): Promise<IteratorResult<T>> {
    this.isOver = true;
    this.stopWaiting?.();
    return Promise.resolve(DONE);
  }

  private takeTurn(): IteratorResult<T> {
    this.isOver = this.isLastTurn();
    return { done: false, value: this.subject };
  }
}

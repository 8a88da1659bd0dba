import type { Cancel, Sliced } from '@ebbcache/commands';
import type { Runtime } from '../runtime';

/** A few microseconds of work. Returns true while there is more. */
export type Step = () => boolean;

export interface Job {
  readonly steps: readonly Step[];
  /** Asked at every tick, so it must take next to no time. */
  isDue(nowMs: number): boolean;
}

const SLICE_MS = 1;
const REST_PER_WORK = 3;
const HURRIED_SLICE_MS = 50;

/**
 * Runs the background work of all namespaces: round-robin, in slices of about 1 ms, each followed by three times as
 * long a rest. So that work takes at most a quarter of the time, and no request waits long behind it.
 */
export class Scheduler {
  /** A queue. A step is here at most once. */
  private readonly ready = new Set<Step>();
  /** One timer for each rate, however many namespaces tick at it. */
  private readonly tickers = new Map<number, { jobs: Set<Job>; cancel: Cancel }>();
  private hurryCount = 0;
  private isSliceDue = false;
  private restUntilMs = 0;

  constructor(private readonly runtime: Runtime) {}

  /** Runs the step until it returns false. */
  run(step: Step): void {
    this.ready.add(step);
    this.requestSlice();
  }

  /** As `run`, and resolves at the end, or rejects with what the step throws. */
  finish(step: Step): Promise<void> {
    return new Promise((resolve, reject) => {
      this.run(() => {
        try {
          if (step()) return true;
          resolve();
        } catch (error) {
          reject(error);
        }
        return false;
      });
    });
  }

  /** As `finish`, for work that never yields a promise. */
  async finishSliced<T>(work: Sliced<T>): Promise<T> {
    let result: T | undefined;
    await this.finish(() => {
      const step = work.next();
      if (step.done) result = step.value;
      return !step.done;
    });
    return result as T;
  }

  /** Takes no rests during the task: for starting and stopping, when there are no requests to make way for. */
  async hurry(task: () => Promise<void>): Promise<void> {
    this.hurryCount++;
    await task().finally(() => this.hurryCount--);
  }

  /** As `run` for each of the job's steps, `hz` times a second. */
  repeat(hz: number, job: Job): Cancel {
    const ticker = this.tickers.get(hz) ?? this.startTicker(hz);
    ticker.jobs.add(job);
    return () => {
      for (const step of job.steps) this.ready.delete(step);
      if (!ticker.jobs.delete(job) || ticker.jobs.size > 0) return;
      ticker.cancel();
      this.tickers.delete(hz);
    };
  }

  private startTicker(hz: number): { jobs: Set<Job>; cancel: Cancel } {
    const tick = (): void => {
      ticker.cancel = this.runtime.after(1000 / hz, tick);
      const nowMs = this.runtime.nowMs();
      for (const job of ticker.jobs) if (job.isDue(nowMs)) for (const step of job.steps) this.run(step);
    };
    const ticker = { jobs: new Set<Job>(), cancel: this.runtime.after(1000 / hz, tick) };
    this.tickers.set(hz, ticker);
    return ticker;
  }

  private requestSlice(): void {
    if (this.isSliceDue || this.ready.size === 0) return;
    this.isSliceDue = true;
    this.runtime.after(Math.max(0, this.restUntilMs - this.runtime.monotonicMs()), () => this.runSlice());
  }

  private runSlice(): void {
    const startMs = this.runtime.monotonicMs();
    const isHurried = this.hurryCount > 0;
    let endMs = startMs;
    // A Set's iterator reaches what is added while it runs, so a step with more to do comes round again.
    for (const step of this.ready) {
      this.ready.delete(step);
      if (step()) this.ready.add(step);
      endMs = this.runtime.monotonicMs();
      if (endMs - startMs >= (isHurried ? HURRIED_SLICE_MS : SLICE_MS)) break;
    }
    // Timers fire late. Counting from when the slice was due gives that time back, up to one rest.
    const dueMs = Math.max(this.restUntilMs, startMs - SLICE_MS * REST_PER_WORK);
    this.restUntilMs = isHurried ? endMs : dueMs + (endMs - startMs) * (1 + REST_PER_WORK);
    this.isSliceDue = false;
    this.requestSlice();
  }
}

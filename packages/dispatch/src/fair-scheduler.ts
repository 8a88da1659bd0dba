import type { Sliced } from '@ebbcache/commands';
import type { Runtime } from '@ebbcache/store';
import { Backlog, type Task } from './backlog';
import type { Share } from './share';

const SLICE_MS = 2;
/** About how soon a busy client that is near follows an answer with its next request. */
const ANTICIPATION_MS = 0.5;
/** More than fit in that time. So the backlog moves on even if the clock does not. */
const MAX_ANTICIPATING_POLLS = 1000;

/**
 * Divides the one thread between credentials by the time that their work takes, whatever that work is.
 *
 * A task runs at once if its credential is within its share. Otherwise, or after a slice of 2 ms, it joins that
 * credential's backlog. Between two looks at the network, one slice of backlog runs: that of whoever has used least.
 * A credential may have all the time that nobody else wants. But a client that waits for each answer seems to want none
 * just after it was served, so one that is over its share also holds back for a moment then (anticipatory scheduling:
 * Iyer and Druschel, SOSP 2001). A task that runs at once costs two readings of the clock, and no promise.
 */
export class FairScheduler {
  /** By group, and within each in the order in which its shares are served. */
  private readonly waiting = new Map<Share, Map<Share, Backlog>>();
  private isRunning = false;
  private isSliceDue = false;
  /** Of those that ran a moment ago, the one that has used least. */
  private anticipated: Share | undefined;
  private anticipatedUntilMs = 0;
  private anticipatingPolls = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly reportFault: (fault: unknown) => void,
  ) {}

  run(share: Share, work: Sliced<void>, isStream = false): void {
    this.admit(taskOf(share, work, isStream));
  }

  /** As `run`, for work that another task has run until it yielded this promise. */
  takeOver(share: Share, work: Sliced<void>, awaited: Promise<unknown>): void {
    this.resumeAfter(awaited, taskOf(share, work, false));
  }

  /** As `run`, for a caller that wants a promise. */
  finish<T>(share: Share, work: Sliced<T>, isStream = false): Promise<T> {
    return new Promise((resolve, reject) => this.run(share, reporting(work, resolve, reject), isStream));
  }

  /** For work that is done on a credential's behalf outside any task. */
  charge(share: Share, durationMs: number): void {
    const nowMs = this.runtime.monotonicMs();
    share.charge(nowMs - durationMs, nowMs);
  }

  private admit(task: Task): void {
    const { share } = task;
    const nowMs = this.runtime.monotonicMs();
    const mustQueue = this.isRunning || share.isOver(nowMs) || this.waiting.get(share.group)?.has(share);
    if (mustQueue) this.backlogOf(share).add(task);
    else this.advance(task, nowMs, undefined);
  }

  /** Runs the task until it ends, waits or has used up a slice. Returns the time then. */
  private advance(task: Task, startMs: number, queue: Set<Task> | undefined): number {
    const isInterrupted = this.step(task, startMs + SLICE_MS);
    const endMs = this.runtime.monotonicMs();
    task.usedMs += endMs - startMs;
    task.share.charge(startMs, endMs);
    this.noteRun(task.share, endMs);
    if (isInterrupted) this.backlogOf(task.share).addInterrupted(task, queue);
    else queue?.delete(task);
    return endMs;
  }

  /** True if it was interrupted. */
  private step(task: Task, untilMs: number): boolean {
    const { work, input, isInputAnError } = task;
    task.input = undefined;
    task.isInputAnError = false;
    this.isRunning = true;
    try {
      let step = isInputAnError ? work.throw(input) : work.next(input);
      for (; !step.done && !step.value; step = work.next()) if (this.runtime.monotonicMs() >= untilMs) return true;
      if (!step.done) this.resumeAfter(step.value as Promise<unknown>, task);
    } catch (fault) {
      this.reportFault(fault);
    } finally {
      this.isRunning = false;
    }
    return false;
  }

  private resumeAfter(promise: Promise<unknown>, task: Task): void {
    promise.then(
      (value) => {
        task.input = value;
        this.admit(task);
      },
      (error) => {
        task.input = error;
        task.isInputAnError = true;
        this.admit(task);
      },
    );
  }

  private noteRun(share: Share, nowMs: number): void {
    const { anticipated } = this;
    if (anticipated && nowMs < this.anticipatedUntilMs && anticipated.hasUsedLessThan(share)) return;
    this.anticipated = share;
    this.anticipatedUntilMs = nowMs + ANTICIPATION_MS;
    this.anticipatingPolls = 0;
  }

  private backlogOf(share: Share): Backlog {
    const shares = this.waiting.get(share.group) ?? new Map<Share, Backlog>();
    const backlog = shares.get(share) ?? new Backlog();
    this.waiting.set(share.group, shares.set(share, backlog));
    this.requestSlice();
    return backlog;
  }

  private requestSlice(): void {
    if (this.isSliceDue) return;
    this.isSliceDue = true;
    setImmediate(this.runSlice);
  }

  private readonly runSlice = (): void => {
    let nowMs = this.runtime.monotonicMs();
    const untilMs = nowMs + SLICE_MS;
    while (this.waiting.size > 0 && nowMs < untilMs) {
      const shares = this.leastServedGroup();
      const [[share, backlog]] = shares;
      if (this.mustHoldBack(share, nowMs)) break;
      const queue = backlog.nextQueue();
      for (const task of queue) {
        nowMs = this.advance(task, nowMs, queue);
        if (nowMs >= untilMs) break;
      }
      shares.delete(share);
      if (!backlog.isEmpty) shares.set(share, backlog);
      else if (shares.size === 0) this.waiting.delete(share.group);
    }
    this.isSliceDue = false;
    if (this.waiting.size > 0) this.requestSlice();
  };

  private leastServedGroup(): Map<Share, Backlog> {
    let least: Share | undefined;
    for (const group of this.waiting.keys()) if (!least || group.hasUsedLessThan(least)) least = group;
    return this.waiting.get(least as Share) as Map<Share, Backlog>;
  }

  private mustHoldBack(share: Share, nowMs: number): boolean {
    const { anticipated } = this;
    if (!anticipated || nowMs >= this.anticipatedUntilMs || !share.isOver(nowMs)) return false;
    const isWaiting = this.waiting.get(anticipated.group)?.has(anticipated);
    return !isWaiting && anticipated.hasUsedLessThan(share) && ++this.anticipatingPolls <= MAX_ANTICIPATING_POLLS;
  }
}

function taskOf(share: Share, work: Sliced<void>, isStream: boolean): Task {
  return { work, share, isStream, usedMs: 0, input: undefined, isInputAnError: false };
}

function* reporting<T>(work: Sliced<T>, resolve: (value: T) => void, reject: (error: unknown) => void): Sliced<void> {
  try {
    resolve(yield* work);
  } catch (error) {
    reject(error);
  }
}

import type { Sliced } from '@ebbcache/commands';
import type { Share } from './share';

/** A task that has run for longer than this makes way for those that have not. */
const LONG_TASK_MS = 50;

export interface Task {
  readonly work: Sliced<void>;
  readonly share: Share;
  /** It serves a subscription, and so has no end of its own. */
  readonly isStream: boolean;
  usedMs: number;
  /** What the promise that it waited for gave, or threw. */
  input: unknown;
  isInputAnError: boolean;
}

/**
 * One share's tasks that are ready to run, in four queues that are served in rotation. So a credential's quick requests
 * do not wait behind its own long ones, or behind its subscriptions. Tasks that were interrupted finish one after
 * another, which keeps few half-made replies in memory.
 */
export class Backlog {
  private readonly fresh = new Set<Task>();
  private readonly interrupted = new Set<Task>();
  private readonly long = new Set<Task>();
  private readonly streams = new Set<Task>();
  private readonly queues = [this.fresh, this.interrupted, this.long, this.streams];
  private served = -1;

  get isEmpty(): boolean {
    return this.queues.every(({ size }) => size === 0);
  }

  add(task: Task): void {
    if (task.isStream) task.usedMs = 0;
    (task.isStream ? this.streams : this.fresh).add(task);
  }

  /** For a task that has used up a slice. It keeps its place if it stays in the queue that it was `from`. */
  addInterrupted(task: Task, from: Set<Task> | undefined): void {
    const isLong = task.usedMs > LONG_TASK_MS;
    const queue = task.isStream ? this.streams : isLong ? this.long : this.interrupted;
    // A stream may never end, so one that has run for long goes to the back.
    const isRotated = task.isStream && isLong;
    if (isRotated) task.usedMs = 0;
    if (isRotated || from !== queue) from?.delete(task);
    queue.add(task);
  }

  /** It must not be empty. */
  nextQueue(): Set<Task> {
    do this.served = (this.served + 1) % this.queues.length;
    while (this.queues[this.served].size === 0);
    return this.queues[this.served];
  }
}

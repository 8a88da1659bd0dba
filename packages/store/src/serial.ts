/** Runs tasks one at a time, in the order in which they came. */
export class Serial {
  private last: Promise<unknown> = Promise.resolve();
  /** The task that runs, and those that wait. */
  pendingCount = 0;

  get isIdle(): boolean {
    return this.pendingCount === 0;
  }

  run<T>(task: () => T | Promise<T>): Promise<T> {
    this.pendingCount++;
    const result = this.last.then(task).finally(() => this.pendingCount--);
    this.last = result.catch(() => undefined);
    return result;
  }

  /** A function that runs the task. Callers that come before a run has begun share it, so they never queue up. */
  shared(task: () => Promise<void>): () => Promise<void> {
    let waiting: Promise<void> | undefined;
    return () => {
      waiting ??= this.run(() => {
        waiting = undefined;
        return task();
      });
      return waiting;
    };
  }
}

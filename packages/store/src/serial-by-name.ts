import { CacheError } from '@ebbcache/commands';
import { Serial } from './serial';

/** As many as one request can bring. */
const MAX_WAITING_TASKS = 1000;

/** Runs the tasks for one name one at a time, and those for different names side by side. */
export class SerialByName {
  /** Only while a name has tasks. */
  private readonly queues = new Map<string, Serial>();

  /** `tasksAre` says what waits, in the refusal of one too many. */
  constructor(private readonly tasksAre: string) {}

  run<T>(name: string, task: () => Promise<T>): Promise<T> {
    const queue = this.queues.get(name) ?? new Serial();
    if (queue.pendingCount >= MAX_WAITING_TASKS) {
      const reason = `${MAX_WAITING_TASKS} ${this.tasksAre} are waiting already. Try again.`;
      return Promise.reject(new CacheError('RATE_LIMITED', reason));
    }
    this.queues.set(name, queue);
    return queue.run(task).finally(() => {
      if (queue.isIdle) this.queues.delete(name);
    });
  }

  /** Resolves after the tasks that are there now. */
  async idle(): Promise<void> {
    await Promise.all([...this.queues.values()].map((queue) => queue.run(() => undefined)));
  }
}

import { CacheError } from '@ebbcache/commands';
import { Serial } from '@ebbcache/store';

/** As many as one request can bring. */
const MAX_WAITING_TASKS = 1000;

/** Runs the tasks for one name one at a time, and those for different names side by side. */
export class TurnsByName {
  /** Only while a name has tasks. */
  private readonly turns = new Map<string, Serial>();

  run<T>(name: string, task: () => Promise<T>): Promise<T> {
    const turns = this.turns.get(name) ?? new Serial();
    if (turns.pendingCount >= MAX_WAITING_TASKS) {
      const reason = `${MAX_WAITING_TASKS} changes to this namespace are waiting already. Try again.`;
      return Promise.reject(new CacheError('RATE_LIMITED', reason));
    }
    this.turns.set(name, turns);
    return turns.run(task).finally(() => {
      if (turns.isIdle) this.turns.delete(name);
    });
  }

  /** Resolves after the tasks that are there now. */
  async idle(): Promise<void> {
    await Promise.all([...this.turns.values()].map((turns) => turns.run(() => undefined)));
  }
}

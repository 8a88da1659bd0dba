import type { CacheError } from '@ebbcache/commands';
import type { StoreStatus } from './status';
import type { Store } from './store';

/** Stands for a namespace whose keys this process cannot reach, and refuses every command with the reason. */
export class UnreachableStore implements Store {
  constructor(private readonly reason: CacheError) {}

  private readonly refuse = (): never => {
    throw this.reason;
  };
  private readonly reject = (): Promise<never> => Promise.reject(this.reason);
  private readonly nothingToDo = (): Promise<void> => Promise.resolve();

  execute = this.refuse;
  executeAtomically = this.refuse;
  stats = this.refuse;
  whatIf = this.refuse;
  survey = this.reject;
  flush = this.reject;
  save = this.reject;
  configure = this.reject;

  load = this.nothingToDo;
  start = this.nothingToDo;
  shrink = this.nothingToDo;
  close = this.nothingToDo;
  destroy = this.nothingToDo;

  status(): StoreStatus {
    return { state: 'UNAVAILABLE', message: this.reason.message, supports: [], settingLimits: [] };
  }
}

import type { CacheError } from '@ebbcache/engine';
import { EngineCommands } from './embedded/commands';
import type { StoreStatus } from './status';
import type { Store } from './store';

/** Stands for a namespace whose keys this process cannot reach, and refuses every command with the reason. */
export class UnreachableStore extends EngineCommands implements Store {
  constructor(private readonly reason: CacheError) {
    super();
  }

  private readonly refuse = (): never => {
    throw this.reason;
  };
  private readonly reject = (): Promise<never> => Promise.reject(this.reason);
  private readonly nothingToDo = (): Promise<void> => Promise.resolve();

  protected forRead = this.refuse;
  protected forWrite = this.refuse;
  protected read = this.refuse;
  protected written = this.refuse;

  claim = this.refuse;
  release = this.refuse;
  invalidate = this.refuse;
  keyEvents = this.refuse;
  stats = this.refuse;
  whyMissing = this.refuse;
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

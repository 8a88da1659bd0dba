import {
  type Answer,
  type ArgsOf,
  type Caller,
  type Cancel,
  type Claim,
  guardSteps,
  INTERNAL_CALLER,
  isSliced,
} from '@ebbcache/commands';
import type { Engine } from '@ebbcache/engine';
import { type LeaseSource, WaitingClaims } from '../claims/waiting-claims';
import type { Runtime } from '../runtime';
import type { Scheduler } from './scheduler';

/** An engine's leases, as waiting claims see them. A waiter looks again when the key's lease ends, and never polls. */
export class EngineLeases implements LeaseSource {
  readonly claims = new WaitingClaims(this);
  private readonly watchedKeys = new Set<string>();

  constructor(
    private readonly engine: Engine,
    private readonly host: { runtime: Runtime; scheduler: Scheduler },
    /** Around each step that runs outside a command. `before` throws once the store has closed. */
    private readonly guards: { before(): void; after(): void },
  ) {
    engine.onLeaseEnd((key) => this.claims.wake(key));
  }

  attempt(args: ArgsOf<'claim'>, caller: Caller, isRepeat: boolean): Answer<Claim> {
    const { engine, guards } = this;
    const outcome = isRepeat ? engine.claimAgain(args, caller) : engine.execute('claim', args, caller);
    guards.after();
    // It is sliced only if its lease has to evict many keys.
    return isSliced(outcome)
      ? this.host.scheduler.finishSliced(guardSteps(outcome, guards.before, guards.after))
      : outcome;
  }

  giveBack(key: string, lease: string): unknown {
    return this.engine.execute('release', { key, lease }, INTERNAL_CALLER);
  }

  watch(key: string, _looksSoFar: number, wake: () => void): Cancel {
    const leftMs = this.engine.leaseLeftMs(key);
    // It may have ended since the last look.
    if (leftMs === 0) queueMicrotask(wake);
    const cancelTimer = this.host.runtime.after(leftMs, wake);
    this.watchedKeys.add(key);
    return () => {
      this.watchedKeys.delete(key);
      cancelTimer();
    };
  }

  /** A flush ends every lease, and names none. */
  flushed(): void {
    for (const key of this.watchedKeys) this.claims.wake(key);
  }
}

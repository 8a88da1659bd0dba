import { setImmediate } from 'node:timers/promises';
import { type Answer, type ArgsOf, type Caller, type Cancel, type Claim, mapAnswer } from '@ebbcache/commands';

export const STILL_COMPUTING: Claim = { value: null, lease: null };

/** Answering one wakes a request, so a crowd is answered in groups. */
const ANSWERS_AT_ONCE = 256;

/** What waiting needs of a driver. */
export interface LeaseSource {
  /** One look at the key, which takes its lease if that is free. A repeat counts no second hit or miss. */
  attempt(args: ArgsOf<'claim'>, caller: Caller, isRepeat: boolean): Answer<Claim>;
  /** For a lease whose caller has gone. It never fails, as the lease times out anyway. */
  giveBack(key: string, lease: string): Answer<unknown>;
  /** Calls back when another look is worthwhile: perhaps more than once, and never during a command. */
  watch(key: string, looksSoFar: number, wake: () => void): Cancel;
}

interface Waiter {
  readonly args: ArgsOf<'claim'>;
  readonly caller: Caller;
  settle(outcome: Claim | Error): void;
}

interface Queue {
  /** In the order in which they came. */
  readonly waiters: Set<Waiter>;
  /** Ends the pause before the next look. */
  wake(): void;
}

const isDecided = ({ value, lease }: Claim): boolean => value !== null || lease !== null;

/** `claim`, on any driver. For each key that claims wait on, one loop looks again on behalf of the first of them. */
export class WaitingClaims {
  private readonly queues = new Map<string, Queue>();

  constructor(private readonly source: LeaseSource) {}

  claim(args: ArgsOf<'claim'>, caller: Caller): Answer<Claim> {
    // A lease for a caller who has left would hold the others up until it timed out.
    if (caller.hasLeft) return STILL_COMPUTING;
    return mapAnswer(this.source.attempt(args, caller, false), (claim) => {
      if (caller.hasLeft) return this.withoutLease(args.key, claim);
      return isDecided(claim) || args.waitMs === 0 ? claim : this.wait(args, caller);
    }) as Answer<Claim>;
  }

  /** For a driver that knows that the key's lease may have ended. The look comes after the running command. */
  wake(key: string): void {
    this.queues.get(key)?.wake();
  }

  rejectAll(error: Error): void {
    for (const { waiters } of this.queues.values()) for (const waiter of waiters) waiter.settle(error);
  }

  private withoutLease(key: string, { value, lease }: Claim): Answer<Claim> {
    return mapAnswer(lease !== null && this.source.giveBack(key, lease), () => ({ value, lease: null }));
  }

  private wait(args: ArgsOf<'claim'>, caller: Caller): Answer<Claim> {
    const stopWaiting = caller.wait(args.waitMs, (reason) => waiter.settle(reason ?? STILL_COMPUTING));
    if (!stopWaiting) return STILL_COMPUTING;
    const known = this.queues.get(args.key);
    const queue = known ?? { waiters: new Set(), wake: () => undefined };
    let waiter: Waiter;
    return new Promise((resolve, reject) => {
      const settle = (outcome: Claim | Error): void => {
        if (!queue.waiters.delete(waiter)) return;
        stopWaiting();
        if (queue.waiters.size === 0) queue.wake();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      waiter = { args, caller, settle };
      queue.waiters.add(waiter);
      if (!known) void this.serve(args.key, queue);
    });
  }

  private async serve(key: string, queue: Queue): Promise<void> {
    this.queues.set(key, queue);
    for (let looks = 0; queue.waiters.size > 0; looks++) {
      let stopWatching: Cancel | undefined;
      await new Promise<void>((resolve) => {
        queue.wake = resolve;
        stopWatching = this.source.watch(key, looks, resolve);
      });
      stopWatching?.();
      while (await this.serveFirst(key, queue));
    }
    this.queues.delete(key);
  }

  /** True if the next should look at once. */
  private async serveFirst(key: string, { waiters }: Queue): Promise<boolean> {
    // One that comes during the look may come after an invalidation of what it finds.
    const present = [...waiters];
    const [first] = present;
    if (!first) return false;
    let claim: Claim;
    try {
      claim = await this.source.attempt(first.args, first.caller, true);
    } catch (error) {
      // It may be this caller's own, such as a full reply.
      first.settle(error as Error);
      await setImmediate();
      return true;
    }
    if (claim.lease !== null && !waiters.has(first)) {
      await this.source.giveBack(key, claim.lease);
      return true;
    }
    if (isDecided(claim)) first.settle(claim);
    if (claim.value !== null) await answerAll(present, { value: claim.value, lease: null });
    return claim.value !== null;
  }
}

/** One copy of the value serves them all. */
async function answerAll(waiters: Waiter[], claim: Claim): Promise<void> {
  for (const [index, waiter] of waiters.entries()) {
    waiter.settle(claim);
    if (index % ANSWERS_AT_ONCE === ANSWERS_AT_ONCE - 1) await setImmediate();
  }
}

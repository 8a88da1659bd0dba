import { CacheError, type Cancel, type Claim } from '@ebbcache/commands';
import type { Engine } from '@ebbcache/engine';
import type { Runtime } from '../runtime';
import type { ClaimRequest } from '../store';

export const MAX_WAITERS = 10_000;

const STILL_COMPUTING: Claim = { value: null, lease: null };

interface Waiter {
  readonly request: ClaimRequest;
  settle(outcome: Claim | Error): void;
}

interface Queue {
  /** In the order in which they came. */
  readonly waiters: Set<Waiter>;
  cancelLeaseTimer?: Cancel;
}

/** The claims that wait for someone else's refill. Each is answered when the key's lease ends, or gives up. */
export class Waiters {
  private readonly queues = new Map<string, Queue>();
  private count = 0;

  constructor(
    private readonly engine: Engine,
    private readonly runtime: Runtime,
    /** Makes the effects of a waiter's claim last. */
    private readonly afterClaim: () => void,
  ) {
    // The command that ends a lease may be about to store the value, so the waiters look once it is over.
    engine.keyspace.leases.onEnd = (key) => this.queues.has(key) && queueMicrotask(() => this.serve(key));
  }

  /** The key must have a live lease. */
  wait(key: string, request: ClaimRequest): Promise<Claim> {
    if (this.count >= MAX_WAITERS) {
      throw new CacheError('TOO_LARGE', `At most ${MAX_WAITERS} claims wait in one namespace.`);
    }
    const queue = this.queues.get(key) ?? { waiters: new Set() };
    this.queues.set(key, queue);
    return new Promise((resolve, reject) => {
      const giveUp = (): void => waiter.settle(STILL_COMPUTING);
      const cancels = [this.runtime.after(request.waitMs, giveUp), request.onAbandon?.(giveUp)];
      const waiter: Waiter = {
        request,
        settle: (outcome) => {
          for (const cancel of cancels) cancel?.();
          this.leave(key, queue, waiter);
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome);
        },
      };
      this.count++;
      if (queue.waiters.add(waiter).size === 1) this.watchLease(key, queue);
    });
  }

  rejectAll(error: Error): void {
    for (const { waiters } of this.queues.values()) for (const waiter of waiters) waiter.settle(error);
  }

  private serve(key: string): void {
    const queue = this.queues.get(key);
    if (!queue) return;
    let shared: Claim | undefined;
    for (const waiter of queue.waiters) {
      const outcome = shared ?? this.claimFor(key, waiter);
      if (!(outcome instanceof Error) && outcome.lease === null) {
        if (outcome.value === null) break;
        // One copy of the value serves all the rest.
        shared = outcome;
      }
      waiter.settle(outcome);
    }
    this.afterClaim();
    if (queue.waiters.size > 0) this.watchLease(key, queue);
  }

  private claimFor(key: string, { request }: Waiter): Claim | Error {
    try {
      return this.engine.claimAgain(key, request);
    } catch (error) {
      return error as Error;
    }
  }

  private watchLease(key: string, queue: Queue): void {
    queue.cancelLeaseTimer?.();
    queue.cancelLeaseTimer = this.runtime.after(this.engine.leaseLeftMs(key), () => this.serve(key));
  }

  private leave(key: string, queue: Queue, waiter: Waiter): void {
    if (!queue.waiters.delete(waiter)) return;
    this.count--;
    if (queue.waiters.size > 0) return;
    queue.cancelLeaseTimer?.();
    this.queues.delete(key);
  }
}

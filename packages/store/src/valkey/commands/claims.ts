import { randomUUID } from 'node:crypto';
import { CacheError, type Cancel, type Claim } from '@ebbcache/commands';
import { assertLeaseMs } from '@ebbcache/engine';
import { MAX_WAITERS } from '../../embedded/waiters';
import type { ClaimRequest } from '../../store';
import { tagsUnsupported } from '../errors';
import { asBoolean, asNothing } from '../transport/call';
import type { Context } from './context';
import { assertKey, leaseKeyOf, leaseMember } from './lease-keys';
import { CLAIM, RELEASE } from './scripts';

const FIRST_POLL_MS = 5;
const MAX_POLL_MS = 100;
const STILL_COMPUTING: Claim = { value: null, lease: null };

interface Waiter {
  readonly leaseMs: number;
  settle(outcome: Claim | Error): void;
}

interface Queue {
  /** In the order in which they came. */
  readonly waiters: Set<Waiter>;
  /** Ends the pause before the next look. */
  wake: () => void;
}

/**
 * Leases live in the backend, so they hold across processes. For each key that claims wait on here, one loop asks the
 * backend again. Asking, unlike a notification, also finds a lease that timed out and a value from another client.
 */
export class Claims {
  private readonly queues = new Map<string, Queue>();
  private waiterCount = 0;

  constructor(private readonly context: Context) {}

  async claim(key: string, request: ClaimRequest): Promise<Claim> {
    assertLeaseMs(request.leaseMs);
    if (request.tags?.length) throw tagsUnsupported();
    assertKey(key);
    let hasLeft = false;
    const stopListening = request.onAbandon?.(() => {
      hasLeft = true;
    });
    const claim = await this.ask(key, request.leaseMs, false).finally(stopListening);
    if (hasLeft) return this.giveBack(key, claim);
    return claim === STILL_COMPUTING && request.waitMs > 0 ? this.wait(key, request) : claim;
  }

  async release(key: string, lease: string): Promise<boolean> {
    assertKey(key);
    const isReleased = await this.context.router.onPrimary(
      key,
      [RELEASE, 1, leaseKeyOf(key), leaseMember(lease)],
      asBoolean,
    );
    this.wake(key);
    return isReleased;
  }

  wake(key: string): void {
    this.queues.get(key)?.wake();
  }

  rejectAll(error: Error): void {
    for (const { waiters } of this.queues.values()) for (const waiter of waiters) waiter.settle(error);
  }

  private ask(key: string, leaseMs: number, hasLooked: boolean): Promise<Claim> {
    const lease = randomUUID();
    const args = [leaseMember(lease), leaseMs, hasLooked ? 'again' : ''];
    return this.context.router.onPrimary(key, [CLAIM, 2, key, leaseKeyOf(key), ...args], (reply) => {
      if (typeof reply !== 'number') return { value: String(reply), lease: null };
      return reply === 1 ? { value: null, lease } : STILL_COMPUTING;
    });
  }

  /** For a claim whose caller has gone. If the release fails, the lease times out. */
  private async giveBack(key: string, { value, lease }: Claim): Promise<Claim> {
    if (lease !== null) await this.release(key, lease).catch(asNothing);
    return { value, lease: null };
  }

  private wait(key: string, { leaseMs, waitMs, onAbandon }: ClaimRequest): Promise<Claim> {
    if (this.waiterCount >= MAX_WAITERS) {
      throw new CacheError('TOO_LARGE', `At most ${MAX_WAITERS} claims wait in one namespace.`);
    }
    return new Promise((resolve, reject) => {
      const known = this.queues.get(key);
      const queue = known ?? { waiters: new Set(), wake: asNothing };
      const giveUp = (): void => waiter.settle(STILL_COMPUTING);
      const cancels: (Cancel | undefined)[] = [this.context.host.runtime.after(waitMs, giveUp), onAbandon?.(giveUp)];
      const waiter: Waiter = {
        leaseMs,
        settle: (outcome) => {
          if (!queue.waiters.delete(waiter)) return;
          this.waiterCount--;
          for (const cancel of cancels) cancel?.();
          if (queue.waiters.size === 0) queue.wake();
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome);
        },
      };
      this.waiterCount++;
      queue.waiters.add(waiter);
      if (!known) void this.serve(key, queue);
    });
  }

  private async serve(key: string, queue: Queue): Promise<void> {
    this.queues.set(key, queue);
    for (let pauseMs = FIRST_POLL_MS; queue.waiters.size > 0; pauseMs = Math.min(2 * pauseMs, MAX_POLL_MS)) {
      await new Promise<void>((resolve) => {
        const cancel = this.context.host.runtime.after(pauseMs, resolve);
        queue.wake = () => {
          cancel();
          resolve();
        };
      });
      const [first] = queue.waiters;
      if (!first) break;
      const outcome = await this.ask(key, first.leaseMs, true).catch((error: Error) => error);
      if (outcome instanceof Error || outcome.value !== null) {
        for (const waiter of queue.waiters) waiter.settle(outcome);
      } else if (outcome.lease !== null) {
        if (queue.waiters.has(first)) first.settle(outcome);
        else await this.giveBack(key, outcome);
      }
    }
    this.queues.delete(key);
  }
}

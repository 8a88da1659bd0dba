import type { Expiry } from '@ebbcache/commands';
import { namedDeadline } from '@ebbcache/engine';
import type { Context } from './context';

/** The command that gives a key this expiry, and its amount. A span leaves the deadline to the backend's clock. */
export function expiryCommand({ host }: Context, expiry: Expiry): [command: string, amountMs: number] {
  const nowMs = host.runtime.nowMs();
  const deadlineMs = Math.max(1, namedDeadline(expiry, nowMs));
  return expiry.expiresAt == null ? ['PEXPIRE', deadlineMs - nowMs] : ['PEXPIREAT', deadlineMs];
}

import { checkedConditions, type ExpireOptions, namedDeadline } from '@ebbcache/engine';
import { asBoolean, asNothing, asNumber, type Words } from '../transport/call';
import type { Context } from './context';
import { assertKey, leaseKeyOf } from './lease-keys';
import { DELETE } from './scripts';

export async function del(context: Context, keys: readonly string[]): Promise<number> {
  const { router } = context;
  // All are checked first, so that a bad key deletes none.
  for (const key of keys) assertKey(key);
  const counts = await Promise.all(
    router.groupBySlot(keys).map((group) => {
      const withLeases = group.flatMap((key) => [key, leaseKeyOf(key)]);
      return router.onPrimary(group[0], [DELETE, withLeases.length, ...withLeases], asNumber);
    }),
  );
  for (const key of keys) context.wakeWaiters(key);
  return counts.reduce((sum, count) => sum + count, 0);
}

/** It needs the key, and a key that exists has no lease to end. The same goes for removals from containers. */
export async function expire({ router, host }: Context, key: string, options: ExpireOptions): Promise<boolean> {
  const conditions = checkedConditions(options);
  const nowMs = host.runtime.nowMs();
  const deadlineMs = Math.max(1, namedDeadline(options, nowMs));
  assertKey(key);
  const words: Words =
    options.expiresAt == null
      ? ['PEXPIRE', key, deadlineMs - nowMs, ...conditions]
      : ['PEXPIREAT', key, deadlineMs, ...conditions];
  return router.onPrimary(key, words, asBoolean);
}

export async function flush({ deployment }: Context): Promise<void> {
  await Promise.all(deployment.wholeShards().map(({ primary }) => primary.ask(['FLUSHDB', 'ASYNC'], asNothing)));
}

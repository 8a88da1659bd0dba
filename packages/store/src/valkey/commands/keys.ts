import { type Implementations, settle } from '@ebbcache/commands';
import { namedDeadline } from '@ebbcache/engine';
import type { Context } from '../context';
import { leaseKeyOf } from '../lease-keys';
import { keysInRounds } from '../rounds';
import { asBoolean, asNumber, Script, type Words } from '../transport/call';

/** KEYS: pairs of a key and its lease. */
const DELETE = new Script(`#!lua flags=allow-oom
local removed = 0
for index = 1, #KEYS, 2 do
  removed = removed + redis.call('UNLINK', KEYS[index])
  redis.call('DEL', KEYS[index + 1])
end
return removed`);

export const KEYS = {
  exists: ({ router }, { key }) => router.read(key, ['EXISTS', key], asBoolean),
  ttl: ({ router }, { key }) => router.read(key, ['TTL', key], asNumber),
  pttl: ({ router }, { key }) => router.read(key, ['PTTL', key], asNumber),

  *del({ router, claims }, { keys }) {
    let removed = 0;
    for (const round of keysInRounds(keys)) {
      const deletions = router.groupBySlot(round).map((group) => {
        const withLeases = group.flatMap((key) => [key, leaseKeyOf(key)]);
        return router.onPrimary(group[0], [DELETE, withLeases.length, ...withLeases], asNumber);
      });
      for (const count of yield* settle(Promise.all(deletions))) removed += count;
      for (const key of round) claims.wake(key);
    }
    return removed;
  },

  /** It needs the key, and a key that exists has no lease to end. */
  expire({ router, host }, args) {
    const { key } = args;
    const conditions = new Set(args.when);
    const nowMs = host.runtime.nowMs();
    const deadlineMs = Math.max(1, namedDeadline(args, nowMs));
    const words: Words =
      args.expiresAt == null
        ? ['PEXPIRE', key, deadlineMs - nowMs, ...conditions]
        : ['PEXPIREAT', key, deadlineMs, ...conditions];
    return router.onPrimary(key, words, asBoolean);
  },

  persist: ({ router }, { key }) => router.onPrimary(key, ['PERSIST', key], asBoolean),
} satisfies Partial<Implementations<Context>>;

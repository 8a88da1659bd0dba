import { type Implementations, settle } from '@ebbcache/commands';
import type { Context } from '../context';
import { expiryCommand } from '../expiry-command';
import { leaseKeyOf } from '../lease-keys';
import { UNCOUNT, UNCOUNTED_GET } from '../lua';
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

/** ARGV: the value, and then a command for the key, which gives 0 or 1, and its arguments. */
const IF_VALUE = new Script(`#!lua flags=allow-oom${UNCOUNT}${UNCOUNTED_GET}
if uncountedGet(KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))`);

export const KEYS = {
  exists: ({ router }, { key }) => router.read(key, ['EXISTS', key], asBoolean),
  ttl: ({ router }, { key }) => router.read(key, ['TTL', key], asNumber),
  pttl: ({ router }, { key }) => router.read(key, ['PTTL', key], asNumber),

  *del({ router, claims, isAtomic }, { keys }) {
    let removed = 0;
    for (const round of isAtomic ? [keys] : keysInRounds(keys)) {
      const deletions = router.groupBySlot(round).map((group) => {
        const withLeases = group.flatMap((key) => [key, leaseKeyOf(key)]);
        return router.onPrimary(group[0], [DELETE, withLeases.length, ...withLeases], asNumber);
      });
      for (const count of yield* settle(Promise.all(deletions))) removed += count;
      for (const key of round) claims.wake(key);
    }
    return removed;
  },

  // These need the key, and a key that exists has no lease to end.
  delIf: ({ router }, { key, value }) => router.onPrimary(key, [IF_VALUE, 1, key, value, 'UNLINK'], asBoolean),

  expire(context, args) {
    const { key, ifValue } = args;
    const [command, amountMs] = expiryCommand(context, args);
    const start: Words = ifValue == null ? [command, key] : [IF_VALUE, 1, key, ifValue, command];
    return context.router.onPrimary(key, [...start, amountMs, ...new Set(args.when)], asBoolean);
  },

  persist: ({ router }, { key }) => router.onPrimary(key, ['PERSIST', key], asBoolean),
} satisfies Partial<Implementations<Context>>;

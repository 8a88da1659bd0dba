import { type Caller, type Implementations, type Sliced, settle, type Text } from '@ebbcache/commands';
import type { Context } from '../context';
import { expiryCommand } from '../expiry-command';
import { BOUNDED_READ, UNCOUNTED_GET } from '../lua';
import { leaseKeyOf } from '../own-keys';
import { keysInRounds } from '../rounds';
import { CHECKED, CHECKED_AFTER, mayReadHeader, readAndCheck, withCheckedStamps } from '../tags/checked-values';
import { type Argument, asBoolean, asNumber, NO_ACCESS, Script } from '../transport/call';
import { touch } from './touch';

/** KEYS: pairs of a key and its lease. */
const DELETE = new Script(`#!lua flags=allow-oom
local removed = 0
for index = 1, #KEYS, 2 do
  removed = removed + redis.call('UNLINK', KEYS[index])
  redis.call('DEL', KEYS[index + 1])
end
return removed`);

/** KEYS: the key and its lease. ARGV: whether to compare, the value, and a command that gives 0 or 1, with its arguments. */
const CHANGE = new Script(`#!lua flags=allow-oom${CHECKED}${UNCOUNTED_GET}
if ARGV[1] == '1' then
  local value, header = unwrap(uncountedGet(KEYS[1]))
  assertChecked(header)
  if value ~= ARGV[2] then return 0 end
else
  assertChecked((readHeader(KEYS[1])))
end
local isChanged = redis.call(ARGV[3], KEYS[1], unpack(ARGV, 4))
if isChanged == 1 then redis.call('DEL', KEYS[2]) end
return isChanged`);

/** ARGV: EXISTS, TTL or PTTL. */
const LOOK = new Script(
  `${BOUNDED_READ}${CHECKED_AFTER}
local stamps = stampsToCheck((readHeader(KEYS[1])))
if #stamps > allowance then return #stamps end
return {redis.call(ARGV[1], KEYS[1]), stamps}`,
  NO_ACCESS,
);

const TTL_OF_MISSING = -2;

export const KEYS = {
  exists: async (context, { key }, caller) => (await look(context, 'EXISTS', key, 0, caller)) === 1,
  ttl: (context, { key }, caller) => look(context, 'TTL', key, TTL_OF_MISSING, caller),
  pttl: (context, { key }, caller) => look(context, 'PTTL', key, TTL_OF_MISSING, caller),

  countKeys: (context, { keys }, caller) =>
    sumInRounds(context.atomic ? [keys] : keysInRounds(keys), (round) =>
      round.map((key) => look(context, 'EXISTS', key, 0, caller)),
    ),

  touch: (context, { keys }, caller) =>
    sumInRounds(context.atomic ? [keys] : keysInRounds(keys), (round) =>
      context.router.groupBySlot(round).map((group) => touch(context, group, caller)),
    ),

  *del({ router, claims, atomic }, { keys }) {
    let removed = 0;
    for (const round of atomic ? [keys] : keysInRounds(keys)) {
      const deletions = router.groupBySlot(round).map((group) => {
        const withLeases = group.flatMap((key) => [key, leaseKeyOf(key)]);
        return router.onPrimary(group[0], [DELETE, withLeases.length, ...withLeases], asNumber);
      });
      for (const count of yield* settle(Promise.all(deletions))) removed += count;
      for (const key of round) claims.wake(key);
    }
    return removed;
  },

  delIf: (context, { key, value }) => change(context, key, value, ['UNLINK']),
  expire: (context, args) =>
    change(context, args.key, args.ifValue, [...expiryCommand(context, args), ...new Set(args.when)]),
  persist: (context, { key }) => change(context, key, null, ['PERSIST']),
} satisfies Partial<Implementations<Context>>;

function* sumInRounds(
  rounds: Iterable<readonly string[]>,
  count: (round: readonly string[]) => Promise<number>[],
): Sliced<number> {
  let sum = 0;
  for (const round of rounds) for (const part of yield* settle(Promise.all(count(round)))) sum += part;
  return sum;
}

async function look(
  context: Context,
  command: string,
  key: string,
  ifMissing: number,
  caller: Caller,
): Promise<number> {
  const { router, atomic } = context;
  const route = router.toReader(key);
  if (atomic || !mayReadHeader(context, route)) return router.call(route, [command, key], asNumber);
  const answer = await readAndCheck(context, key, [LOOK, 1, key, command], caller, { route });
  return (answer as number | null) ?? ifMissing;
}

async function change(
  context: Context,
  key: string,
  ifValue: Text | null | undefined,
  command: Argument[],
): Promise<boolean> {
  const words = [Number(ifValue != null), ifValue ?? '', ...command];
  const isChanged = await withCheckedStamps(context, [key], (vouched) =>
    context.router.onPrimary(key, [CHANGE, 2, key, leaseKeyOf(key), vouched, ...words], asBoolean),
  );
  if (isChanged) context.claims.wake(key);
  return isChanged;
}

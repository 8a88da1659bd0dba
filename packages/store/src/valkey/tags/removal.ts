import type { Context } from '../context';
import { REMOVE_INVALIDATED } from '../events/announce';
import { leaseKeyOf, STAMP_MEMBER_PREFIX } from '../own-keys';
import { asNumber, Script } from '../transport/call';
import { forEachSlot } from './by-slot';
import { HEADERS } from './wrapper';

/** Removes the key if its value has the stamp, and gives 1 if so. It also ends a lease that was claimed with it. */
export const REMOVE_STAMPED = `${HEADERS}${REMOVE_INVALIDATED}
local function removeStamped(key, lease, stamp)
  local count = hasStamp(readHeader(key), stamp) and removeInvalidated(key) or 0
  if count == 1 or redis.call('SREM', lease, '${STAMP_MEMBER_PREFIX}' .. stamp) == 1 then redis.call('DEL', lease) end
  return count
end`;

/** KEYS: pairs of a key and its lease. ARGV: for each its stamp, and whether a read of it was counted as a hit. */
const REMOVE = new Script(`#!lua flags=allow-oom${REMOVE_STAMPED}
local total = 0
for index = 1, #KEYS, 2 do
  total = total + removeStamped(KEYS[index], KEYS[index + 1], ARGV[index])
  -- This lookup is counted in place of the hit. It is a miss, unless the key has a newer value.
  if ARGV[index + 1] == '1' then
    redis.call('EXISTS', KEYS[index])
    uncount(true)
  end
end
return total`);

export interface LostStamp {
  readonly key: string;
  readonly stamp: string;
  readonly wasHit?: boolean;
}

/** Removes the values that have these stamps, and gives their number. */
export async function removeStamped({ router, claims }: Context, lost: readonly LostStamp[]): Promise<number> {
  let count = 0;
  const remove = async (group: LostStamp[]): Promise<void> => {
    const keys = group.flatMap(({ key }) => [key, leaseKeyOf(key)]);
    const args = group.flatMap(({ stamp, wasHit }) => [stamp, wasHit ? 1 : 0]);
    const removed = await router.onPrimary(keys[0], [REMOVE, keys.length, ...keys, ...args], asNumber);
    count += removed;
    for (const { key } of group) claims.wake(key);
  };
  await forEachSlot(router, lost, ({ key }) => key, remove);
  return count;
}

import type { Answer, Caller } from '@ebbcache/commands';
import type { Context } from '../context';
import { BOUNDED_READ } from '../lua';
import { MAX_LIGHT_BYTES, MIN_SHARE_BYTES } from '../reads/bounded-reader';
import { CHECKED_AFTER, isHitCurrent, readAndCheck } from '../tags/checked-values';
import { MAX_HEAD_BYTES } from '../tags/wrapper';
import { asList, NO_ACCESS, type Reply, Script } from '../transport/call';

const MISSING = 0;
const DOES_NOT_FIT = 1;

/** Gives each key's stamps, or why not. Reading the header is the one access and the one hit, whatever the key's type. */
const TOUCH = new Script(`${BOUNDED_READ}${CHECKED_AFTER}
local function touch(key)
  local head = redis.pcall('GETRANGE', key, 0, ${MAX_HEAD_BYTES - 1})
  if type(head) == 'table' and not string.find(head.err, '^WRONGTYPE') then error(head) end
  if head == '' then
    local isThere = redis.call('EXISTS', key) == 1
    uncount(isThere)
    if not isThere then return ${MISSING} end
  end
  local stamps = stampsToCheck(headerOf(head))
  if #stamps > allowance then return ${DOES_NOT_FIT} end
  allowance = allowance - #stamps
  return stamps
end
local outcomes = {}
for index, key in ipairs(KEYS) do outcomes[index] = touch(key) end
return outcomes`);

/** For a key that has been touched and counted. It may have been overwritten or removed since. */
const IS_THERE = new Script(
  `${BOUNDED_READ}${CHECKED_AFTER}
local header, isThere = readHeader(KEYS[1])
local stamps = stampsToCheck(header)
if #stamps > allowance then return #stamps end
return {isThere and 1 or 0, stamps}`,
  NO_ACCESS,
);

/** For keys of one slot. A key that comes again is touched again. */
export async function touch(context: Context, keys: readonly string[], caller: Caller): Promise<number> {
  const outcomes = await send(context, keys);
  const found = await Promise.all(keys.map((key, index) => isFound(context, key, outcomes[index], caller)));
  return found.filter(Boolean).length;
}

function send({ router, atomic }: Context, keys: readonly string[]): Promise<Reply[]> {
  const route = router.toPrimary(keys[0]);
  // An atomic operation has checked its keys already, so it needs no room for stamps.
  if (atomic) return router.call(route, [TOUCH, keys.length, ...keys, 0], asList);
  const bytesGiven = (shareBytes: number): number =>
    Math.min(keys.length * MIN_SHARE_BYTES, Math.max(shareBytes, MAX_LIGHT_BYTES));
  return router.call(route, [TOUCH, keys.length, ...keys], asList, { isHeavy: false, bytesGiven });
}

function isFound(context: Context, key: string, outcome: Reply, caller: Caller): Answer<boolean> {
  if (outcome === MISSING) return false;
  if (outcome !== DOES_NOT_FIT) return isHitCurrent(context, key, outcome);
  const route = context.router.toPrimary(key);
  return readAndCheck(context, key, [IS_THERE, 1, key], caller, { route }).then((isThere) => isThere === 1);
}

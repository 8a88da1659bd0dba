import { type Implementations, textOf } from '@ebbcache/commands';
import type { Context } from '../context';
import { BOUNDED_READ } from '../lua';
import { CHECKED_AFTER, readAndCheck } from '../tags/checked-values';
import { asList, Script } from '../transport/call';

/** It counts the one hit or miss, which `askFor` takes back. */
const MEASURE = `${BOUNDED_READ}${CHECKED_AFTER}
local header = readHeader(KEYS[1])
local stamps, start = stampsToCheck(header), header and header.bytes or 0
local length = redis.call('STRLEN', KEYS[1]) - start
local function askFor(bytes)
  uncount(true)
  return bytes
end`;

const LENGTH = new Script(`${MEASURE}
if #stamps > allowance then return askFor(#stamps) end
return {length, stamps}`);

/** ARGV: the first position and the last. */
const GET_RANGE = new Script(`${MEASURE}
local first, last = tonumber(ARGV[1]), tonumber(ARGV[2])
local isReversed = last < first and first < 0
first = math.max(0, first < 0 and length + first or first)
last = math.min(length - 1, math.max(0, last < 0 and length + last or last))
local partBytes = isReversed and 0 or math.max(0, last - first + 1)
if partBytes + #stamps > allowance then return askFor(partBytes + #stamps) end
if partBytes == 0 then return {'', stamps} end
-- GETRANGE would be a second hit.
uncount(true)
return {redis.call('GETRANGE', KEYS[1], start + first, start + last), stamps}`);

export const STRING_PARTS = {
  async strlen(context, { key }, caller) {
    const { router, atomic } = context;
    // An atomic operation has checked its keys already, and would take an allowance to mean that the value is read.
    if (atomic) return router.call(router.toReader(key), [LENGTH, 1, key, 0], (reply) => asList(reply)[0] as number);
    const length = await readAndCheck(context, key, [LENGTH, 1, key], caller);
    return (length as number | null) ?? 0;
  },

  async getrange(context, { key, start, stop }, caller) {
    const offer = context.valueSizes.offerFor(1);
    const part = await readAndCheck(context, key, [GET_RANGE, 1, key, start, stop], caller, { offer });
    return part === null ? '' : textOf(part as Buffer);
  },
} satisfies Partial<Implementations<Context>>;

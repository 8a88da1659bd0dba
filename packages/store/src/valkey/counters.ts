import { countOutOfRange, type Lifespan, notAnInteger } from '@ebbcache/commands';
import { MAX_INTEGER_BYTES } from '@ebbcache/engine';
import { type Context, writeSpanMs } from './context';
import { IS_MISSING } from './lua';
import { leaseKeyOf } from './own-keys';
import { CHECKED, withCheckedStamps } from './tags/checked-values';
import { type Reply, Script } from './transport/call';

const NOT_AN_INTEGER = 1;
const OUT_OF_RANGE = 2;

/**
 * KEYS: the key and its lease. ARGV: the step, its opposite, a new key's span in ms or 0, and for a hash the field. Gives
 * the count as text, or one of the two numbers above.
 */
const INCREMENT = new Script(`#!lua${IS_MISSING}${CHECKED}
local key, field, max = KEYS[1], ARGV[4], ${Number.MAX_SAFE_INTEGER}
local function add(step)
  if field then return redis.pcall('HINCRBY', key, field, step) end
  return redis.pcall('INCRBY', key, step)
end
local function addToWrapped(header)
  assertChecked(header)
  uncount(true)
  local head = redis.call('GETRANGE', key, 0, header.bytes + ${MAX_INTEGER_BYTES})
  local text = string.sub(head, header.bytes + 1)
  local before = (text == '0' or string.find(text, '^%-?[1-9]%d*$')) and tonumber(text)
  if not before or math.abs(before) > max then return ${NOT_AN_INTEGER} end
  if math.abs(before + ARGV[1]) > max then return ${OUT_OF_RANGE} end
  text = string.format('%.0f', before + ARGV[1])
  redis.call('SET', key, string.sub(head, 1, header.bytes) .. text, 'KEEPTTL')
  redis.call('DEL', KEYS[2])
  return text
end
local takesSpan = ARGV[3] ~= '0' and isMissing(key)
local count = add(ARGV[1])
if type(count) == 'table' then
  local header = not field and readHeader(key)
  if header then return addToWrapped(header) end
  if string.find(count.err, 'integer') or string.find(count.err, 'overflow') then return ${NOT_AN_INTEGER} end
  return count
end
local wasInRange = math.abs(count - ARGV[1]) <= max
if not wasInRange or math.abs(count) > max then
  return math.abs(add(ARGV[2])) <= max and ${OUT_OF_RANGE} or ${NOT_AN_INTEGER}
end
if takesSpan then redis.call('PEXPIRE', key, ARGV[3]) end
redis.call('DEL', KEYS[2])
return string.format('%.0f', count)`);

/** Adds to a string, or to a field of a hash. */
export function increment(
  context: Context,
  args: Lifespan & { readonly key: string; readonly by: number; readonly field?: string },
): Promise<number> {
  const { key, by, field } = args;
  const words = [by, -by, writeSpanMs(context, args), ...(field === undefined ? [] : [field])];
  const asCount = (reply: Reply): number => {
    if (reply === NOT_AN_INTEGER) throw notAnInteger();
    if (reply === OUT_OF_RANGE) throw countOutOfRange();
    context.claims.wake(key);
    return Number(String(reply));
  };
  return withCheckedStamps(context, [key], (vouched) =>
    context.router.onPrimary(key, [INCREMENT, 2, key, leaseKeyOf(key), vouched, ...words], asCount),
  );
}

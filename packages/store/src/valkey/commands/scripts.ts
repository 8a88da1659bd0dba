// KEYS[1] is a key and KEYS[2] its lease: a set of 'held' and 'id:…', which can be tested by write commands alone.
// Those count no hit or miss. TYPE, PEXPIRETIME and OBJECT do, so they run only on keys that are there, and the stats
// take their calls off the hits. A script that starts with a bare #!lua is refused whole when the backend is full.
import { Script } from '../transport/call';

/** ARGV: value, NX or XX, unit and amount of the expiry, keepTtl, ifValue and lease, each with a prefix or empty. */
export const SET = new Script(`#!lua
local key, value, when = KEYS[1], ARGV[1], ARGV[2]
local function store(condition, ...)
  if condition == '' then return redis.call('SET', key, value, ...) end
  return redis.call('SET', key, value, condition, ...)
end
if ARGV[7] ~= '' then
  if when == 'XX' or ARGV[6] ~= '' or redis.call('SMOVE', KEYS[2], KEYS[2], ARGV[7]) == 0 then return 0 end
  -- The key was missing at the claim. If it is there now, another client has written it.
  when = 'NX'
end
if ARGV[6] ~= '' and redis.call('GET', key) ~= string.sub(ARGV[6], 2) then return 0 end
local stored = ARGV[5] ~= '' and when ~= 'NX' and store('XX', 'KEEPTTL')
if not stored then
  if ARGV[3] == '' then stored = store(when) else stored = store(when, ARGV[3], ARGV[4]) end
end
if not stored then return 0 end
redis.call('DEL', KEYS[2])
return 1`);

/** KEYS: pairs of a key and its lease. */
export const DELETE = new Script(`#!lua flags=allow-oom
local removed = 0
for index = 1, #KEYS, 2 do
  removed = removed + redis.call('UNLINK', KEYS[index])
  redis.call('DEL', KEYS[index + 1])
end
return removed`);

export const NOT_AN_INTEGER = 1;
export const OUT_OF_RANGE = 2;

/** ARGV: the step, and a new key's span in ms or 0. Gives the count as text, or one of the two numbers above. */
export const INCREMENT = new Script(`#!lua
local max = 9007199254740991
if ARGV[2] ~= '0' then redis.call('SET', KEYS[1], '0', 'NX', 'PX', ARGV[2]) end
local count = redis.pcall('INCRBY', KEYS[1], ARGV[1])
if type(count) == 'table' then
  if string.find(count.err, 'integer') or string.find(count.err, 'overflow') then return ${NOT_AN_INTEGER} end
  return count
end
local wasInRange = math.abs(count - ARGV[1]) <= max
if not wasInRange or math.abs(count) > max then
  local before = redis.call('DECRBY', KEYS[1], ARGV[1])
  return math.abs(before) <= max and ${OUT_OF_RANGE} or ${NOT_AN_INTEGER}
end
redis.call('DEL', KEYS[2])
return string.format('%.0f', count)`);

export const ENTRY = new Script(`#!lua flags=no-writes
local value = redis.call('GET', KEYS[1])
return {value, value and redis.call('PEXPIRETIME', KEYS[1])}`);

/** ARGV: the command, a new key's span in ms or 0, and then the command's arguments, which unpack takes in parts. */
export const ADD_MEMBERS = new Script(`#!lua
local command, total = ARGV[1], 0
-- Renaming a key to itself changes nothing, and fails if it is missing.
local takesSpan = ARGV[2] ~= '0' and type(redis.pcall('RENAMENX', KEYS[1], KEYS[1])) == 'table'
local isPush = command == 'LPUSH' or command == 'RPUSH'
for first = 3, #ARGV, 2000 do
  local count = redis.call(command, KEYS[1], unpack(ARGV, first, math.min(first + 1999, #ARGV)))
  total = isPush and count or total + count
end
if takesSpan then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
redis.call('DEL', KEYS[2])
return total`);

/** ARGV: LPOP or RPOP. Gives the item, and the deadline that the list had. */
export const POP = new Script(`#!lua flags=allow-oom
local deadline = redis.call('MEMORY', 'USAGE', KEYS[1]) and redis.call('PEXPIRETIME', KEYS[1])
return {redis.call(ARGV[1], KEYS[1]), deadline}`);

/** ARGV: LPUSH or RPUSH, and what POP gave. */
export const UNDO_POP = new Script(`#!lua flags=allow-oom
if redis.call(ARGV[1], KEYS[1], ARGV[2]) == 1 and tonumber(ARGV[3]) > 0 then
  redis.call('PEXPIREAT', KEYS[1], ARGV[3])
end`);

/**
 * ARGV: the lease, its span in ms, and whether the caller has looked before, which counts no second miss. Gives the
 * value, 1 for the lease, or 0. With no #!lua, a full backend refuses only the lease, and still gives a value.
 */
export const CLAIM = new Script(`
if ARGV[3] == '' or redis.call('MEMORY', 'USAGE', KEYS[1]) then
  local value = redis.call('GET', KEYS[1])
  if value then return value end
end
if redis.call('SADD', KEYS[2], 'held') == 0 then return 0 end
redis.call('SADD', KEYS[2], ARGV[1])
redis.call('PEXPIRE', KEYS[2], ARGV[2])
return 1`);

/** KEYS: the lease alone. ARGV: its member. */
export const RELEASE = new Script(`#!lua flags=allow-oom
if redis.call('SMOVE', KEYS[1], KEYS[1], ARGV[1]) == 0 then return 0 end
return redis.call('DEL', KEYS[1])`);

/** Gives type, bytes, deadline, idle seconds and frequency, of which the policy tracks one. It is no access. */
export const DESCRIBE = new Script(`#!lua flags=no-writes
local bytes = redis.call('MEMORY', 'USAGE', KEYS[1])
local kind = bytes and redis.call('TYPE', KEYS[1]).ok
if not kind or kind == 'none' then return nil end
local idle, frequency = redis.pcall('OBJECT', 'IDLETIME', KEYS[1]), false
if type(idle) == 'table' then idle, frequency = false, redis.call('OBJECT', 'FREQ', KEYS[1]) end
return {kind, bytes, redis.call('PEXPIRETIME', KEYS[1]), idle, frequency}`);

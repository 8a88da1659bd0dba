// Pieces of Lua that scripts share. A script that starts with a bare #!lua is refused whole when the backend is full.
// Within an atomic operation ARGV.atomic is set. A script then gives all or nothing, as it gets no second call, and
// tells ARGV.atomic.touch how many members it is about to work on. That raises an error if they are too many. One
// that gives up after it has gone through bytes tells ARGV.atomic.waste how many.

/**
 * One of our commands is one hit or miss, but the backend counts every lookup that a script makes. So after each extra
 * lookup a script calls one of these, which do nothing and which no application calls. The stats subtract their calls.
 */
export const EXTRA_HIT = ['object', 'help'];
export const EXTRA_MISS = ['xinfo', 'help'];
/** Some hosted services disable OBJECT. */
export const SPARE_EXTRA_HIT = ['xgroup', 'help'];

export const UNCOUNT = `
local function uncount(wasThere)
  if not wasThere then redis.pcall('${EXTRA_MISS.join("', '")}')
  elseif redis.pcall('${EXTRA_HIT.join("', '")}').err then redis.pcall('${SPARE_EXTRA_HIT.join("', '")}') end
end`;

/** The start of a script that keeps to an allowance. Where that is too small, it answers with the bytes that it needs. */
export const WITHIN_ALLOWANCE = `${UNCOUNT}
local allowance = tonumber(ARGV[#ARGV])`;

export const BOUNDED_READ = `#!lua flags=no-writes${WITHIN_ALLOWANCE}`;

/**
 * The length of a string that is longer than `room`, or nil. It copies nothing, and counts no hit or miss. MEMORY USAGE
 * is an upper bound that makes no lookup, so it settles most cases. STRLEN serves also where that is forbidden.
 */
export const LENGTH_OVER = `
local function lengthOver(key, room)
  local usage = redis.pcall('MEMORY', 'USAGE', key)
  if not usage or (type(usage) == 'number' and usage <= room) then return nil end
  local length = redis.pcall('STRLEN', key)
  local isThere = length ~= 0
  if not isThere then
    isThere = redis.call('EXISTS', key) == 1
    uncount(isThere)
  end
  uncount(isThere)
  return type(length) == 'number' and length > room and length or nil
end`;

/** The length of a container, as a lookup that counts no hit or miss, even if the key holds another type. */
export const UNCOUNTED_LENGTH = `
local function uncountedLength(command, key)
  local length = redis.pcall(command, key)
  uncount(length ~= 0)
  if type(length) == 'table' then error(length) end
  return length
end`;

/** A GET that counts no hit or miss. */
export const UNCOUNTED_GET = `
local function uncountedGet(key)
  local value = redis.pcall('GET', key)
  uncount(value)
  if type(value) == 'table' then error(value) end
  return value
end`;

/** It counts no hit or miss: renaming a key to itself changes nothing, and fails if it is missing. */
export const IS_MISSING = `
local function isMissing(key)
  return type(redis.pcall('RENAMENX', key, key)) == 'table'
end`;

/** Lua's unpack gives only a few thousand values. It is even, so that pairs stay together. */
export const WORDS_PER_CALL = 2000;

/** The first position of a range as in Redis, and how many it holds, which may be below 0. */
export const RANGE_WITHIN = `
local function rangeWithin(length, start, stop)
  local first = math.max(0, start < 0 and length + start or start)
  return first, math.min(length, (stop < 0 and length + stop or stop) + 1) - first
end`;

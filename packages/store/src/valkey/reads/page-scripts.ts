// Scripts that read one page of a container within an allowance.
// ARGV: whether it counts its hit or miss, the most members, the place to go on from or '', and the script's own.
// Each gives the container's length, the packed texts and the next place, which is '' at the end. It gives nil if it
// cannot go on from the place.
import { BOUNDED_READ, RANGE_WITHIN, UNCOUNTED_LENGTH } from '../lua';
import { Script } from '../transport/call';

/** Nothing tells a member's size before it is copied, so this bounds what a wrong estimate costs. */
const MAX_MEMBERS_PER_STEP = 100;
const MAX_STEPS = 500;
/** Where MEMORY USAGE is forbidden. */
const ASSUMED_MEMBER_BYTES = 1024;
/** A place goes back to the backend as an argument, which counts against its memory too. */
const MAX_NAME_BYTES_IN_PLACE = 512;
const MAX_DIGESTED_BYTES = 64 * 1024;
const OVERLAP_ITEMS = 8;

const PAGE = `${BOUNDED_READ}${UNCOUNTED_LENGTH}
local key, isCounted, maxMembers, place = KEYS[1], ARGV[1] == '1', tonumber(ARGV[2]), ARGV[3]
if ARGV.atomic then maxMembers = math.huge end

local function lengthBy(command)
  return isCounted and redis.call(command, key) or uncountedLength(command, key)
end

local function look(command, ...)
  local reply = redis.call(command, key, ...)
  uncount(true)
  return reply
end

-- fetch(count) gives the texts of about so many members. accept(texts, bytes) moves past them, and is true at the end.
local function collect(length, wanted, textsPerMember, fetch, accept, nextPlace)
  if ARGV.atomic then ARGV.atomic.touch(wanted) end
  local usage = redis.pcall('MEMORY', 'USAGE', key)
  local memberBytes = type(usage) == 'number' and usage / length or ${ASSUMED_MEMBER_BYTES}
  local parts, bytes, members, maxCount = {}, 0, 0, ${MAX_MEMBERS_PER_STEP}
  for _ = 1, ${MAX_STEPS} do
    local halfOfRoom = math.floor((allowance - bytes) / 2 / memberBytes)
    local count = math.max(1, math.min(halfOfRoom, maxMembers - members, maxCount))
    local texts = fetch(count)
    local part = #texts > 0 and cmsgpack.pack(texts) or ''
    if bytes + #part <= allowance then
      parts[#parts + 1], bytes, members = part, bytes + #part, members + #texts / textsPerMember
      if accept(texts, #part) then return {length, table.concat(parts), ''} end
      if #texts > 0 then memberBytes = #part * textsPerMember / #texts end
      if members >= maxMembers or (members > 0 and bytes == allowance) then break end
    elseif members > 0 then
      break
    elseif count > 1 then
      -- A long member is near.
      maxCount = 1
    else
      if isCounted then uncount(true) end
      return #part
    end
  end
  if ARGV.atomic then
    ARGV.atomic.waste(bytes)
    return allowance + 1
  end
  return {length, table.concat(parts), nextPlace()}
end`;

/** ARGV goes on with the commands that count and scan, and the texts for each member. The place is SCAN's cursor. */
export const SCANNED_PAGE = new Script(`${PAGE}
local length = lengthBy(ARGV[4])
if length == 0 then return place == '' and {0, '', ''} end
local cursor, nextCursor = place == '' and '0' or place
local function fetch(count)
  local reply = look(ARGV[5], cursor, 'COUNT', count)
  nextCursor = reply[1]
  return reply[2]
end
local function accept()
  cursor = nextCursor
  return cursor == '0'
end
return collect(length, length, tonumber(ARGV[6]), fetch, accept, function() return cursor end)`);

/** ARGV goes on with start and stop. */
const RANKED_PAGE = `${PAGE}${RANGE_WITHIN}
local start, stop = tonumber(ARGV[4]), tonumber(ARGV[5])

local function digestOf(texts, first, last)
  local parts = {}
  for index = first, last do
    parts[#parts + 1] = #texts[index] .. ':' .. string.sub(texts[index], 1, ${MAX_DIGESTED_BYTES})
  end
  return redis.sha1hex(table.concat(parts))
end

-- In hex, as it may hold any bytes.
local function encodePlace(...)
  return (string.gsub(cmsgpack.pack(...), '.', function(byte) return string.format('%02x', string.byte(byte)) end))
end

local function decodePlace()
  return cmsgpack.unpack((string.gsub(place, '..', function(hex) return string.char(tonumber(hex, 16)) end)))
end`;

/** It goes on if the last items read are still at their distance from the head, or from the tail. */
export const LIST_PAGE = new Script(`${RANKED_PAGE}
local length = lengthBy('LLEN')
local index, left = rangeWithin(length, start, stop)
if place ~= '' then
  local lengthBefore, overlap, digest
  index, left, lengthBefore, overlap, digest = decodePlace()
  local function goesOnAt(candidate)
    if candidate < overlap or candidate + left > length then return false end
    return digestOf(look('LRANGE', candidate - overlap, candidate - 1), 1, overlap) == digest
  end
  if not goesOnAt(index) then
    index = index + length - lengthBefore
    if length == lengthBefore or not goesOnAt(index) then return nil end
  end
end
if left <= 0 then return {length, '', ''} end
local last, overlap
local function fetch(count)
  return look('LRANGE', index, index + math.min(count, left) - 1)
end
local function accept(items, bytes)
  last, index, left = items, index + #items, left - #items
  overlap = bytes > ${MAX_DIGESTED_BYTES} and 1 or math.min(#items, ${OVERLAP_ITEMS})
  return left == 0
end
return collect(length, left, 1, fetch, accept, function()
  return encodePlace(index, left, length, overlap, digestOf(last, #last - overlap + 1, #last))
end)`);

/**
 * ARGV goes on with whether the order is reversed, and the bounds of the scores or ''. Start and stop count within those
 * bounds. It goes on after the last score and member, even if that member is gone. One that is too long for a place
 * must have kept its rank.
 */
export const SORTED_SET_PAGE = new Script(`${RANKED_PAGE}
local isReversed, min, max = ARGV[6] == '1', ARGV[7], ARGV[8]

local function byRank(first, last)
  if isReversed then return look('ZRANGE', first, last, 'REV', 'WITHSCORES') end
  return look('ZRANGE', first, last, 'WITHSCORES')
end

-- Lua's own comparison goes by the locale, and a sorted set by bytes.
local function comesAfter(name, other)
  for index = 1, math.min(#name, #other) + 1 do
    local byte, otherByte = string.byte(name, index) or -1, string.byte(other, index) or -1
    if byte ~= otherByte then return (byte > otherByte) ~= isReversed end
  end
  return false
end

local function rankAfter(score, name)
  local low = isReversed and look('ZCOUNT', '(' .. score, '+inf') or look('ZCOUNT', '-inf', '(' .. score)
  local high = low + look('ZCOUNT', score, score)
  while low < high do
    local middle = math.floor((low + high) / 2)
    if comesAfter(byRank(middle, middle)[1], name) then high = middle else low = middle + 1 end
  end
  return low
end

local length = lengthBy('ZCARD')
local endRank, size = length, length
if min ~= '' and length > 0 then
  endRank = isReversed and look('ZCOUNT', min, '+inf') or look('ZCOUNT', '-inf', max)
  size = look('ZCOUNT', min, max)
end
local rank, left = rangeWithin(size, start, stop)
rank = rank + endRank - size
if place ~= '' then
  if length == 0 then return nil end
  local score, name, digest
  rank, left, score, name, digest = decodePlace()
  if digest == '' then
    rank = rankAfter(score, name)
  elseif rank > length or digestOf(byRank(rank - 1, rank - 1), 1, 2) ~= digest then
    return nil
  end
  left = stop < 0 and endRank + stop + 1 - rank or math.min(left, endRank - rank)
end
if left <= 0 then return {length, '', ''} end
local last
local function fetch(count)
  return byRank(rank, rank + math.min(count, left) - 1)
end
local function accept(texts)
  last, rank, left = texts, rank + #texts / 2, left - #texts / 2
  return left == 0
end
return collect(length, left, 2, fetch, accept, function()
  local name, score = last[#last - 1], last[#last]
  if #name <= ${MAX_NAME_BYTES_IN_PLACE} then return encodePlace(rank, left, score, name, '') end
  return encodePlace(rank, left, score, '', digestOf(last, #last - 1, #last))
end)`);

// For commands that remove or change what they return. Their scripts first make sure that the caller will get it.
import { type Caller, type Encoding, MAX_ESCAPED_BYTES_PER_BYTE, notText, type Text } from '@ebbcache/commands';
import type { Context } from '../context';
import { WITHIN_ALLOWANCE } from '../lua';
import type { Words } from '../transport/call';
import { BoundedReader } from './bounded-reader';
import { textOf } from './values';

/** Reserved for every such command, whatever it finds. A longer text takes a second round trip. */
const FIRST_BYTES = 1024;

/** By the table of well-formed sequences in the Unicode standard. */
const IS_UTF8 = String.raw`
local function isUtf8(text)
  local byte, find, at = string.byte, string.find, 1
  while true do
    local a, b, c, d = byte(text, at, at + 3)
    if not a then return true end
    if a < 0x80 then
      local _, last = find(text, '^[\1-\127%z]+', at)
      at = last + 1
    elseif a < 0xc2 or a > 0xf4 or not b or b < 0x80 or b > 0xbf then return false
    elseif a < 0xe0 then at = at + 2
    elseif not c or c < 0x80 or c > 0xbf or (a == 0xe0 and b < 0xa0) or (a == 0xed and b > 0x9f) then return false
    elseif a < 0xf0 then at = at + 3
    elseif not d or d < 0x80 or d > 0xbf or (a == 0xf0 and b < 0x90) or (a == 0xf4 and b > 0x8f) then return false
    else at = at + 4 end
  end
end`;

/**
 * The start of a script for `take`, whose ARGV ends with the encoding, the reply's room and the allowance. `refusalOf` is
 * `assertReadableAs` and `reserveForRemoval`, in the step that changes the key. It gives {} for what is not text, the
 * bytes that it needs, or nil if the script may go on.
 */
export const TAKING = String.raw`#!lua flags=allow-oom${WITHIN_ALLOWANCE}${IS_UTF8}
local function refusalOf(text)
  local bytes, isText = #text, ARGV[#ARGV - 2] ~= 'BASE64'
  if bytes > allowance then return bytes end
  if isText and not isUtf8(text) then return {} end
  local roomBytes = ARGV.atomic and ARGV.atomic.roomBytes or tonumber(ARGV[#ARGV - 1])
  if bytes * ${MAX_ESCAPED_BYTES_PER_BYTE} <= roomBytes then return nil end
  if isText then
    bytes = bytes + #string.gsub(text, '[^%z\1-\31"\\]+', '') * ${MAX_ESCAPED_BYTES_PER_BYTE - 1}
  else
    bytes = math.ceil(bytes / 3) * 4
  end
  return bytes > allowance and bytes or nil
end`;

/** Runs a script that starts with `TAKING`, and answers with one text or nil. */
export function take(
  { router }: Context,
  { key, encoding }: { readonly key: string; readonly encoding?: Encoding | null },
  words: Words,
  caller: Caller,
): Promise<Text | null> {
  const reader = new BoundedReader(router, router.toPrimary(key), caller);
  const roomBytes = Math.min(reader.roomBytes, Number.MAX_SAFE_INTEGER);
  return reader.remove([...words, encoding ?? 'UTF8', roomBytes], FIRST_BYTES, (reply) => {
    if (Array.isArray(reply)) throw notText();
    return reply === null ? null : textOf(reply as Buffer);
  });
}

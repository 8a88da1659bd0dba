// A value with tags or `refreshAfter` is stored behind a header. docs/file-formats.md has the bytes.
import { randomBytes } from 'node:crypto';
import type { Text } from '@ebbcache/commands';
import { UNCOUNT } from '../lua';
import { DIGEST_LENGTH, digestOf } from '../own-keys';

/** It is not UTF-8, so no text starts with it. */
const MAGIC = Buffer.from('\xffebb\xfe\x00\x01\xc0', 'latin1');
const LENGTH_DIGITS = 8;
export const TIME_DIGITS = 13;
export const STAMP_LENGTH = 12;
const STAMPS_AT = MAGIC.length + LENGTH_DIGITS + TIME_DIGITS;
/** Of a key with the most tags, up to the bracket that opens their names. */
export const MAX_HEAD_BYTES = STAMPS_AT + 128 * (STAMP_LENGTH + DIGEST_LENGTH) + 2;
const HEAD = new RegExp(`^([0-9a-f]{${LENGTH_DIGITS}})(\\d{${TIME_DIGITS}})([\\w-]*)\\.([\\w-]*)\\[`);

/** Each has one for each tag, end to end. */
export interface Stamped {
  readonly stamps: string;
  readonly digests: string;
}

export interface Header extends Stamped {
  readonly bytes: number;
  readonly refreshAtMs: number | null;
}

export const newStamps = (count: number): string => randomBytes((count * STAMP_LENGTH * 3) / 4).toString('base64url');

export const stampAt = (stamps: string, index: number): string =>
  stamps.slice(index * STAMP_LENGTH, (index + 1) * STAMP_LENGTH);

export const digestsOf = (tags: readonly string[]): string => tags.map(digestOf).join('');

export const splitDigests = (digests: string): string[] =>
  Array.from({ length: Math.ceil(digests.length / DIGEST_LENGTH) }, (_, index) =>
    digests.slice(index * DIGEST_LENGTH, (index + 1) * DIGEST_LENGTH),
  );

const startsWithMagic = (bytes: Buffer): boolean =>
  bytes[0] === MAGIC[0] && MAGIC.equals(bytes.subarray(0, MAGIC.length));

/** A value with nothing to add stays plain, unless it would pass for a wrapped one. */
export function wrap(value: Text, tags: readonly string[], stamps: string, refreshAtMs: number | null): Text {
  if (tags.length === 0 && refreshAtMs === null && (typeof value === 'string' || !startsWithMagic(value))) return value;
  const refreshAt = String(refreshAtMs ?? 0).padStart(TIME_DIGITS, '0');
  const rest = Buffer.from(`${refreshAt}${stamps}.${digestsOf(tags)}${JSON.stringify(tags)}`);
  const length = (MAGIC.length + LENGTH_DIGITS + rest.length).toString(16).padStart(LENGTH_DIGITS, '0');
  return Buffer.concat([MAGIC, Buffer.from(length), rest, typeof value === 'string' ? Buffer.from(value) : value]);
}

/** It has nothing to add, and goes before a value that would pass for a wrapped one. */
export const EMPTY_HEADER = wrap('', [], '', 0);

/** Undefined for a plain value. */
export function headerOf(stored: Buffer): Header | undefined {
  if (!startsWithMagic(stored)) return undefined;
  const [, length, refreshAt, stamps, digests] =
    HEAD.exec(stored.toString('latin1', MAGIC.length, MAX_HEAD_BYTES)) ?? [];
  if (stamps === undefined) return undefined;
  return { bytes: Number.parseInt(length, 16), refreshAtMs: Number(refreshAt) || null, stamps, digests };
}

/** From bytes that start with the whole header. None if another client has damaged them. */
export function tagsOf(stored: Buffer, { bytes, stamps, digests }: Header): string[] {
  try {
    return (
      JSON.parse(stored.toString('utf8', STAMPS_AT + stamps.length + 1 + digests.length, bytes)) as unknown[]
    ).map(String);
  } catch {
    return [];
  }
}

/** `headerOf` in Lua. `readHeader` counts no hit or miss, and also says whether the key is there. */
export const HEADERS = `${UNCOUNT}
local function headerOf(stored)
  if type(stored) ~= 'string' or string.sub(stored, 1, ${MAGIC.length}) ~= '${[...MAGIC].map((byte) => `\\${byte}`).join('')}' then return nil end
  local length, refreshAt, stamps, digests = string.match(stored, '^(${'%x'.repeat(LENGTH_DIGITS)})(${'%d'.repeat(TIME_DIGITS)})([%w_-]*)%.([%w_-]*)%[', ${MAGIC.length + 1})
  return length and {bytes = tonumber(length, 16), refreshAtMs = tonumber(refreshAt), stamps = stamps, digests = digests,
    headBytes = ${STAMPS_AT + 2} + #stamps + #digests}
end
local function unwrap(stored)
  local header = headerOf(stored)
  return header and string.sub(stored, header.bytes + 1) or stored, header
end
local function readHeader(key)
  local isThere = redis.call('EXISTS', key) == 1
  uncount(isThere)
  if not isThere then return nil, false end
  uncount(true)
  return headerOf(redis.pcall('GETRANGE', key, 0, ${MAX_HEAD_BYTES - 1})), true
end
local function hasStamp(header, stamp)
  return header and string.find(header.stamps, stamp, 1, true)
end`;

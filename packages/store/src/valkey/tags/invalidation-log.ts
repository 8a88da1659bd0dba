// The tags that were invalidated lately, for the refills that were under way. It is one sorted set of digests, by the
// number of their last invalidation. Where it has forgotten or was evicted, a refill is lost, and never lands wrongly.
import { randomInt } from 'node:crypto';
import type { Context } from '../context';
import { UNCOUNT } from '../lua';
import { digestOf, INVALIDATION_LOG_KEY } from '../own-keys';
import { keysInRounds } from '../rounds';
import { asBoolean, asNothing, asText, Script } from '../transport/call';

const MAX_TAGS = 10_000;

/** Its first member has a random score below 0, which tells it from a log that was there before. */
const LOG = `${UNCOUNT}
local log = KEYS[1]
local function scoreAt(rank)
  uncount(true)
  return tonumber(redis.call('ZRANGE', log, rank, rank, 'WITHSCORES')[2])
end
local function isThere()
  local exists = redis.call('EXISTS', log) == 1
  uncount(exists)
  return exists
end`;

/** ARGV: a score for a new log, and how long it is needed. Gives its identity and its last number. */
const POSITION = new Script(`#!lua${LOG}
if redis.call('ZADD', log, 'NX', ARGV[1], 'start') == 1 then redis.call('PEXPIRE', log, ARGV[2]) end
redis.call('PEXPIRE', log, ARGV[2], 'GT')
return string.format('%.0f.%.0f', -scoreAt(0), math.max(0, scoreAt(-1)))`);

/** ARGV: digests. With no log, no refill can pass. */
const RECORD = new Script(`#!lua flags=allow-oom${LOG}
if not isThere() then return end
local number = math.max(0, scoreAt(-1)) + 1
for _, digest in ipairs(ARGV) do redis.call('ZADD', log, number, digest) end
redis.call('ZREMRANGEBYRANK', log, 1, ${-MAX_TAGS - 1})`);

/** ARGV: a position's two parts, and digests. */
const ARE_UNCHANGED = new Script(`#!lua flags=no-writes${LOG}
local number = tonumber(ARGV[2])
if not isThere() or -scoreAt(0) ~= tonumber(ARGV[1]) then return 0 end
uncount(true)
if redis.call('ZCARD', log) > ${MAX_TAGS} and number < scoreAt(1) then return 0 end
uncount(true)
for _, score in ipairs(redis.call('ZMSCORE', log, unpack(ARGV, 3))) do
  if score and tonumber(score) > number then return 0 end
end
return 1`);

const IS_KEPT = new Script(`#!lua flags=no-writes${LOG}
return isThere()`);

/** Where the log stands. It is kept for `keepMs` from now. */
export function logPosition({ router }: Context, keepMs: number): Promise<string> {
  const words = [POSITION, 1, INVALIDATION_LOG_KEY, -randomInt(1, 2 ** 47), keepMs] as const;
  return router.onPrimary(INVALIDATION_LOG_KEY, words, asText);
}

/** 1 or 0. Every claim makes the log, so the stats leave it out. */
export function countLogKeys({ router }: Context): Promise<number> {
  return router.onPrimary(INVALIDATION_LOG_KEY, [IS_KEPT, 1, INVALIDATION_LOG_KEY], Number).catch(() => 0);
}

export async function recordInvalidation({ router }: Context, tags: readonly string[]): Promise<void> {
  for (const round of keysInRounds(tags)) {
    await router.onPrimary(INVALIDATION_LOG_KEY, [RECORD, 1, INVALIDATION_LOG_KEY, ...round.map(digestOf)], asNothing);
  }
}

/** Whether the log knows that no tag with these digests was invalidated after the position that `text` starts with. */
export async function areUnchangedSince(
  { router }: Context,
  text: string,
  digests: readonly string[],
): Promise<boolean> {
  const position = /^(\d{1,15})\.(\d{1,15})/.exec(text)?.slice(1);
  if (!position) return false;
  const words = [ARE_UNCHANGED, 1, INVALIDATION_LOG_KEY, ...position, ...digests] as const;
  return router.onPrimary(INVALIDATION_LOG_KEY, words, asBoolean);
}

import type { ArgsOf, Caller } from '@ebbcache/commands';
import type { Context } from '../context';
import { announceInvalidatedTags } from '../events/announce';
import { LEASE_PREFIX, tagKeyOf } from '../own-keys';
import { keysInRounds } from '../rounds';
import { asNumber, Script } from '../transport/call';
import { recordInvalidation } from './invalidation-log';
import { REMOVE_STAMPED, removeStamped } from './removal';
import { INDEX_FIELDS, removeEntries, stampOf, WITHIN_PREFIXES, walkIndexes } from './tag-index';

/** A key counts against the limit of an atomic operation once more for each so many bytes. */
const KEY_BYTES_PER_MEMBER = 256;

/** For an atomic operation on a standalone server. KEYS: tags. ARGV: prefixes. It counts all before it removes any. */
const INVALIDATE_AT_ONCE = new Script(`#!lua flags=allow-oom${REMOVE_STAMPED}${INDEX_FIELDS}${WITHIN_PREFIXES}
local entries, total = {}, 0
for _, tagKey in ipairs(KEYS) do
  local length, cursor = redis.call('HLEN', tagKey), '0'
  uncount(length > 0)
  ARGV.atomic.touch(length)
  while length > 0 do
    local page = redis.call('HSCAN', tagKey, cursor, 'COUNT', 100)
    uncount(true)
    for at = 1, #page[2], 2 do
      local key = page[2][at]
      ARGV.atomic.touch(math.floor(#key / ${KEY_BYTES_PER_MEMBER}))
      if isWithin(key, 1, #ARGV) then entries[#entries + 1] = {tagKey, key, page[2][at + 1]} end
    end
    cursor = page[1]
    if cursor == '0' then break end
  end
end
for _, entry in ipairs(entries) do
  local tagKey, key, field = unpack(entry)
  local stamp, _, hashTag = partsOf(field)
  redis.call('HDEL', tagKey, key)
  total = total + removeStamped(key, '${LEASE_PREFIX}' .. hashTag .. '}' .. key, stamp)
end
return total`);

/**
 * The order holds a refill off. It lists its key and then asks the log, so either the log refuses it or its stamp is
 * revoked here. An entry goes only after its key, so an `invalidate` that failed can be sent again.
 */
export async function invalidate(context: Context, args: ArgsOf<'invalidate'>, { prefixes }: Caller): Promise<number> {
  const tags = [...new Set(args.tags)];
  if (tags.length === 0) return 0;
  if (context.atomic) return invalidateAtOnce(context, tags.map(tagKeyOf), prefixes);
  context.tags.sweeper.noteUse();
  await recordInvalidation(context, tags);
  let count = 0;
  for (const round of keysInRounds(tags)) {
    const tagKeys = round.map(tagKeyOf);
    for await (const { entries } of walkIndexes(context.router, tagKeys, { revokes: true, prefixes })) {
      const lost = entries.map((entry) => ({ key: entry.key, stamp: stampOf(entry) }));
      count += await removeStamped(context, lost);
      await removeEntries(context.router, entries);
    }
    await announceInvalidatedTags(context, tagKeys);
  }
  return count;
}

async function invalidateAtOnce(context: Context, tagKeys: string[], prefixes: readonly string[]): Promise<number> {
  const words = [INVALIDATE_AT_ONCE, tagKeys.length, ...tagKeys, ...prefixes] as const;
  const count = await context.router.onPrimary(tagKeys[0], words, asNumber);
  await announceInvalidatedTags(context, tagKeys);
  return count;
}

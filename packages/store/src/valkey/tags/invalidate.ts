import type { ArgsOf, Caller } from '@ebbcache/commands';
import type { Context } from '../context';
import { announceInvalidatedTags } from '../events/announce';
import { LEASE_PREFIX, tagKeyOf } from '../own-keys';
import { keysInRounds } from '../rounds';
import { asNumber, Script } from '../transport/call';
import { recordInvalidation } from './invalidation-log';
import { REMOVE_STAMPED, removeStamped } from './removal';
import { INDEX_FIELDS, stampOf, WITHIN_PREFIXES, walkIndexes } from './tag-index';

/**
 * For an atomic operation on a standalone server. KEYS: tags. ARGV: prefixes. A later `set` of the operation got its
 * stamps beforehand, so what is removed here is noted for it to put back.
 */
const INVALIDATE_AT_ONCE = new Script(`#!lua flags=allow-oom${REMOVE_STAMPED}${INDEX_FIELDS}${WITHIN_PREFIXES}
local indexes, total, removedEntries = {}, 0, ARGV.atomic.removedEntries
for _, tagKey in ipairs(KEYS) do
  local length = redis.call('HLEN', tagKey)
  uncount(length > 0)
  ARGV.atomic.touch(length)
  if length > 0 then indexes[#indexes + 1] = tagKey end
end
for _, tagKey in ipairs(indexes) do
  local fields = redis.call('HGETALL', tagKey)
  uncount(true)
  for at = 1, #fields, 2 do
    local key, field = fields[at], fields[at + 1]
    if isWithin(key, 1, #ARGV) then
      local stamp, _, hashTag = partsOf(field)
      redis.call('HDEL', tagKey, key)
      removedEntries[stamp] = {tagKey, key, field}
      total = total + removeStamped(key, '${LEASE_PREFIX}' .. hashTag .. '}' .. key, stamp)
    end
  end
end
return total`);

/**
 * The order holds a refill off. It lists its key and then asks the log, so either the log refuses it or its stamp is
 * removed here.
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
    for await (const { entries } of walkIndexes(context.router, tagKeys, { removes: true, prefixes })) {
      count += await removeStamped(
        context,
        entries.map((entry) => ({ key: entry.key, stamp: stampOf(entry) })),
      );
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

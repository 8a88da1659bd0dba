import type { Context } from '../context';
import { INVALIDATION_LOG_KEY, TAG_PREFIX } from '../own-keys';
import { asNumber, Script } from '../transport/call';

const SAMPLED_KEYS = 1000;

/** SCAN gives keys in the order of their hashes, so the first ones are a fair sample. */
const COUNT_TAGS = new Script(`#!lua flags=no-writes
local page, count = redis.call('SCAN', 0, 'COUNT', ${SAMPLED_KEYS}), 0
for _, key in ipairs(page[2]) do
  if string.sub(key, 1, ${TAG_PREFIX.length}) == '${TAG_PREFIX}' and key ~= '${INVALIDATION_LOG_KEY}' then count = count + 1 end
end
if page[1] == '0' or count == 0 then return count end
return count * redis.call('DBSIZE') / #page[2]`);

/** How many of the backend's keys are tags: exact for a primary with few keys, and otherwise an estimate. */
export async function countTags({ deployment, router }: Context): Promise<number> {
  const counts = deployment.shards.map(({ firstSlot, primary }) =>
    router.call({ slot: firstSlot, node: primary }, [COUNT_TAGS, 0], asNumber).catch(() => 0),
  );
  return (await Promise.all(counts)).reduce((sum, count) => sum + count, 0);
}
